import math

import numpy as np
import pytest
import torch
from torch import nn

from rationale.errors import RationaleError
from rationale.models.heads.gru import BiGRU
from rationale.models.heads.head import Attended
from rationale.models.losses.weighted import Weighted
from rationale.models.variants.sana import Attention
from rationale.models.variants.soft_attention import SoftAttention
from rationale.operations.text_scoring import Scorer
from rationale.progress import silent
from rationale.sana import counterfactuals, targets, word_lists
from rationale.training.observer import Observer
from rationale.training.weights import read_weights
from tests import tiny

SMALL = {"units": 8, "vector_size": 16, "dropout": 0, "learning_rate": 0.02}


def slow_shifts(logits, states, classify):
    """One document, a word at a time: zero its attention, renormalise, and classify again."""
    whole = classify(logits.softmax(0) @ states).sigmoid()
    others = ~torch.eye(len(logits), dtype=torch.bool)
    return torch.stack(
        [classify(logits[k].softmax(0) @ states[k]).sigmoid() - whole for k in others]
    )


@pytest.mark.parametrize("spread", [1, 10, 1000])  # at 1000, one word holds all the attention
def test_all_counterfactuals_at_once_equal_the_slow_loop(spread):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(4, 5), nn.Tanh(), nn.Linear(5, 1))
    lengths, logits, states = [7, 3, 1], spread * torch.randn(3, 7), 3 * torch.randn(3, 7, 4)
    mask = torch.arange(7) < torch.tensor(lengths)[:, None]

    def classify(context):
        return network(context).squeeze(-1)

    attended = Attended(logits.masked_fill(~mask, -torch.inf).log_softmax(1), states)
    found = counterfactuals.shifts(attended, classify, mask)
    for row, length in enumerate(lengths):
        expected = slow_shifts(logits[row, :length], states[row, :length], classify)
        assert found[row].tolist() == pytest.approx(
            [*expected.tolist(), *[0] * (7 - length)], abs=1e-6
        )


@pytest.mark.parametrize("spread", [1, 1000])
@pytest.mark.parametrize("architecture", [Attention(), SoftAttention()])
def test_with_three_classes_an_effect_is_the_total_variation_distance(architecture, spread):
    torch.manual_seed(0)
    head = architecture.build(4, Weighted(), tiny.THREE_CLASSES).eval()
    logits = spread * torch.randn((3, 6) if isinstance(architecture, SoftAttention) else (6,))
    states = 3 * torch.randn(6, 4)

    def chances(kept):
        return head.classify(logits[..., kept].softmax(-1) @ states[kept]).softmax(0)

    whole = chances(torch.ones(6, dtype=torch.bool))
    changes = torch.stack([chances(kept) - whole for kept in ~torch.eye(6, dtype=torch.bool)])
    expected = changes.abs().sum(1) / 2 * changes[:, whole.argmax()].sign()
    attended = Attended(logits.log_softmax(-1)[None], states[None])
    found = counterfactuals.shifts(attended, head.classify, torch.ones(1, 6, dtype=torch.bool))
    assert expected.abs().max() > 0.01
    assert found[0].tolist() == pytest.approx(expected.tolist(), abs=1e-6)


def test_the_attention_loss_is_a_cross_entropy_that_spares_documents_without_a_target():
    attention = torch.tensor([[0.5, 0.25, 0.25], [0.1, 0.9, 0]])
    target = torch.tensor([[0.8, 0.2, 0], [0, 0, 0]])
    loss = counterfactuals.attention_loss(Attended(attention.log(), torch.zeros(2, 3, 1)), target)
    assert loss.item() == pytest.approx(-(0.8 * math.log(0.5) + 0.2 * math.log(0.25)) / 2)


def test_the_loss_and_its_gradient_stay_finite_when_one_word_holds_all_attention():
    logits = torch.tensor([[5000.0, 0, 0]], requires_grad=True)
    loss = counterfactuals.attention_loss(
        Attended(logits.log_softmax(1), torch.zeros(1, 3, 1)), torch.tensor([[0, 1.0, 0]])
    )
    loss.backward()
    assert loss.item() == 5000 and logits.grad.tolist() == [[1, -1, 0]]


def test_a_target_is_a_softmax_of_its_marks_and_halves_in_each_round_that_decays_it():
    first = targets.from_marks(np.array([True, True, False]), 3)
    assert first == pytest.approx(torch.tensor([3.0, 3, 0]).softmax(0).numpy())
    decays, e = np.array([0b101, 0, 0], np.float32), math.exp(-3)
    assert targets.after(first, decays, 0.5, 2) == pytest.approx(np.array([0.5, 1, e]) / (1.5 + e))
    assert targets.after(first, decays, 0.5) == pytest.approx(np.array([0.25, 1, e]) / (1.25 + e))
    assert targets.marked(first).tolist() == [True, True, False]


def test_the_bigru_equals_pytorchs_on_a_document_without_its_padding():
    torch.manual_seed(0)
    ours, theirs, vectors = BiGRU(3, 4), nn.GRU(3, 4, bidirectional=True), torch.randn(2, 5, 3)
    back = {f"{name}_reverse": each for name, each in ours.back.state_dict().items()}
    theirs.load_state_dict(ours.ahead.state_dict() | back)
    states = ours(vectors, torch.arange(5) < torch.tensor([[5], [2]]))
    assert torch.allclose(states[1, :2], theirs(vectors[1, :2])[0], atol=1e-6)


def test_sana_lowers_the_idle_words_target_and_leaves_the_deciding_words(workspace, encoders):
    """Both are on the list. "superb" or "awful" decides the label, and "night" is everywhere."""
    draw, filler = np.random.default_rng(0), ["the", "film", "was", "and", "a", "story"]

    def one(n):
        text = [*draw.choice(filler, 6), ["awful", "superb"][n % 2], "night"]
        return tiny.document(" ".join(draw.permutation(text)), n % 2, id=str(n))

    tiny.add_planted(
        workspace,
        "idle",
        {name: list(map(one, range(size))) for name, size in (("train", 200), ("dev", 20))},
    )
    (listed := workspace.home / "list.txt").write_text("superb\nawful\nnight\n")
    run = tiny.train(
        workspace,
        "bigru-task-sana",
        encoders["roberta"],
        dataset="idle",
        word_list=listed,
        epochs=6,
        attention_weight=1,
        epsilon=0.5,
        epsilon_as_quantile=True,
        **SMALL,
    )
    assert run.metrics("dev")["document_accuracy"] == 1
    shares = []
    for document, prediction in zip(*run.aligned(workspace.dataset("idle"), "dev"), strict=True):
        first, decays = prediction.arrays["target"], prediction.arrays["decays"]
        change = targets.after(first, decays, 0.5) / first
        shares.append(
            [
                change[document.words.index(word)]
                for word in ("night", ["awful", "superb"][document.label])
            ]
        )
    idle, deciding = np.median(shares, axis=0)
    assert idle < 0.25 and deciding > 1


@pytest.mark.parametrize("variant", ["bigru-task-sana", "bigru-distil-sana", "soft-task-sana"])
def test_awkward_documents_give_finite_losses_and_scores(workspace, encoders, variant):
    texts = ["the film was long", "superb", "the", "superb night"]
    documents = [tiny.document(text, n % 2, id=str(n)) for n, text in enumerate(texts)]
    tiny.add_planted(workspace, "awkward", {"train": documents, "dev": documents})
    run = tiny.train(workspace, variant, encoders["roberta"], dataset="awkward", epochs=3)
    assert all(math.isfinite(each.train_loss + each.dev_loss) for each in run.record.history)
    for prediction in run.predictions("dev").values():
        assert {"attention", "target", "shift", "decays"} <= prediction.arrays.keys()
        assert np.isfinite([prediction.scores, *prediction.arrays.values()]).all()


def test_a_resumed_sana_training_keeps_its_decays(workspace, encoders):
    def stop(history, system):
        if len(history) == 3:
            raise KeyboardInterrupt

    choices = {"variant": "bigru-task-sana", "encoder": encoders["roberta"], "epochs": 5}
    whole = tiny.train(workspace, **choices)
    with pytest.raises(KeyboardInterrupt):
        tiny.train(workspace, observer=Observer(epoch=stop), **choices)
    resumed = tiny.train(workspace, **choices)
    plain = tiny.train(workspace, **choices | {"variant": "bigru-task"})
    first, second, third = (
        read_weights(workspace.runs.weights(run)) for run in (whole, resumed, plain)
    )
    assert all(first[name].equal(second[name]) for name in first)
    assert not first["head.label.weight"].equal(third["head.label.weight"])


def test_words_past_the_cut_are_unread_and_change_nothing(workspace, encoders):
    run = tiny.train(workspace, "bigru", encoders["roberta"], max_words=3)
    short, long = (
        Scorer(workspace).score([run], tiny.document(text))[0]
        for text in ("the film was", "the film was superb")
    )
    assert long.unread.tolist() == [0, 0, 0, 1] and long.probability == short.probability


def test_students_share_one_teacher_whose_attention_is_their_target(workspace, encoders):
    students = [tiny.train(workspace, "bigru-distil", encoders["bert"], seed=n) for n in (1, 2)]
    (teacher,) = (run for run in workspace.runs.of("planted") if run.record.variant == "bert")
    attention = teacher.predictions("dev")["dev-3"].arrays["attention"]
    for student in students:
        assert student.predictions("dev")["dev-3"].arrays["target"] == pytest.approx(
            attention, abs=1e-5
        )


@pytest.mark.parametrize(("frozen", "mode"), [(False, "finetune"), (True, "frozen")])
def test_a_fine_tuned_student_can_keep_its_teacher_frozen(workspace, encoders, frozen, mode):
    choices = {"mode": "finetune", "frozen_teacher": frozen, "train_size": 8, "epochs": 1}
    tiny.train(workspace, "bigru-distil", encoders["bert"], **choices)
    modes = {run.record.variant: run.record.mode for run in workspace.runs.of("planted")}
    assert modes == {"bigru-distil": "finetune", "bert": mode}


def test_a_file_of_word_vectors_stands_in_for_the_encoder(workspace, tmp_path):
    lines = [
        f"{word} {n % 3} {n % 2} {int(word == 'superb') * 9}"
        for n, word in enumerate([*tiny.FILLER, "superb"])
    ]
    (path := tmp_path / "vectors.vec").write_text("\n".join(["12 3", *lines]))
    assert tiny.train(workspace, "bigru", str(path), epochs=8, **SMALL).metrics("test")["map"] > 0.5
    path.write_text("the 1 2\nfilm 1 x\n")
    with pytest.raises(
        RationaleError, match=r"vectors\.vec, line 2: not a word and then 2 numbers"
    ):
        tiny.train(workspace, "bigru", str(path))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "list.txt could not be read"),
        (b"good\n\nvery good\n", "list.txt, line 3: it holds more than one word"),
        (b"; nothing\n", "list.txt, line 1: the list has no words"),
        (b"good\nba\x00d\n", "list.txt holds binary data"),
    ],
)
def test_a_bad_word_list_is_named_before_any_training(workspace, tmp_path, content, message):
    if content is not None:
        (tmp_path / "list.txt").write_bytes(content)
    with pytest.raises(RationaleError, match=message):
        tiny.train(workspace, "bigru-task", "no/encoder-is-needed", word_list=tmp_path / "list.txt")


def test_sentiwordnet_weighs_senses_by_rank(tmp_path, monkeypatch):
    monkeypatch.setenv("RATIONALE_CORPORA", str(tmp_path))
    path = tmp_path / "SentiWordNet_3.0.0.txt"
    path.write_text(
        "# heading\na\t1\t0.25\t0.25\tcharm#1 plain#2\tgloss\n"
        "n\t2\t0\t0\tcharm#2 plain#1\tgloss\n\t\t\t\t#\t\n"
    )
    marks = word_lists.sentiwordnet(0.3, tmp_path, silent)(
        tiny.document("Charm plain charmed film")
    )
    assert marks.tolist() == [True, False, True, False]  # charm has 1/3, and plain 1/6
    path.write_text("# heading\na\t1\thigh\t0\tcharm#1\tgloss\n")
    with pytest.raises(RationaleError, match=r"3\.0\.0\.txt, line 2"):
        word_lists.sentiwordnet(0.3, tmp_path, silent)


def test_entities_are_the_words_that_a_tagger_tags(workspace, encoders, tmp_path):
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    torch.manual_seed(0)
    labels = {"id2label": {0: "B-PER", 1: "O"}, "label2id": {"B-PER": 0, "O": 1}}
    model = AutoModelForTokenClassification.from_pretrained(encoders["bert"], **labels).eval()
    tokenizer, document = (
        AutoTokenizer.from_pretrained(encoders["bert"]),
        workspace.dataset("planted").split("dev")[0].first(20),
    )
    inputs = tokenizer(document.words, is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        model.classifier.bias[0] -= (
            model(**inputs).logits[0].diff().neg().median()
        )  # tags about half
        tags = model(**inputs).logits[0].argmax(1).tolist()
    model.save_pretrained(tmp_path), tokenizer.save_pretrained(tmp_path)
    tagged = {word for word, tag in zip(inputs.word_ids(), tags, strict=True) if tag == 0} - {None}
    run = tiny.train(
        workspace,
        "bigru-task",
        encoders["bert"],
        word_list="entities",
        entity_model=tmp_path,
        max_words=20,
    )
    target = run.predictions("dev")[document.id].arrays["target"]
    assert 0 < len(tagged) < len(document) and set(targets.marked(target).nonzero()[0]) == tagged
