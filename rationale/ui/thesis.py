"""One claim on a screen: the idea, the published chart, ours, a verdict and an example."""

import streamlit as st

from rationale.reports.escaping import markdown
from rationale.reports.thesis import charts as thesis_charts
from rationale.reports.thesis import verdicts
from rationale.reports.thesis.claims import CLAIMS, Claim
from rationale.reports.thesis.verdicts import Trial
from rationale.reproduce.shipping import SAMPLES
from rationale.ui.widgets import charts, url
from rationale.workspace.workspace import Workspace

_COLOURS = {"reproduced": "green", "partly reproduced": "orange", "not reproduced": "red"}
_PRESENTING = """<style>
[data-testid="stHeader"], .st-key-purpose, .st-key-url-tab { display: none; }
[data-testid="stMainBlockContainer"] { padding-top: 0.5rem !important; }
.st-key-slide [data-testid="stMarkdownContainer"] p { font-size: 1.25rem; }
</style>"""


def choose() -> Claim:
    """Draw the tabs and the controls of a presentation, and return the open claim."""
    with st.container(horizontal=True, vertical_alignment="center"):
        claim = url.view({name: (each.tab, each) for name, each in CLAIMS.items()})
        if url.flag("Present", "present"):
            st.html(_PRESENTING)
            names, position = list(CLAIMS), list(CLAIMS.values()).index(claim)
            for label, key, step in (("Previous", "Left", -1), ("Next", "Right", 1)):
                if st.button(label, shortcut=key, disabled=not 0 <= position + step < len(names)):
                    url.put(tab=names[position + step])
                    st.rerun()
    return claim


def show(workspace: Workspace, claim: Claim) -> None:
    trials, published = verdicts.ours(workspace, claim), verdicts.as_published(claim)
    nearest = next(iter(trials.values()))
    with st.container(key="slide", gap="small"):
        verdict = f":{_COLOURS[nearest.verdict]}-badge[{nearest.headline}]"
        st.subheader(f"{claim.title} {verdict}", anchor=False)
        st.markdown(markdown(claim.idea))
        left, right = st.columns(2, gap="medium")
        with right, st.container(horizontal=True, vertical_alignment="center"):
            titles = {name: f"Ours: {each.set_up}" for name, each in trials.items()}
            trial = trials[url.choose("Our set-up", "ours", titles, label_visibility="collapsed")]
            if st.button("Open an example"):
                url.go(claim.page, _example(workspace, trial))
        with left, st.container(height=40, border=False, vertical_alignment="center"):
            st.markdown(f"**Published:** {claim.source}")
        drawn = thesis_charts.side_by_side([published, trial])
        for column, chart in zip((left, right), drawn, strict=True):
            with column:
                charts.show(chart, downloads=False)
    found = (f"- {markdown(str(each))}" for each in (*trials.values(), published))
    st.markdown("\n".join([markdown(f"The claim holds on a corpus if {claim.test}."), *found]))
    if claim.distributions:
        st.markdown(
            f"**How our word scores are spread:** {trial.set_up}. From 0.5, a word is marked."
        )
        for column, dataset in zip(st.columns(len(trial.values)), trial.values, strict=True):
            with column:
                charts.show(thesis_charts.distribution(trial, dataset), downloads=False)
    st.caption(markdown(claim.limits))


def _example(workspace: Workspace, trial: Trial) -> dict[str, str]:
    """Return the view of the claim's runs: on a corpus that is here, or else on its sample."""
    if trial.claim.page != "compare":
        return dict(trial.claim.view)
    runs = [run for run in trial.runs if run.record.seed == 1 and run.record.encoder]
    views = []
    for corpus in trial.values:
        ids = [run.id for run in runs if run.record.dataset == corpus]
        views.append((corpus, ids))
        if sample := SAMPLES.get(corpus):
            views.append((sample, [id.replace(corpus, sample, 1) for id in ids]))

    def has_scores(id: str) -> bool:
        return id in workspace.runs and workspace.runs.open(id).has_predictions("test")

    scored = [(dataset, ids) for dataset, ids in views if all(map(has_scores, ids))]
    dataset, ids = min(scored, key=lambda view: view[0] not in workspace.datasets)
    return {"dataset": dataset, "split": "test", "runs": ",".join(ids), **trial.claim.view}
