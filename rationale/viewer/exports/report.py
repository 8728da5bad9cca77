"""A meeting's notes as one file: HTML with live views, or Markdown."""

from collections.abc import Sequence
from html import escape

from rationale.reports.escaping import markdown_file as text
from rationale.viewer.column import Column
from rationale.viewer.exports import html
from rationale.viewer.scene import Scene, licence_notices
from rationale.workspace.notes import Note

Entries = Sequence[tuple[Note, Scene]]

_TITLE = "Meeting notes"
_TABLE_HEAD = """| Run | Prediction | Rule | Hits | False alarms | Misses |
|---|---|---|--:|--:|--:|"""


def heading(note: Note, scene: Scene) -> str:
    star, tag = "★ " if note.starred else "", note.tag and f": {note.tag}"
    return f"{star}{scene.source}, {scene.id}{tag}"


def _written(note: Note, scene: Scene) -> str:
    return f"{note.created.astimezone():%Y-%m-%d %H:%M}. {scene.caption}"


def as_html(entries: Entries) -> str:
    articles = []
    for note, scene in entries:
        quote = scene.selection and f'<blockquote dir="auto">{escape(scene.quote)}</blockquote>'
        articles.append(
            f"<article><h2>{escape(heading(note, scene))}</h2>"
            f'<p class="remark" dir="auto">{escape(note.remark)}</p>{quote or ""}'
            f"{html.live(scene)}<p><small>{escape(_written(note, scene))}</small></p></article>"
        )
    body = "\n".join([f"<h1>{_TITLE}</h1>", *articles])
    return html.page(_TITLE, [scene for _, scene in entries], body)


def as_markdown(entries: Entries) -> str:
    notices = licence_notices(scene for _, scene in entries)
    blocks = [*(f"**{text(notice)}**" for notice in notices), f"# {_TITLE}"]
    for note, scene in entries:
        blocks += [
            f"## {_line(heading(note, scene))}",
            text(note.remark),
            text(scene.warning),
            *(text(f"{query.name}: {query.quote(shown)}") for query, shown in scene.passages[:-1]),
            "> " + text(scene.quote).replace("\n", "\n> "),
            "\n".join([_TABLE_HEAD, *(_row(scene, column) for column in scene.columns)]),
            *map(text, scene.remarks),
            text(_written(note, scene)),
        ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _row(scene: Scene, column: Column) -> str:
    """Return a run's row of the table. Its counts are of the quoted words."""
    states = scene.text.states(column, scene.rule)[scene.shown.start : scene.shown.stop]
    judged = column.scores is not None and scene.text.evidence is not None
    counts = [str(states.count(state)) if judged else "–" for state in ("hit", "false", "miss")]
    cells = [column.title, column.verdict, str(scene.rule or column.rule), *counts]
    return f"| {' | '.join(map(_line, cells))} |"


def _line(content: str) -> str:
    return text(" ".join(content.split()))
