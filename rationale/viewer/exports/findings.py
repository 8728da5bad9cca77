"""An analysis as one report: the findings, the counts, and examples with their words coloured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from urllib.parse import urlencode

from rationale import atomic
from rationale.analysis.analysed import Analysed
from rationale.analysis.findings import Finding
from rationale.analysis.passages import CONTEXT, Passage
from rationale.analysis.summary import Analysis
from rationale.errors import RationaleError
from rationale.reports import escaping
from rationale.reports.analysed import kinds_table
from rationale.viewer.exports import EXCERPT_WORDS, ink, licence_notice, markup
from rationale.viewer.exports.markup import Markup
from rationale.viewer.scene import Scene
from rationale.viewer.segment import State
from rationale.wording import plural
from rationale.workspace import current_metrics

FORMATS = {".html": markup.HTML, ".md": markup.MARKDOWN, ".tex": markup.LATEX}


def save(analysis: Analysis, path: Path, restricted_text: bool = False) -> list[str]:
    """Write the report in the format of the path's ending, and return what the user must know."""
    if (suffix := path.suffix.lower()) not in FORMATS:
        raise RationaleError(f"{path.name} must end in one of {', '.join(FORMATS)}.")
    if (licence := needing_consent(analysis)) and not restricted_text:
        message = f"{licence} Include it if only people who accepted its licence will get the file."
        raise RationaleError(message, "restricted_text")
    atomic.write_text(path, content := render(analysis, suffix))
    if suffix == ".tex" and escaping.beyond_pdflatex(content):
        return ["pdflatex prints some characters as codes. lualatex sets them, given their font."]
    return []


def needing_consent(analysis: Analysis) -> str:
    """Return the licence's notice if the report would hold more than an excerpt, or else ""."""
    quoted = [each.examples for each in analysis.findings]
    quoted += [each.examples for run in analysis.runs.values() for each in run.errors]
    words = sum(each.end - each.start + 2 * CONTEXT for own in quoted for each in own)
    return licence_notice(analysis.scored.dataset.about) if words >= EXCERPT_WORDS else ""


def render(analysis: Analysis, suffix: str) -> str:
    writer = _Writer(analysis, FORMATS[suffix])
    return writer.markup.document(writer.title, "\n\n".join(writer.report()))


def for_site(analysis: Analysis) -> str:
    """Return the findings as HTML. A click on one shows its examples, which lead to their texts."""
    writer, parts = _Writer(analysis, markup.HTML, has_links=True), []
    for each in analysis.findings:
        summary = f"{escape(each.sentence)} <small>{escape(each.support)}</small>"
        parts.append(f"<details><summary>{summary}</summary>{writer.examples_of(each)}</details>")
    found = "".join([*parts, writer.legend()]) if parts else writer.paragraph(analysis.why_none)
    return writer.paragraph(writer.scope()) + found


@dataclass(frozen=True)
class _Writer:
    analysis: Analysis
    markup: Markup
    has_links: bool = False  # to the documents of a site

    @property
    def title(self) -> str:
        return f"Error analysis: {self.analysis.scored.dataset.about.title}"

    def report(self) -> Iterator[str]:
        analysis, markup, about = self.analysis, self.markup, self.analysis.scored.dataset.about
        warning = about.content_warning and f"Content warning: {about.content_warning}"
        credit = about.credit and f"Data: {about.credit}."
        yield self.heading(0, self.title)
        facts = filter(None, [licence_notice(about), warning, self.scope(), credit])
        yield from (*map(self.paragraph, facts), self.legend(), self.heading(1, "Findings"))
        for number, finding in enumerate(analysis.findings, start=1):
            yield from (self.paragraph(f"({number}) {finding}"), self.examples_of(finding))
        if not analysis.findings:
            yield self.paragraph(analysis.why_none)
        if analysis.scored.scoring():
            yield self.heading(1, "Marks and errors")
            yield self.paragraph("A wrong word counts once, in the table's first kind that fits.")
            yield markup.table(kinds_table(analysis))
        for id, run in analysis.runs.items():
            if made := [each for each in run.errors if each.words]:
                yield self.heading(1, f"Errors of {analysis.titles[id]}")
            for each in made:
                counts = f"{plural(each.words, 'word')} in {plural(each.spans, 'span')}"
                yield self.heading(2, f"{each.title} ({counts})")
                yield self.examples(analysis.scored, id, each.kind, each.examples)

    def scope(self) -> str:
        """Say which documents were counted, and under which cut-offs."""
        scored, runs = self.analysis.scored, []
        for run in scored.runs:
            rules = {scored.rule_for(run, each.id) for each in scored.words.documents}
            cut_off = scored.rule or (rules.pop() if len(rules) == 1 else "held-out thresholds")
            marking = f", at {cut_off}" if run in scored.scoring() else ""
            runs.append(f"{self.analysis.titles[run.id]} ({run.id}){marking}.")
            runs += current_metrics.notices(run, scored.dataset, scored.split, scored.rule)
        return (
            f"Counted on the {'queries' if scored.segment else 'texts'} of the {scored.split} "
            f"split that every run scored: {len(scored.words.documents):,} of "
            f"{len(scored.dataset.split(scored.split)):,}. Runs: {' '.join(runs)}"
        )

    def legend(self) -> str:
        is_judged = self.analysis.scored.words.evidence.any()
        states: list[State] = ["hit", "false", "miss"] if is_judged else ["marked"]
        keys = ", ".join(self.markup.words([ink.key(state)]) for state in states)
        return self.markup.paragraph.format(f"Examples are bold, with context. Colours: {keys}.")

    def heading(self, level: int, text: str) -> str:
        return self.markup.headings[level].format(self.markup.text(text))

    def paragraph(self, text: str) -> str:
        return self.markup.paragraph.format(self.markup.text(text))

    def examples_of(self, finding: Finding) -> str:
        scored = self.analysis.scored
        runs = scored.runs if finding.split == scored.split else ()  # they scored no other split
        scored = replace(scored, split=finding.split, rule=finding.rule or scored.rule, runs=runs)
        return self.examples(scored, finding.run, "finding", finding.examples)

    def examples(self, scored: Analysed, run: str | None, kind: str, of: Sequence[Passage]) -> str:
        items = "\n".join(self._example(scored, run, each) for each in of)
        return items and self.markup.examples.format(items, kind=kind, run=escape(run or ""))

    def _example(self, scored: Analysed, run_id: str | None, passage: Passage) -> str:
        id, start, end, markup = passage.document, passage.start, passage.end, self.markup
        document = scored.dataset.split(scored.split).find(id)
        runs = [run for run in scored.runs if run.id == run_id]
        found = [scored.prediction(run, id) for run in runs]
        scene = Scene.of_predictions(document, scored.dataset.about, runs, found)
        scene = scene.having(rule=scored.rule_for(runs[0], id) if runs else None)
        segment = scene.segments[scored.segment]
        words = ink.words(segment, ink.columns(scene, segment)[-1])
        before, after = words[max(0, start - CONTEXT) : start], words[end : end + CONTEXT]
        own = markup.bold.format(markup.words(words[start:end]))
        quote = (markup.words(before) + own + markup.words(after)).strip()
        source = markup.text(f"{id}, {scored.split}")
        if self.has_links and scored.split == self.analysis.scored.split:
            place = urlencode({"doc": id, "words": f"{start + 1}-{end}"})
            source = f'<a href="#{escape(place)}">{source}</a>'
        return markup.example.format(quote, source)
