"""Write a scene as a figure for a paper, notes as a report, or a whole split as a site."""

from pathlib import Path

from rationale import atomic
from rationale.data.dataset import About
from rationale.errors import RationaleError
from rationale.viewer.exports import html, latex
from rationale.viewer.scene import Scene

FORMATS = {
    "tex": "application/x-tex",
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "html": "text/html",
}
EXCERPT_WORDS = 100  # FCE's licence lets anyone publish an excerpt that is shorter


def render(scene: Scene, format: str) -> bytes:
    """Return a file of the selection, or the whole document, in the scene's view and rule."""
    if format not in FORMATS:
        raise RationaleError(f"A figure cannot be a .{format}. Use one of {', '.join(FORMATS)}.")
    if format == "tex":
        return latex.document(scene).encode()
    if format == "html":
        return html.figure(scene).encode()
    from rationale.viewer.exports import picture

    return picture.draw(scene, format)


def licence_notice(about: About) -> str:
    """Return what a user must agree to before the file is written, or "" if it may be sent."""
    return f"This holds text of {about.title}. {about.licence}" if about.restricted else ""


def needing_consent(scene: Scene) -> str:
    """Return the licence's notice if a figure would hold more than an excerpt, and otherwise ""."""
    words = sum(len(shown) for _, shown in scene.passages)
    return scene.licence_notice if words >= EXCERPT_WORDS else ""


def notices(scene: Scene, format: str) -> list[str]:
    """Return what a user must be told before taking the file."""
    engine = latex.engine_notice(scene) if format == "tex" else ""
    return list(filter(None, [scene.licence_notice, scene.warning, engine]))


def save(scene: Scene, target: Path) -> None:
    content = render(scene, target.suffix.lower().removeprefix("."))
    with atomic.writing(target) as draft:
        draft.write_bytes(content)
