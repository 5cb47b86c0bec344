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
    if (not has_capital and standing not in _RECASED) or not words.is_free(place):
        return NEVER
    is_contraction = words[place + 1] == "'" and words[place + 2].lower() == "t"
    if is_contraction or words[place - 1].lower() in word_lists.PLACE_PREFIXES:
        return NEVER
    if not has_capital:
        return _needed_without_capital(words, place, standing)
    if _is_first_name(words, place, standing) or _follows_initials(words, place):
        return CERTAIN
    if words.is_in_foreign_text(place) and not words.lexicon.is_given_name(word):
        return NEVER if words.opens_sentence(place) else 0.9
    return _needed_with_capital(words, place, standing)


def _needed_without_capital(words: Words, place: int, standing: Standing) -> float:
    word = words[place]
    is_suffix = words[place - 1] == "-" and not words.gap_after(place - 1)
    if is_suffix or not (word.islower() or word.isupper()):
        return NEVER
    if words.is_in_code(place) or words.is_in_foreign_text(place):
        return NEVER
    if _is_first_name(words, place, standing):
        return CERTAIN
    if not _may_recase(words, place, standing):
        return NEVER
    return 0.9 if words.lexicon.is_place(word) else _RECASED[standing]


def _is_first_name(words: Words, place: int, standing: Standing) -> bool:
    lexicon, word, after = words.lexicon, words[place], words[place + 1]
    if words[place - 1].lower() in ("the", "a", "an") and not (word.istitle() and after.islower()):
        return False
    if not lexicon.is_given_name(word):
        # A possessive, typed without its apostrophe.
        return len(word) > 5 and word.endswith("s") and lexicon.is_surely_given_name(word[:-1])
    if lexicon.is_surely_given_name(word):
        if word.istitle() or len(word) > 3 or words.is_name_like(place + 1):
            return True
        is_typed_so = words.lack_capitals or _acts_as_a_person(words, place)
        is_no_key = len(words.all) > 1 or word in word_lists.HARDLY_WORDS
        return word.islower() and is_typed_so and is_no_key
    signs_in = after == "here" and words.opens_sentence(place) and words[place + 2] in ".,!"
    if signs_in or after in word_lists.ONLY_PEOPLE_DO or _is_able_or_ill(words, place):
        return standing is not Standing.PRODUCT
    if word.lower() in word_lists.COUNTED_NAMES and _acts_as_a_person(words, place):
        return True
    if not word.istitle():
        is_name = standing is Standing.NAME and len(word) > 4 and not lexicon.is_place(word)
        return is_name and words.lack_capitals and len(words.all) > 1
    if after.istitle():
        return words.is_strange(place + 1) and lexicon.is_family_name(after)
    return standing is Standing.OFTEN_NAME and _stands_out(words, place)


def _is_able_or_ill(words: Words, place: int) -> bool:
    state = words[place + 3] if words[place + 2] == "not" else words[place + 2]
    return words[place + 1] == "is" and state in ("able", "unable", "ill", "sick")


def _acts_as_a_person(words: Words, place: int) -> bool:
    """Whether the neighbours fit a name: "with mark on Friday", "Mark is late", "Mark."."""
    before, after = words[place - 1].lower(), words[place + 1].lower()
    is_clear_before = before in word_lists.BEFORE_A_PERSON or before in (",", "that")
    is_clear_before = is_clear_before or words.opens_sentence(place)
    if after in word_lists.AFTER_A_PERSON or after in (",", "'") or words.ends_sentence(place + 1):
        return is_clear_before and (len(words.all) > 1 or words[place].istitle())
    is_clear_after = after in word_lists.FUNCTION_WORDS and after not in word_lists.AFTER_A_VERB
    return before in ("with", "for", "by", "from", "tell", "meet") and is_clear_after


def _stands_out(words: Words, place: int) -> bool:
    """Nothing but being a name explains the capital in "tell Mark that"."""
    before = words[place - 1]
    is_date = words[place].lower() in word_lists.TIMES_AND_NAMES or words[place + 1].isdigit()
    return before.islower() and before not in ("in", "at", "the", "a", "an") and not is_date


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
        is_visited = words[place - 1].lower() in word_lists.BEFORE_A_PLACE
        is_visited = is_visited and not (after.istitle() and lexicon.is_family_name(after))
        return NEVER if standing is Standing.UNKNOWN else 0.9 if is_visited else 0.3
    if standing in _RECASED and words[place - 1] in ("with", "tell", "meet", "ask"):
        return 0.1
    if standing is Standing.UNKNOWN and lexicon.is_misspelling(word):
        return 0.98 if opens else 0.8
    if standing is Standing.RARELY_NAME and not lexicon.is_usual(word):
        return 0.6
    return _WITH_CAPITAL[standing]


def _may_recase(words: Words, place: int, standing: Standing) -> bool:
    lexicon, word = words.lexicon, words[place]
    if len(words.all) == 1:
        return False
    if words.lack_capitals and _is_subject(words, place):
        return standing is not Standing.OFTEN_NAME or word not in word_lists.TIMES_AND_NAMES
    if len(word) < 3 or (lexicon.is_place(word) and not lexicon.is_given_name(word)):
        return False
    opens_a_name = words.is_name_like(place + 1) and words[place + 1].isupper() == word.isupper()
    if standing is Standing.NAME:
        return len(word) > 3 or word.islower() or opens_a_name
    if words[place - 1].lower() in word_lists.BEFORE_NO_NAME:
        return False
    if standing is Standing.OFTEN_NAME:
        return (opens_a_name and not words[place + 1].istitle()) or not lexicon.is_usual(word)
    if word.isupper():
        return opens_a_name and len(word) > 3
    # Where people use capitals, a strange word without one is a term of their trade.
    return words.lack_capitals and 4 <= len(word) <= 20 and not lexicon.is_misspelling(word)


def _is_subject(words: Words, place: int) -> bool:
    """A strange word that opens a clause and does something, as in "tendai will be away"."""
    before = words[place - 1]
    opens = words.opens_sentence(place) or before in (",", "that", "unfortunately", "but", "and")
    acts = words[place + 1] in word_lists.AFTER_A_PERSON - {"and"}
    is_slip = len(words[place]) > 6 and words.lexicon.is_misspelling(words[place])
    return opens and acts and not is_slip and not words.lexicon.is_usual(words[place])
