"""Links lead somewhere, every page and example can be found, quotations hold, and the manual stays short."""

import re
import unittest
from functools import cache

from pages import MANUAL, PAGES, README, ROOT, blocks, prose


def links(page):
    """The file and the anchor of each link within the repository."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    for target in re.findall(r"\]\(([^):]+)\)", text):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@cache
def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def linked_from(*pages):
    return {path for page in pages for path, _ in links(page)}


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for path, anchor in links(page):
                with self.subTest(page=str(page.relative_to(ROOT)), target=f"{path.name}#{anchor}"):
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(path))

    def test_the_readme_or_an_index_that_it_names_lists_every_page(self):
        indexes = [page for page in linked_from(README) if page.name == "README.md"]
        self.assertEqual(set(PAGES) - {README} - linked_from(README, *indexes), set())

    def test_each_page_that_a_source_names_exists(self):
        folders = ("benchmarks", "examples", "include", "python", "src", "testing", "tools")
        sources = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file()]
        for source in sources:
            for name in re.findall(r"\bdocs/[\w/-]+\.md", source.read_text(errors="ignore")):
                with self.subTest(source=str(source.relative_to(ROOT)), page=name):
                    self.assertTrue((ROOT / name).exists())

    def test_some_page_names_each_example(self):
        programs = {path for path in (ROOT / "examples").glob("*.*") if path.name != "meson.build"}
        self.assertEqual(programs - linked_from(*PAGES), set())


class Quotations(unittest.TestCase):
    def test_a_block_that_opens_with_a_path_quotes_that_file(self):
        quotations = [
            (found[1], found[2])
            for page in PAGES
            for block in blocks(page)
            if (found := re.fullmatch(r"(?://|#) ((?:src|testing)/\S+)\n(.*)", block.text, re.DOTALL))
        ]
        self.assertTrue(quotations)
        for path, text in quotations:
            source = (ROOT / path).read_text(encoding="utf-8")
            for paragraph in text.rstrip().split("\n\n"):
                with self.subTest(path=path):
                    self.assertTrue(paragraph in source, f"the file no longer has:\n{paragraph}")


class Manual(unittest.TestCase):
    def test_it_has_at_most_ten_thousand_words(self):
        words = sum(len(page.read_text(encoding="utf-8").split()) for page in MANUAL)
        self.assertLessEqual(words, 10_000, "move details to docs/reference")


if __name__ == "__main__":
    unittest.main()
