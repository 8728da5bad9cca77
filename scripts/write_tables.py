"""Write the manual's tables from the shipped runs, the variants and the actions.

A table stands between `<!-- generated: NAME -->` and `<!-- end -->`. Run this as
`python -m scripts.write_tables`; a test fails while any table is out of date.
"""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from rationale.workspace.workspace import Workspace
from scripts.tables import reference, registry, shipped

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PLACE = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def tables(workspace: Workspace) -> dict[str, str]:
    """Return every table by its name. The workspace must hold only the shipped runs."""
    return shipped.tables(workspace) | registry.tables() | reference.tables()


def filled(page: str, by_name: Mapping[str, str]) -> str:
    return PLACE.sub(lambda place: f"{place[1]}{by_name[place[2]]}\n{place[3]}", page)


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        by_name = tables(Workspace(Path(home)))
    for path in PAGES:
        path.write_text(filled(path.read_text("utf-8"), by_name), "utf-8")


if __name__ == "__main__":
    main()
