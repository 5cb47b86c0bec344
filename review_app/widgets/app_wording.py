"""Rewords the advice in messages that the commands share, so that it names the app's controls."""

import re

_READING = "under How to read these files"
_WHOEVER = "Ask whoever runs Goldsift"

_ADVICE = {
    # Reading logs.
    r"with --map messages=FIELD, or with --map input=FIELD --map output=FIELD": _READING,
    r"with --map timestamp=FIELD": f"in Time, {_READING}",
    r"with --map thread=FIELD": f"in Thread or session, {_READING}",
    r"with --format, or its fields with --map": f"in Format, or fill in its fields, {_READING}",
    r"with --date-order dmy or --date-order mdy": f"in Dates, {_READING}",
    r"Use --decimal-mark point .* thousands\.": f"Say which in Numbers, {_READING}.",
    r"such as --encoding cp1252|with --encoding": f"in Encoding, {_READING}",
    r"--map takes either messages or input, not both": "Name either messages or a question",
    r"--map \w+=(.+?): ": r"'\1': ",
    # Sampling.
    r"Swap --since and --until": "Swap the two dates",
    r"--by needs the name of a metadata field": "Group by needs the name of a field",
    r"Reopen it first: `goldsift queue reopen`": "Reopen it first, under Queues",
    r"or `goldsift import` them and": "or store all of them and",
    r"Use `goldsift judge run` or `verdicts import`": "Run the judge on it first",
    r"passes with --threshold": "passes, under Judges",
    r"Name the files to use": "Upload the files to use",
    r"Name every file of": "Upload every file of",
    r"Name log files to sample from, or import some": "Upload log files to sample from",
    # Judges.
    r"Try a longer --timeout": "Give it longer to reply, under More settings",
    r"Lower --concurrency": "Send fewer requests at once, under More settings",
    r"is base_url right": "is its address right",
    r"Check base_url": "Check its address",
    r"Check model and base_url in the judge's file": "Draft it with the right model and address",
    r"Raise max_output_tokens in the judge's file": "Try a model that answers more briefly",
    r"Set the environment variable (\w+), or give a local server's base_url in the judge's file": (
        rf"{_WHOEVER} to provide \1, or draft a judge on a local server"
    ),
    r"(refused the key \(HTTP \d+\)\.) Check .*": rf"\1 {_WHOEVER} to check the key.",
    r"Some models take no temperature, .* = false": "Try another model",
    r"If you trust it, run the judge from a terminal with --allow-module \S+": (
        "For safety, the app runs no code."
    ),
    r"Fill them in, in judges/\S+": "Run it without a cap.",
    # Redaction.
    r"Once that has ended, run `goldsift erasures --finish`": (
        "They are cleared by the next erasure, or the next time that you redact again"
    ),
    r"Fix it, or take it out of goldsift\.toml": f"{_WHOEVER} to fix it",
    r" `goldsift [^`]+` (shows them|lists them|drafts one|takes files)\.": "",
}


def in_app_words(message: object) -> str:
    text = str(message)
    for advice, reworded in _ADVICE.items():
        text = re.sub(advice, reworded, text)
    return text
