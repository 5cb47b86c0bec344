"""Files that ship with Goldsift: the starter rubrics and the demo."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
# A wheel carries them inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

STARTER_RUBRICS = _ROOT / "rubrics"
DEMO_DATA = _ROOT / "data" / "demo"
STARTER_CASES = _ROOT / "data" / "starters"
