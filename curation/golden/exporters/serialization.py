"""JSON and YAML that every tool's parser reads as the same values."""

import json
import re
from typing import Any

import yaml

from curation.golden.releases.loader import Release

# JSON allows these bare, but some readers end a line at them, and promptfoo reads JSON as YAML.
_UNSAFE_IN_JSON = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# YAML 1.1 and 1.2 disagree on which bare words are numbers, dates and truth values.
_BARE_WORD = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[A-Za-z][A-Za-z0-9_-]*")
_PLAIN_LINES = re.compile(r"[!-~][ -~]*(?:\n[ -~]*)+")


def json_text(document: object, indent: int | None = 2) -> str:
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=indent)
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def yaml_text(document: object) -> str:
    return yaml.dump(document, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


def as_json(_release: Release, records: list[dict[str, Any]]) -> str:
    return json_text(records)


def as_jsonl(_release: Release, records: list[dict[str, Any]]) -> str:
    return "".join(json_text(record, indent=None) for record in records)


def as_yaml(_release: Release, records: list[dict[str, Any]]) -> str:
    return yaml_text(records)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = "" if _BARE_WORD.fullmatch(data) else "|" if _PLAIN_LINES.fullmatch(data) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)
