"""Scenes as one HTML file that needs no network, with the live view inside."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from rationale.viewer import modules
from rationale.viewer.scene import Scene, licence_notices

_PAGE_STYLE = """
:root { color-scheme: light dark; background: Canvas; }
body { max-width: 110rem; margin: 1.5rem auto; padding: 0 1.5rem; font: 1rem/1.3 system-ui; }
article { margin-bottom: 2.5rem; }
.remark, blockquote { white-space: pre-wrap; overflow-wrap: anywhere; }
blockquote { margin: 0.6rem 0; padding-left: 0.8rem; border-left: 3px solid #3d85d8; }
.licence { padding: 0.5rem 0.8rem; border-left: 4px solid #e69f00; background: #e69f0022; }
.examples { line-height: 1.7; overflow-wrap: anywhere; }
.examples small { margin-inline-start: 0.5em; opacity: 0.8; }
:is(i, ins)[style] { font-style: normal; text-decoration: none; }
"""
_REPORT_STYLE = """
body { max-width: 60rem; }
table { display: block; overflow-x: auto; border-collapse: collapse; }
th, td { padding: 0.2em 0.6em; border-bottom: 1px solid #8886; text-align: right; }
th:first-child { text-align: left; font-weight: normal; }
"""
_START = modules.EVIDENCE / "page.js"


def figure(scene: Scene) -> str:
    """Return a page that holds the selected words, and no others."""
    return page(scene.id, [scene], f"{live(scene.excerpt())}<p>{escape(scene.caption)}</p>")


def live(scene: Scene) -> str:
    """Return the element in which page.js starts a view of the scene."""
    data = modules.within_script(scene.model_dump_json())
    return f'<div><script class="scene" type="application/json">{data}</script></div>'


def page(
    title: str, scenes: Sequence[Scene], body: str, start: Path = _START, *styles: Path
) -> str:
    """Return a whole page, which runs the default export of the module `start`."""
    style = modules.style(modules.SHARED_STYLE, modules.EVIDENCE / "view.css", *styles)
    notices = licence_notices(scenes)
    licences = "".join(f'<p class="licence">{escape(notice)}</p>' for notice in notices)
    script = f'<script type="module">{modules.script(start)}entry();</script>'
    return _whole(title, style, f"<main>{licences}\n{body}</main>\n{script}")


def report(title: str, body: str) -> str:
    """Return a page of running text, which has no script."""
    return _whole(title, _REPORT_STYLE, f"<main>{body}</main>")


def _whole(title: str, style: str, body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title>'
        f"<style>{_PAGE_STYLE}{style}</style></head>\n<body>{body}</body></html>\n"
    )
