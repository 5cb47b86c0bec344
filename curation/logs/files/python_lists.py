"""Parses a list as Python or NumPy prints it, which is how pandas writes one into a CSV cell."""

import ast
import re
import warnings
from typing import Any

# A string that is never closed matches too, or it would be scanned again from each quote in it.
_STRING = r"""'(?:[^'\\\n]|\\.)*+'?|"(?:[^"\\\n]|\\.)*+"?"""
# NumPy puts only spaces between members, and Python would join two such strings into one.
_MEMBER_END = re.compile(rf"""({_STRING}|[]}})])(\s+(?=['"\[{{]|\w+\(|None|nan))?""")


def printed_list(text: str) -> Any:
    """Return the value. Raises what `ast.literal_eval` does for a text that is no such literal."""
    with_commas = _MEMBER_END.sub(lambda end: end[1] + ", " * bool(end[2]), text)
    with warnings.catch_warnings(action="ignore"):  # These warnings would quote the text.
        return ast.literal_eval(_WithoutNumpy().visit(ast.parse(with_commas, mode="eval")))


class _WithoutNumpy(ast.NodeTransformer):
    """Replaces `array([...], dtype=object)` or `np.str_('a')` with what it holds."""

    def visit_Call(self, node: ast.Call) -> Any:
        name = ast.unparse(node.func)
        is_numpy = name in ("array", "list") or name.startswith("np.")
        return self.visit(node.args[0]) if is_numpy and len(node.args) == 1 else node

    def visit_Name(self, node: ast.Name) -> Any:
        return ast.Constant(None) if node.id == "nan" else node
