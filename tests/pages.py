"""The manual, for tests that hold it to the product."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def example_under(heading, page):
    return re.search(rf"# {heading}\n.*?```\w+\n(.*?)```", text_of(page), re.DOTALL)[1]
