"""Show a document's evidence beside runs' scores in a notebook."""

from dataclasses import dataclass
from html import escape

from rationale.data.dataset import Dataset
from rationale.evaluation.rules import Rule
from rationale.viewer.exports import html
from rationale.viewer.scene import Scene
from rationale.workspace.run import Run


@dataclass(frozen=True, repr=False)
class Comparison:
    """A notebook shows it inline. `html` is a whole page that needs no network."""

    html: str

    def _repr_html_(self) -> str:
        # A frame of its own keeps the view's styles and keys apart from the notebook's.
        return (
            '<iframe title="Evidence beside word scores" sandbox="allow-scripts" '
            f'style="width: 100%; height: 620px; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


def show(
    dataset: Dataset, *runs: Run, split: str, document: str | None = None, rule: Rule | None = None
) -> Comparison:
    """Return a view of a document's evidence beside the runs. By default it is the first one."""
    scene = Scene.of(dataset, split, document or dataset.split(split).ids[0], runs, rule)
    return Comparison(html.figure(scene))
