import io
import json
import re
import shutil
import subprocess
import unicodedata
from datetime import UTC, datetime
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from rationale.data import words
from rationale.data.dataset import About
from rationale.data.document import Span
from rationale.errors import RationaleError
from rationale.evaluation.rules import Rule
from rationale.viewer import exports
from rationale.viewer.column import Column
from rationale.viewer.exports import ink, layout, report
from rationale.viewer.scene import Scene
from rationale.workspace.notes import Note
from tests.tiny import AWKWARD
from tests.viewer import made

NEEDS_UNICODE = {"emoji", "chinese", "right-to-left"}


def scene_of(text, title="Run"):
    document = words.annotate(
        words.from_text("doc", text), "a", [Span(start=0, end=9, annotator="a")]
    )
    column = Column(
        title=title,
        subtitle="",
        colour="#000000",
        rule=Rule("threshold", 0.5),
        probabilities=(0.25, 0.75),
        classes=("bad", "good"),
        scores=np.float32([0.9, 0.1, 0.6] * len(document))[: len(document)].tolist(),
    )
    return Scene.of_text(document, About(title="Typed"), [[column]])


def with_columns(scene, *columns):
    return scene.with_text(scene.text.having(columns=list(columns)))


def squeezed(text):
    return re.sub("[\\s\u200b\u00ad\ufeff]", "", unicodedata.normalize("NFKC", text))


def compiled(source, folder):
    """The text of the PDF that pdflatex makes."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("This needs pdflatex and pdftotext.")
    (folder / "figure.tex").write_bytes(source)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "figure.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-1500:]
    assert b"Overfull \\vbox" not in done.stdout
    return subprocess.check_output(["pdftotext", "-raw", "figure.pdf", "-"], cwd=folder, text=True)


class Parsed(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append((self.tags[-1] if self.tags else "", data))

    def within(self, *tags):
        return [text for tag, text in self.texts if tag in tags and text.strip()]


@pytest.mark.parametrize("name", AWKWARD)
def test_latex_compiles_to_the_same_text_or_says_that_it_needs_unicode(name, tmp_path):
    scene = with_columns(scene_of(AWKWARD[name]))
    source = exports.render(scene, "tex")
    assert (
        bool(exports.notices(scene, "tex"))
        == (b"Unicode engine" in source)
        == (name in NEEDS_UNICODE)
    )
    if name not in NEEDS_UNICODE:
        found = re.sub(r"Model|Human evidence", "", compiled(source, tmp_path))
        assert squeezed(AWKWARD[name]) in squeezed(found)


@pytest.mark.parametrize("view", ["lanes", "text", "scores", "table"])
def test_each_view_compiles_with_an_awkward_title(view, tmp_path):
    scene = scene_of(AWKWARD["latex"], title="loss_k=10% & more").having(view=view)
    found = compiled(exports.render(scene, "tex"), tmp_path)
    assert "loss_k=10% & more" in found and "good 0.75" in found
    assert ("0.90" in found) == (view == "table")


@pytest.mark.parametrize("name", AWKWARD)
def test_pictures_and_html_hold_the_same_text(name):
    scene = scene_of(AWKWARD[name])
    svg = ElementTree.fromstring(exports.render(scene, "svg"))
    drawn = "".join(each.text for each in svg.iter("{http://www.w3.org/2000/svg}text"))
    assert drawn.count("".join(scene.text.words)) >= 2
    page = Parsed(exports.render(scene, "html").decode())
    assert not {"img", "b", "s"} & set(page.tags)
    assert json.loads(page.within("script")[0])["segments"][0]["words"] == scene.text.words


@pytest.mark.parametrize("name", [name for name in AWKWARD if len(AWKWARD[name]) < 500])
def test_png_and_pdf_draw_every_character_or_say_which_they_cannot(name):
    try:
        png, pdf = (exports.render(scene_of(AWKWARD[name]), format) for format in ("png", "pdf"))
    except RationaleError as error:
        assert name in NEEDS_UNICODE and "No font on this machine" in str(error)
        pytest.skip(str(error))
    colours = {
        bytes(c).hex().upper()
        for _, c in Image.open(io.BytesIO(png)).convert("RGB").getcolors(1 << 24)
    }
    assert {ink.INKS[state].fill for state in ("evidence", "hit", "false")} <= colours
    if shutil.which("pdftotext") and name not in NEEDS_UNICODE:
        found = subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=pdf).decode()
        assert squeezed(AWKWARD[name]) in squeezed(found)


@pytest.mark.parametrize("name", AWKWARD)
def test_reports_hold_the_same_text(workspace, name):
    text = AWKWARD[name]
    workspace.notes.add(
        scene=scene_of(text).model_dump_json(), link={}, remark=text, tag=text, starred=True
    )
    (note,) = workspace.notes.all()
    entries = [(note, Scene.parse(workspace.notes.scene(note.id), "note"))]
    assert entries[0][1] == scene_of(text) and note.remark == text
    assert text in Parsed(report.as_html(entries)).within("p")
    rendered = Parsed(MarkdownIt().enable("table").render(report.as_markdown(entries)))
    assert not {"em", "a", "code", "img", "b", "strong"} & set(rendered.tags)
    assert squeezed("".join(part for _, part in rendered.texts)).count(squeezed(text)) == 3


def test_a_pdf_takes_words_that_begin_without_width():
    assert exports.render(scene_of("a \u0301b \u200d \ufe0f \u202ec \x01"), "pdf").startswith(
        b"%PDF"
    )


def test_an_export_of_a_selection_holds_no_other_word():
    scene = scene_of("alpha beta gamma delta").having(selection=(1, 3))
    for format in ("tex", "svg", "html"):
        content = exports.render(scene, format).decode()
        assert "gamma" in content and "delta" not in content


def test_restricted_text_is_announced_first():
    scene = scene_of("Some text").having(restriction="It may not be passed on.")
    note = Note(id=1, created=datetime.now(UTC), remark="", tag="", starred=False, link={})
    for format in exports.FORMATS:
        assert "may not be passed on" in exports.notices(scene, format)[0]
    assert "may not be passed on" in exports.render(scene, "tex").decode().splitlines()[0]
    assert "may not be passed on" in report.as_markdown([(note, scene)]).splitlines()[0]
    assert "may not be passed on" in Parsed(report.as_html([(note, scene)])).within("p")[0]


def test_latex_compiles_where_lmodern_is_not_installed(tmp_path):
    source = exports.render(scene_of("Plain words here"), "tex").replace(b"lmodern", b"not-here")
    assert "Plain" in compiled(source, tmp_path)


def test_a_markdown_report_leaves_hyphens_and_stops_as_they_are():
    note = Note(id=1, created=datetime.now(UTC), remark="", tag="", starred=False, link={})
    text = "A well-made film. Truly, it is!"
    assert f"> {text}\n" in report.as_markdown([(note, scene_of(text))])


@pytest.mark.parametrize("view", ["scores", "table"])
def test_attention_scores_keep_two_significant_digits(view):
    scene = scene_of("word " * 500)
    scores = [0.000998] * 499 + [0.501998]
    scene = with_columns(scene.having(view=view), scene.columns[0].having(scores=scores))
    column = ink.columns(scene, scene.text)[1]
    assert (column.cells[0], column.cells[-1]) == ("0.0010", "0.50")
    assert ("darkest shade 0.50" in column.subtitle) == (view == "scores")
    assert (b"0.0010" in exports.render(scene, "tex")) == (view == "table")


def test_a_figure_holds_the_query_the_class_the_signs_and_the_remarks(workspace, tmp_path):
    dataset = workspace.dataset("sample-claims")
    run, document = made.signed(workspace, dataset), dataset.split("dev")[0]
    scene = Scene.of(dataset, "dev", document.id, [run], label=2).having(view="scores")
    wanted = run.prediction("dev", document)
    verdict = f"{dataset.classes[wanted.label]} {max(wanted.probabilities):.2f}"
    source, svg = exports.render(scene, "tex"), ElementTree.fromstring(exports.render(scene, "svg"))
    drawn = "".join(each.text for each in svg.iter("{http://www.w3.org/2000/svg}text"))
    for found in map(squeezed, (compiled(source, tmp_path), drawn)):
        assert found.index(squeezed(document.query)) < found.index(squeezed(document.text)[:20])
        assert squeezed(f"{verdict}; scores for {dataset.classes[2]}") in found
        assert squeezed(made.REMARK) in found
    boxes = layout.Page(scene, lambda text, size, bold: 1).boxes
    negative = (wanted.class_scores[2] < 0).sum() + (wanted.query_class_scores[2] < 0).sum()
    assert sum(box.ink.negative for box in boxes) == negative + 2  # and two in the legend
    assert "made up" not in exports.render(scene.having(selection=(0, 2)), "tex").decode()


@pytest.mark.parametrize(
    ("text", "from_the_left"),
    [
        ("IBM היא חברה בעיר New York מאז", "מאז New York בעיר חברה היא IBM"),
        ("We say שלום עולם to them", "We say עולם שלום to them"),
    ],
)
def test_a_picture_keeps_both_directions_of_writing_in_order(text, from_the_left):
    scene = with_columns(scene_of(text))
    boxes = layout.Page(scene, lambda text, size, bold: len(text)).boxes
    own = [box for box in boxes if box.size == layout.SIZE and not box.bold]
    assert [box.text for box in sorted(own, key=lambda box: box.x)] == from_the_left.split()


def with_three_lanes(text):
    scene = scene_of(text)
    first, rules = scene.columns[0], [Rule("threshold", each) for each in (0.0, 0.5, 1.0)]
    return with_columns(scene, *(first.having(rule=each) for each in rules)).having(view="lanes")


def test_a_figure_of_lanes_has_each_word_once_above_its_state_in_each_run(tmp_path):
    scene = with_three_lanes("alpha beta gamma delta " * 30)
    wanted = list(zip(*(scene.text.states(each, None) for each in scene.columns), strict=True))
    assert {"hit", "false", "miss", "plain"} == set(np.ravel(wanted))

    page = layout.Page(scene, lambda text, size, bold: 5 * len(text))
    boxes = [box for box in page.boxes if box.size == layout.SIZE]
    assert [box.text for box in boxes] == scene.text.words and boxes[-1].y > boxes[0].y
    for box, states in zip(boxes, wanted, strict=True):
        under = [bar for bar in page.bars if bar.left <= box.x < bar.right and bar.y > box.y]
        assert tuple(bar.state for bar in sorted(under, key=lambda bar: bar.y)[:3]) == states

    source = exports.render(scene, "tex")
    stacks = re.findall(r"\\rlanes\{.*\}\{\\rl(\w+)\\rl(\w+)\\rl(\w+)\}", source.decode())
    assert stacks == wanted and compiled(source, tmp_path).count("gamma") == 30
    picture = Image.open(io.BytesIO(exports.render(scene, "png"))).convert("RGB")
    colours = {bytes(colour).hex().upper() for _, colour in picture.getcolors(1 << 24)}
    assert {ink.INKS[state].line_colour for state in ("hit", "false", "miss")} <= colours


@pytest.mark.parametrize("name", sorted(set(AWKWARD) - NEEDS_UNICODE))
def test_lanes_hold_awkward_texts_once_and_within_the_page(name):
    scene = with_three_lanes(AWKWARD[name])
    page = layout.Page(scene, lambda text, size, bold: 5 * len(text))
    drawn = "".join(box.text for box in page.boxes if box.size == layout.SIZE)
    assert drawn == "".join(scene.text.words)
    assert all(0 < bar.left <= bar.right < page.width for bar in page.bars)


def test_a_scene_in_format_1_keeps_its_verdict_and_its_columns():
    old = json.loads(scene_of("Some text").model_dump_json(exclude={"view"}))
    old |= old.pop("segments")[0]
    del old["columns"][0]["probabilities"]
    old["columns"][0]["probability"], old["format"] = 0.125, 1
    old["columns"] *= 3
    scene = Scene.parse(json.dumps(old), "note")
    assert (scene.columns[0].verdict, scene.view) == ("bad 0.88", "text")
