"""The report of an analysis, and the findings in a site."""

import re
from html import unescape

import numpy as np
import pytest
from markdown_it import MarkdownIt

from rationale.analysis.analysed import Analysed
from rationale.data.dataset import About
from rationale.data.prediction import Prediction
from rationale.errors import RationaleError
from rationale.evaluation.rules import AS_MANY, Rule
from rationale.reports.analysed import analysis
from rationale.viewer import site
from rationale.viewer.exports import findings
from rationale.viewer.exports.ink import INKS
from tests import tiny
from tests.commands import command
from tests.viewer import made
from tests.viewer.test_exports import Parsed, compiled

AWKWARD = r"<script>x</script> *a* [b](c) $d$ \input{e} 50% f_g&amp; 猫🙂"
TEXT = f"one two three four five six seven {AWKWARD} eight nine"


def analysed(workspace, rule=None, evidence=(1, 2), **about):
    """People mark "two three". The run marks "three" and "five", and then the awkward words."""
    documents = [tiny.document(TEXT, n % 2, evidence, f"<i>_{n}") for n in range(40)]
    about = About(title="A & <em>B</em>_", **about)
    dataset = workspace.datasets.add("awkward", about, {"dev": documents})

    def predict(document):
        scores = np.zeros(len(document), np.float32)
        scores[2], scores[4], scores[7:-2] = 1, 0.9, 0.6
        chances = (1.0 - document.label, float(document.label))
        return Prediction(id=document.id, scores=scores, probabilities=chances)

    run = made.stored(workspace, dataset, predict, name="<em>#1</em>")
    return analysis(Analysed(dataset, "dev", rule, (run,)))


def examples(page, kind):
    lists = re.findall(f'<ul class="examples" data-kind="{kind}".*?</ul>', page, re.DOTALL)
    return re.findall("<li.*?</li>", "".join(lists), re.DOTALL)


def shown(page):
    return unescape(re.sub("<[^>]*>", "", page))


def inked(example, state):
    found = re.findall(f'{INKS[state].line_colour}">(.*?)</', example)
    return " ".join(map(unescape, found))


def test_each_kind_has_three_examples_whose_words_are_coloured_by_what_they_are(workspace):
    found = analysed(workspace)
    page = findings.render(found, ".html")
    for each in found.runs[found.scored.runs[0].id].errors:
        assert len(examples(page, each.kind)) == (3 if each.words else 0)
    assert len(examples(page, "finding")) == 3 * len(found.findings) > 0
    for example in examples(page, "rest-of-span"):
        assert (inked(example, "miss"), inked(example, "hit")) == ("two", "three")
        assert inked(example, "false").startswith("five <script>")
        assert shown(re.search("<b>.*?</b>", example)[0]).strip() == "two"
    assert "the rest of a span that was found (40 words in 40 spans)" in page
    assert "of the dev split that every run scored: 40 of 40" in page
    # At equal budgets the run marks "three" and "five", whatever its threshold adds.
    equal = next(n for n, each in enumerate(found.findings) if each.rule == AS_MANY)
    assert inked(examples(page, "finding")[3 * equal], "false") == "five"
    assert "at score ≥ 0.5" in page


@pytest.mark.parametrize("rule", [Rule("threshold", 0.8), AS_MANY])
def test_the_colours_follow_the_cut_off_that_the_report_names(workspace, rule):
    page = findings.render(analysed(workspace, rule), ".html")
    assert f"at {rule}" in page
    assert {inked(each, "false") for each in examples(page, "rest-of-span")} == {"five"}


@pytest.mark.parametrize("suffix", [".html", ".md"])
def test_the_users_text_stays_text(workspace, suffix):
    page = findings.render(analysed(workspace), suffix)
    page = MarkdownIt().enable("table").render(page) if suffix == ".md" else page
    assert not {"script", "em", "a"} & set(Parsed(page).tags)
    for text in (AWKWARD, "A & <em>B</em>_", "<em>#1</em>", "<i>_20"):
        assert text in shown(page)


def test_pdflatex_compiles_it_whatever_the_characters(workspace, tmp_path):
    (notice,) = findings.save(analysed(workspace), tmp_path / "report.tex")
    assert "lualatex" in notice
    text = "".join(compiled((tmp_path / "report.tex").read_bytes(), tmp_path).split())
    for part in (r"\input{e}50%f_g&amp;", "[U+732B][U+1F642]", "A&<em>B</em>_", "Wordsmarked"):
        assert part in text


def test_without_evidence_it_counts_no_errors(workspace):
    page = findings.render(analysed(workspace, evidence=None), ".html")
    assert "marked by the run" in page
    assert "false alarm" not in page.lower()


def test_restricted_text_is_written_only_if_asked_for(workspace, tmp_path):
    found = analysed(workspace, restricted=True, licence="For this course only.")
    file = tmp_path / "report.md"
    with pytest.raises(RationaleError, match="For this course only") as refusal:
        findings.save(found, file)
    assert refusal.value.option == "restricted_text"
    with pytest.raises(RationaleError, match=r"must end in one of \.html, \.md, \.tex"):
        findings.save(found, tmp_path / "report.pdf", restricted_text=True)
    assert not list(tmp_path.glob("report.*"))
    findings.save(found, file, restricted_text=True)
    assert "For this course only." in file.read_text(encoding="utf-8")


def test_a_site_holds_each_finding_with_links_to_its_examples(workspace):
    found = analysed(workspace)
    page = unescape(site.page(found.scored.dataset, "dev", found.scored.runs))
    assert page.count("<details><summary>") == len(found.findings) > 0
    first = found.findings[0].examples[0]
    assert found.findings[0].sentence in page
    assert f"#doc=%3Ci%3E_{first.document[4:]}&words={first.start + 1}-{first.end}" in page


@pytest.mark.parametrize("flags", [[], ["--query"]])
def test_the_command_reports_on_text_or_query_with_several_classes(workspace, tmp_path, flags):
    dataset = workspace.dataset("sample-claims")
    run, file = made.signed(workspace, dataset), tmp_path / "report.html"
    (found,) = command("analyse", run.id, *flags, "--output", file, "--json")["runs"]
    assert any(each["examples"] for each in found["errors"])
    for each in found["errors"]:
        quoted = examples(file.read_text(encoding="utf-8"), each["kind"])
        bold = [shown(re.search("<b>.*?</b>", example)[0]).split() for example in quoted]
        assert bold == [example["text"].split() for example in each["examples"]]


def test_a_shortcut_is_shown_in_the_documents_that_it_was_found_in(workspace):
    def split(name):
        texts = (f"a film {n} " + ("sent from my phone" if n % 2 else "") for n in range(80))
        return [tiny.document(text, n % 2, [1], f"{name}-{n}") for n, text in enumerate(texts)]

    splits = {name: split(name) for name in ("train", "dev")}
    dataset = workspace.datasets.add("signed", About(title="Signed"), splits)

    def predict(document):
        chances, scores = (1.0 - document.label, document.label), np.arange(len(document)) > 2
        return Prediction(id=document.id, scores=np.float32(scores), probabilities=chances)

    found = analysis(Analysed(dataset, "dev", None, (made.stored(workspace, dataset, predict),)))
    first = found.findings[0]
    assert first.phrase == "sent from my phone"
    for example in examples(findings.render(found, ".html"), "finding")[:3]:
        assert re.search(rf"sent from my phone {first.split}-\d+, {first.split}", shown(example))
