"""The manual's tables are current, and its links lead somewhere."""

import re

import pytest

from rationale.workspace.workspace import Workspace
from scripts import write_tables

PAGES = {path.name: path for path in write_tables.PAGES}


def test_the_tables_are_those_of_the_shipped_runs_and_the_registry(tmp_path):
    tables = write_tables.tables(Workspace(tmp_path))
    pages = {name: path.read_text("utf-8") for name, path in PAGES.items()}
    placed = [place[2] for page in pages.values() for place in write_tables.PLACE.finditer(page)]
    assert sorted(placed) == sorted(tables)
    stale = [name for name, page in pages.items() if write_tables.filled(page, tables) != page]
    assert not stale, "Run python -m scripts.write_tables"


def test_an_old_table_is_replaced_and_the_prose_is_kept():
    page = "Before\n<!-- generated: a -->\n{}\n<!-- end -->\nAfter"
    assert write_tables.filled(page.format("old"), {"a": r"\1 new"}) == page.format(r"\1 new")


def anchors(path):
    headings = re.findall(r"^#+ (.+)$", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_a_file_and_a_heading(name):
    page = PAGES[name]
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
