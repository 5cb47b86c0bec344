"""Reads YAML as JSON values, by the rules of YAML 1.2, in which `Yes` and `12:30` are text."""

import re
from typing import Any, ClassVar

import yaml
from yaml.composer import Composer

from curation.errors import BadInput
from curation.logs.files.json_values import storable
from curation.logs.files.records import Unreadable

_MAX_VALUES = 10_000_000
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    # A leading zero shows a code, such as 007.
    "int": r"-?(?:0|[1-9][0-9]{0,99})",
    "float": r"-?(?:0|[1-9][0-9]*)?\.[0-9]+(?:[eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class Decimal(float):
    """A number that remembers how it was written, since `1.10` may as well be a version."""

    written: str


def as_written(value: Any) -> Any:
    """A number as text, if its spelling would otherwise be lost. Any other value as it is."""
    return value.written if isinstance(value, Decimal) and value.written != str(value) else value


# The parser in C accepts `{ask: Why?}`, but its composer crashes on very deep nesting.
class _Loader(Composer, yaml.CSafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)

    def construct_decimal(self, node: yaml.ScalarNode) -> float:
        number = Decimal(node.value)
        number.written = node.value
        return number

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        return {
            str(self.construct_scalar(key)): self.construct_object(value, deep)
            for key, value in node.value
        }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuse a repeated key, which would silently replace the assertions before it."""
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise _RepeatedKey(problem_mark=key.start_mark)
                seen.add(key.value)
        return node


class _RepeatedKey(yaml.MarkedYAMLError):
    pass


for _tag, _pattern in _SCALARS.items():
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})\\Z"), None
    )
_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_decimal)
for _tag in ("timestamp", "binary", "set", "omap", "pairs"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.yaml_constructors[None])


def parse_yaml(text: str, name: str) -> Any:
    """One value. Several documents in a file make a list."""
    loader, documents = None, []
    try:
        loader = _Loader(text)
        while loader.check_node():
            node = loader.get_node()
            if _size(node, {}) > _MAX_VALUES:
                raise BadInput(f"{name} has over {_MAX_VALUES:,} values, with its aliases.")
            documents.append(storable(loader.construct_document(node)))
    except (yaml.YAMLError, ValueError, KeyError) as error:
        # The parser's own message quotes the file.
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        cause = (
            "a key is given twice" if isinstance(error, _RepeatedKey) else "it is not plain YAML"
        )
        raise BadInput(f"{name}{place}: {cause}. Fix it and try again.") from None
    except (RecursionError, Unreadable):
        raise BadInput(f"{name} is nested too deeply, or an alias holds itself.") from None
    documents = [each for each in documents if each is not None]
    return documents[0] if len(documents) == 1 else documents


def _size(node: Any, known: dict[int, int]) -> int:
    """The number of values once aliases are written out. A few lines can stand for billions."""
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value) // 100
    if id(node) not in known:
        is_list = isinstance(node, yaml.SequenceNode)
        members = node.value if is_list else [each for pair in node.value for each in pair]
        known[id(node)] = 1 + sum(_size(each, known) for each in members)
    return known[id(node)]
