"""Says an output again in other words, with no model, to see whether a check hangs on its wording.

Figures, names and placeholders stay, since the mistake may lie in them.
"""

import re

from pydantic import JsonValue

from curation.model.output import Output

# A value with fewer words than this is a code or a name, which a rerun would repeat exactly.
_FEWEST_WORDS_IN_PROSE = 7
_PAIRS = """
    i'm=i am; i've=i have; i'll=i will; it's=it is; that's=that is; you're=you are; we're=we are;
    you'll=you will; don't=do not; doesn't=does not; didn't=did not; isn't=is not; won't=will not;
    can't=cannot; has to=must; should have=ought to have; please=kindly; but=though; also=likewise;
    because=since; only=just; really=truly; help=assist; send=provide; get=receive; need=require;
    buy=purchase; bought=purchased; use=employ; start=begin; show=display; check=verify; big=large;
    before=prior to; after=following; about=regarding; within=in under; right away=at once;
    thank you=thanks; however=nevertheless; usually=normally; maybe=perhaps; many=numerous;
    for example=for instance; such as=like; approved=authorised; accepted=allowed; sure=certainly;
    another=one more; and=as well as; good=fine; often=frequently; very=highly; what is=what's
"""
_OTHER_WORDS = {
    word: other
    for pair in _PAIRS.split(";")
    for sides in [pair.strip().split("=")]
    for word, other in (sides, sides[::-1])
}
_REPLACEABLE = re.compile(
    rf"(?<![\w'<-])(?:{'|'.join(sorted(_OTHER_WORDS, key=len, reverse=True))})(?![\w'>-])", re.I
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def sentences_in(text: str) -> list[str]:
    return [each for part in _SENTENCE_END.split(text) if (each := part.strip())]


def reworded_output(output: Output) -> Output | None:
    """The output with its prose reworded, or None if there is nothing that can be."""
    value = output.json_value()
    said = _reworded(output.text) if value is None else _with_prose_reworded(value)
    calls = tuple(
        call.model_copy(update={"arguments": _with_prose_reworded(call.arguments)})
        for call in output.tool_calls or ()
    )
    if said == (output.text if value is None else value) and calls == (output.tool_calls or ()):
        return None
    return output.model_copy(update={"output": said, "tool_calls": calls})


def _reworded(text: str) -> str:
    return _REPLACEABLE.sub(_other_words, text.replace("’", "'"))


def _other_words(found: re.Match[str]) -> str:
    other = _OTHER_WORDS.get(found[0].lower(), found[0])
    return other.capitalize() if found[0][0].isupper() else other


def _with_prose_reworded(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {key: _with_prose_reworded(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_prose_reworded, value))
    is_prose = isinstance(value, str) and len(value.split()) >= _FEWEST_WORDS_IN_PROSE
    return _reworded(str(value)) if is_prose else value
