"""Which words may be names, and how sure the model must be of each.

The model learnt from news: it misses "Yes John", and takes "Deny" for a person. So the word
lists settle the plain cases either way, which also spares most of the model's time.
"""

import regex

from curation.redaction import word_lists
from curation.redaction.lexicon import Standing
from curation.redaction.words import Words

CERTAIN, NEVER = 0.0, 2.0
_WITH_CAPITAL = {
    Standing.NAME: 0.2,
    Standing.UNKNOWN: 0.4,
    Standing.OFTEN_NAME: 0.5,
    Standing.RARELY_NAME: 0.9,
}
# Such a word is shown to the model with a capital, which makes any word look like a name.
_RECASED = {Standing.NAME: 0.4, Standing.UNKNOWN: 0.95, Standing.OFTEN_NAME: 0.95}
_TWO_CAPITALS = regex.compile(r"(?:Ma?c|De|Di|Du|La|Le|Van|O)\p{Lu}\p{Ll}+")


def chances_needed(words: Words) -> dict[int, float]:
    """For each word that may be a name, the least chance at which it is taken for one."""
    standing_of = words.lexicon.standing
    needed = (
        (place, _chance_needed(words, place, standing))
        for place, word in enumerate(words.all)
        if len(word) > 1 and word[0].isalpha()
        if (standing := standing_of(word)) is not Standing.ORDINARY
    )
    return {place: chance for place, chance in needed if chance < NEVER}


def _chance_needed(words: Words, place: int, standing: Standing) -> float:
    word = words[place]
    has_capital = word.istitle() or bool(_TWO_CAPITALS.fullmatch(word))
    if not has_capital and standing not in _RECASED:
        return NEVER
    if not words.is_free(place) or words[place - 1].lower() in word_lists.PLACE_PREFIXES:
        return NEVER
    if has_capital:
        is_certain = _is_first_name(words, place, standing) or _follows_initials(words, place)
        return CERTAIN if is_certain else _needed_with_capital(words, place, standing)
    if not (word.islower() or word.isupper()) or words.is_in_code(place):
        return NEVER
    if _is_first_name(words, place, standing):
        return CERTAIN
    return _RECASED[standing] if _may_recase(words, place, standing) else NEVER


def _is_first_name(words: Words, place: int, standing: Standing) -> bool:
    lexicon, word, after = words.lexicon, words[place], words[place + 1]
    if words[place - 1].lower() in ("the", "a", "an") or not lexicon.is_given_name(word):
        return False
    if lexicon.is_surely_given_name(word):
        return word.istitle() or len(word) > 3 or words.is_name_like(place + 1)
    if not word.istitle():
        is_name = standing is Standing.NAME and len(word) > 4 and not lexicon.is_place(word)
        return is_name and words.lack_capitals and len(words.all) > 1
    if after.istitle():
        is_surname = words.is_name_like(place + 1) and lexicon.is_family_name(after)
        return is_surname and not lexicon.is_place(after)
    return standing is Standing.OFTEN_NAME and _stands_out(words, place)


def _stands_out(words: Words, place: int) -> bool:
    """Nothing but being a name explains the capital in "tell Mark that"."""
    before = words[place - 1]
    is_date = words[place].lower() in word_lists.TIMES_AND_NAMES or words[place + 1].isdigit()
    return before.islower() and before not in ("in", "at") and not is_date


def _follows_initials(words: Words, place: int) -> bool:
    has_two = words.is_initial(place - 2) and words.is_initial(place - 4)
    return has_two and words[place - 4] != "U" and not words.lexicon.is_usual(words[place])


def _needed_with_capital(words: Words, place: int, standing: Standing) -> float:
    lexicon, word, after = words.lexicon, words[place], words[place + 1]
    opens = words.opens_sentence(place)
    if standing is Standing.OFTEN_NAME and opens and after in word_lists.AFTER_A_VERB:
        return NEVER
    if standing is Standing.PRODUCT or (standing is Standing.RARELY_NAME and opens):
        return 0.9 if after.istitle() and lexicon.standing(after) is Standing.NAME else NEVER
    if lexicon.is_place(word):
        return NEVER if standing is Standing.UNKNOWN else 0.6
    if standing is Standing.UNKNOWN and lexicon.is_misspelling(word):
        return 0.98 if opens else 0.8
    if standing is Standing.RARELY_NAME and not lexicon.is_usual(word):
        return 0.6
    return _WITH_CAPITAL[standing]


def _may_recase(words: Words, place: int, standing: Standing) -> bool:
    lexicon, word = words.lexicon, words[place]
    if len(word) < 3 or len(words.all) == 1 or lexicon.is_place(word):
        return False
    opens_a_name = words.is_name_like(place + 1) and words[place + 1].isupper() == word.isupper()
    if standing is Standing.NAME:
        return len(word) > 3 or word.islower() or opens_a_name
    if words[place - 1].lower() in word_lists.BEFORE_NO_NAME:
        return False
    if standing is Standing.OFTEN_NAME:
        return (opens_a_name and not words[place + 1].istitle()) or not lexicon.is_usual(word)
    if not 4 <= len(word) <= 20:
        return False
    # Where people use capitals, a strange word without one is a term of their trade.
    return (
        opens_a_name if word.isupper() else words.lack_capitals and not lexicon.is_misspelling(word)
    )
