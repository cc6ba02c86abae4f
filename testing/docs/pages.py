"""The pages of the documentation, and the fenced blocks in them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = sorted((ROOT / "docs/manual").glob("*.md"))

FENCED = re.compile(
    r"^(?P<indent> *)(?P<fence>```+|~~~+) *(?P<tag>\S*).*\n(?P<text>(?:.*\n)*?) *(?P=fence) *$", re.MULTILINE
)


class Block(NamedTuple):
    page: Path
    line: int
    tag: str
    text: str


def _unindented(match):
    """Only as far as the fence is indented: Fortran's output often begins with a space."""
    return re.sub(f"(?m)^{match['indent']}", "", match["text"])


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(page, text.count("\n", 0, match.start()) + 1, match["tag"], _unindented(match))
        for match in FENCED.finditer(text)
    ]


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))
