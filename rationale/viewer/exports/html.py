"""Scenes as one HTML file that needs no network, with the live view inside."""

from collections.abc import Sequence
from html import escape

from rationale.viewer import evidence
from rationale.viewer.scene import Scene, licence_notices

_PAGE_STYLE = """
:root { color-scheme: light dark; }
body { max-width: 110rem; margin: 1.5rem auto; padding: 0 1.5rem; font-family: sans-serif; }
article { margin-bottom: 2.5rem; }
.remark, blockquote { white-space: pre-wrap; overflow-wrap: anywhere; }
blockquote { margin: 0.6rem 0; padding-left: 0.8rem; border-left: 3px solid #3d85d8; }
.licence { padding: 0.5rem 0.8rem; border-left: 4px solid #e69f00; background: #e69f0022; }
"""
_START = """
for (const data of document.querySelectorAll("script.scene")) {
  new EvidenceView(data.parentElement).show(JSON.parse(data.textContent));
}
"""


def figure(scene: Scene) -> str:
    """Only the selected words are in the file."""
    return page(scene.id, [scene], f"{live(scene.excerpt())}<p>{escape(scene.caption)}</p>")


def live(scene: Scene) -> str:
    data = scene.model_dump_json().replace("<", r"\u003c")  # so that no text can end the script
    return f'<div><script class="scene" type="application/json">{data}</script></div>'


def page(title: str, scenes: Sequence[Scene], body: str) -> str:
    notices = licence_notices(scenes)
    licences = "".join(f'<p class="licence">{escape(notice)}</p>' for notice in notices)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_PAGE_STYLE}{evidence.style()}</style></head>\n"
        f"<body>{licences}\n{body}\n"
        f'<script type="module">{evidence.script()}{_START}</script></body></html>\n'
    )
