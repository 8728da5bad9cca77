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
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title>'
        f"<style>{_PAGE_STYLE}{style}</style></head>\n"
        f"<body><main>{licences}\n{body}</main>\n"
        f'<script type="module">{modules.script(start)}entry();</script></body></html>\n'
    )
