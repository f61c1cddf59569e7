"""Every link between pages leads to a file and a heading that exist. No web address is requested."""

import re

import pytest
from pages import PAGES, name, prose
from processes import ROOT, run


def links(page):
    for address in re.findall(r"\]\(([^)]+)\)", prose(page)):
        if not address.startswith("https://"):
            path, _, anchor = address.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    broken = [
        f"{name(target)}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


def test_the_pages_that_code_names_exist():
    named = run("git", "grep", "-hoE", r"\bdocs/[a-z/-]+\.md").stdout.split()
    assert named and [path for path in named if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("page", ["ARCHITECTURE.md", "docs/development.md"])
def test_the_source_files_that_a_page_names_exist(page):
    named = re.findall(r"`([a-z-]+/src/[\w/.]+)`", (ROOT / page).read_text())
    assert named and [path for path in named if not (ROOT / "crates" / path).exists()] == []
