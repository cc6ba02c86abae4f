"""The pages of the documentation, and the fenced blocks in them."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]

FENCED = re.compile(
    r"^ *(?P<fence>```+|~~~+) *(?P<tag>\S*).*\n(?P<text>(?:.*\n)*?) *(?P=fence) *$", re.MULTILINE
)


class Block(NamedTuple):
    page: Path
    line: int
    tag: str
    text: str


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [
        Block(page, text.count("\n", 0, match.start()) + 1, match["tag"], textwrap.dedent(match["text"]))
        for match in FENCED.finditer(text)
    ]


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))
