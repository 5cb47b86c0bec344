"""Tells the words of a reply that are only manners from those that say something."""

import re

from curation.checks.words import words_of
from curation.model.conversation import PLACEHOLDER

_HELP = r"(?:help|assist)(?: you)?(?: with (?:that|this|anything else))?(?: today)?"
_PHRASES = (
    r"(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))(?: there| customer| again)?",
    r"(?:many )?thanks?(?: you)?(?: (?:so|very) much| a lot| again)?"
    r"(?: for (?:your |the )?(?:\w+ing(?: us| me| out| in touch| with us)?(?: know| today)?"
    r"|patience|message|question|details|information|time))?",
    r"(?:(?:i am|i m|we are|we re) )?(?:so |very |really |truly )?sorry"
    r"(?: to hear (?:that|this)| (?:about|for) (?:that|this|(?:the|any) \w+))?",
    r"(?:(?:i|we) apologi[sz]e|(?:my |our )?apologies)(?: for (?:that|(?:the|any) \w+))?",
    r"sure(?: thing)?|of course|certainly|absolutely|ok|okay|alright|all right|great|got it",
    r"i (?:completely )?understand|understood",
    r"(?:good|great) (?:question|news)|no (?:problem|worries)",
    rf"(?:(?:i am|i m|i d be|i would be) )?(?:happy|glad) (?:to|i could) {_HELP}|i can {_HELP}",
    rf"(?:how (?:else )?(?:can|may) i|is there anything else i can) {_HELP}(?: with)?(?: today)?",
    r"(?:please )?let (?:me|us) know if (?:you (?:need|have)|there is|there s) "
    r"(?:anything else|any (?:other |more |further )?(?:questions|help|assistance))",
    r"(?:you are|you re) welcome|(?:i )?hope (?:this|that) helps|(?:good)?bye|take care|cheers",
    r"(?:and )?have a \w+ (?:day|evening|weekend)|(?:(?:kind|best|warm) )?regards|sincerely",
    r"hallo|guten (?:tag|morgen|abend)|danke(?: schön)?|vielen dank|gerne?|(?:es|das) tut mir leid",
    r"hola|buenos días|buenas tardes|(?:muchas )?gracias|lo siento|claro|por supuesto",
    r"bonjour|merci(?: beaucoup)?|(?:je suis )?désolée?|bien sûr",
    r"ciao|buongiorno|grazie(?: mille)?|mi dispiace|olá|(?:muito )?obrigad[oa]|bedankt",
)
_PHRASE = re.compile("|".join(_PHRASES))
_MOST_WORDS = 30


def is_pleasantry(text: str) -> bool:
    """Whether it does nothing but greet, thank, apologise or take leave, perhaps by name."""
    words = words_of(PLACEHOLDER.sub(" ", text))
    if not words or len(words) > _MOST_WORDS:
        return False
    ends = [0]
    for end in range(1, len(words) + 1):
        if any(_PHRASE.fullmatch(" ".join(words[start:end])) for start in ends):
            ends.append(end)
    return ends[-1] == len(words)
