"""Parses lists and objects as Python or NumPy prints them, as into a log or a CSV cell."""

import ast
import re
import warnings
from typing import Any

# A string that is never closed matches too, or it would be scanned again from each quote in it.
_STRING = r"""'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?"""
# NumPy puts only spaces between members, and Python would join two such strings into one.
_MEMBER_END = re.compile(rf"""({_STRING}|[]}})])(\s+(?=['"\[{{]|\w+\(|None|nan))?""")
# Pydantic prints an object's fields with only spaces between them, and without its name.
_FIELD_GAP = re.compile(rf"({_STRING})|(?<![,( ]) (?=\w+=)")
_ENUM = re.compile(rf"({_STRING})|<[\w.]+: ('\w*'|\d+)>")


def printed_list(text: str) -> Any:
    """Return the value. Raises what `ast.literal_eval` does for a text that is no such literal."""
    with_commas = _MEMBER_END.sub(lambda end: end[1] + ", " * bool(end[2]), text)
    with warnings.catch_warnings(action="ignore"):  # These warnings would quote the text.
        return ast.literal_eval(_WithoutNumpy().visit(ast.parse(with_commas, mode="eval")))


def printed_object(text: str) -> Any:
    """Like `printed_list`, but `Name(a=1)` and `a=1 b=2` become dicts. Nothing is run."""
    text = _ENUM.sub(lambda found: found[1] or found[2], text)
    if re.match(r"\w+=", text):
        text = f"Fields({_FIELD_GAP.sub(lambda gap: gap[1] or ', ', text)})"
    with warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(_AsDicts().visit(ast.parse(text, mode="eval")))


class _AsDicts(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> Any:
        if node.args:  # Such as a date or a UUID.
            return ast.Constant(ast.unparse(node))
        keys: list[ast.expr | None] = [ast.Constant(each.arg) for each in node.keywords]
        return ast.Dict(keys, [self.visit(each.value) for each in node.keywords])


class _WithoutNumpy(ast.NodeTransformer):
    """Replaces `array([...], dtype=object)` or `np.str_('a')` with what it holds."""

    def visit_Call(self, node: ast.Call) -> Any:
        name = ast.unparse(node.func)
        is_numpy = name in ("array", "list") or name.startswith("np.")
        return self.visit(node.args[0]) if is_numpy and len(node.args) == 1 else node

    def visit_Name(self, node: ast.Name) -> Any:
        return ast.Constant(None) if node.id == "nan" else node
