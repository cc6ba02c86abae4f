"""Links lead somewhere, and every page and example can be found."""

import re
import unittest

from pages import PAGES, README, ROOT, prose


def links(page):
    """The file and the anchor of each link within the repository."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    for target in re.findall(r"\]\(([^):]+)\)", text):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


def linked_from(*pages):
    return {path for page in pages for path, _ in links(page)}


class Links(unittest.TestCase):
    def test_each_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for path, anchor in links(page):
                with self.subTest(page=page.name, target=f"{path.name}#{anchor}"):
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(path))

    def test_the_readme_lists_every_page(self):
        self.assertEqual(set(PAGES) - {README} - linked_from(README), set())

    def test_some_page_names_each_example(self):
        programs = {path for path in (ROOT / "examples").glob("*.*") if path.name != "meson.build"}
        self.assertEqual(programs - linked_from(*PAGES), set())


if __name__ == "__main__":
    unittest.main()
