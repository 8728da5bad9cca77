import math

import pytest
import torch

from rationale.data.task import Task
from rationale.models.heads.evidence_rate import smoothed
from rationale.models.heads.head import Targets
from rationale.models.losses.mean import Mean
from rationale.models.losses.ranked import Ranked
from rationale.models.losses.regularised import Regularised
from rationale.models.losses.topk import TopKBottomK, TopKRest0
from rationale.models.losses.weighted import Weighted
from rationale.models.variants.evidence_rate import EvidenceRate
from rationale.models.variants.soft_attention import LOSSES, SoftAttention

# One positive document of five words, and one position of padding.
SCORES = torch.tensor([[0.2, 0.9, 0.1, 0.6, 0.4, 0.99]])
MASK = torch.tensor([[True] * 5 + [False]])
EXTREMES = 0.1**2 + (0.9 - 1) ** 2


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        (Weighted(), 10 * EXTREMES),
        (Regularised(), 10 * EXTREMES + 0.1 * (0.04 + 0.81 + 0.01 + 0.36 + 0.16) / 5),
        (Mean(), 100 * EXTREMES + (2.2 / 5 - 1) ** 2),
        (TopKRest0(), 10 * ((0.1**2 + 0.4**2) / 2 + (0.2**2 + 0.1**2 + 0.4**2) / 3)),
        (TopKBottomK(), 10 * (0.1**2 + 0.1**2)),
        (TopKBottomK(loss_k=0.4), 10 * ((0.1**2 + 0.4**2) / 2 + (0.1**2 + 0.2**2) / 2)),
        (TopKRest0(topk_weight=0, extremes_weight=2), 2 * EXTREMES),
        # From the highest score down, the targets are 1, 0.8, 0.6, 0.4 and 0.2.
        (Ranked(loss_k=0.5), 10 * (0.1**2 + 0.2**2 + 0.2**2 + 0.2**2 + 0.1**2) / 5),
    ],
)
def test_each_loss_equals_a_calculation_by_hand(loss, expected):
    assert loss(SCORES, MASK, torch.ones(1)).item() == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("loss", LOSSES.values())
def test_a_batch_gives_the_mean_of_its_documents_whatever_the_padding(loss):
    scores = torch.rand(3, 20, generator=torch.Generator().manual_seed(0))
    lengths, labels = [20, 7, 1], torch.tensor([1.0, 0.0, 1.0])
    alone = [
        loss(scores[n : n + 1, :length], torch.ones(1, length, dtype=bool), labels[n : n + 1])
        for n, length in enumerate(lengths)
    ]
    mask = torch.arange(20) < torch.tensor(lengths)[:, None]
    assert loss(scores, mask, labels).item() == pytest.approx(sum(alone).item() / 3, rel=1e-5)


@pytest.mark.parametrize("label", [0, 1])
def test_the_ranked_loss_equals_a_loop_over_the_sorted_scores(label):
    scores = torch.rand(1, 200, generator=torch.Generator().manual_seed(0))
    rising = sorted(scores[0].tolist())
    targets = [label * (place / 200) ** 9 for place in range(1, 201)]
    expected = 10 * sum((s - t) ** 2 for s, t in zip(rising, targets, strict=True)) / 200
    found = Ranked()(scores, torch.ones(1, 200, dtype=bool), torch.tensor([float(label)]))
    assert found.item() == pytest.approx(expected, rel=1e-5)
    assert sum(targets) / 200 == pytest.approx(label * Ranked.loss_k, abs=0.005)


@pytest.mark.parametrize("loss", LOSSES.values())
def test_with_three_classes_each_class_is_a_two_class_problem_for_the_word_loss(loss):
    """Class 2 holds no evidence, so even its own documents are pulled to 0."""
    torch.manual_seed(0)
    task = Task(classes=("a", "b", "c"), evidence_classes=(0, 1))
    head = SoftAttention().build(4, loss, task).eval()
    mask, labels = MASK.repeat(2, 1), torch.tensor([1.0, 2.0])
    output = head(torch.randn(2, 6, 4), mask)
    of_words = [
        loss(output.class_scores[document, row][None], MASK, torch.tensor([float(wanted)]))
        for document, rows in enumerate([(0, 1, 0), (0, 0, 0)])
        for row, wanted in enumerate(rows)
    ]
    chances = output.logits.softmax(dim=1)
    expected = -(chances[0, 1].log() + chances[1, 2].log()) / 2 + sum(of_words) / 6
    found = head.loss(output, mask, Targets(labels=labels, evidence=None))
    assert found.item() == pytest.approx(expected.item(), rel=1e-5)


@pytest.mark.parametrize(("loss", "words"), [(Weighted(), 2), (Mean(), 5), (TopKRest0(), 5)])
def test_how_many_words_a_loss_supervises(loss, words):
    scores = SCORES.clone().requires_grad_()
    loss(scores, MASK, torch.ones(1)).backward()
    assert scores.grad.count_nonzero() == words


@pytest.mark.parametrize("document_loss", ["squared", "cross-entropy"])
def test_soft_attention_follows_equations_3_1_to_3_5(document_loss):
    torch.manual_seed(0)
    options = SoftAttention(beta=3, document_loss=document_loss)
    head, tokens = options.build(4, Weighted(extremes_weight=0), Task()).eval(), torch.randn(5, 4)
    scores = torch.sigmoid(head.score(torch.tanh(head.evidence(tokens))))
    context = (scores**3 / (scores**3).sum() * tokens).sum(dim=0)
    probability = torch.sigmoid(head.label(torch.tanh(head.document(context)))).item()

    output = head(torch.cat([tokens, torch.full((1, 4), 9.0)])[None], MASK)
    assert torch.allclose(output.scores[0, :5], scores[:, 0])
    assert output.logits.sigmoid().item() == pytest.approx(probability)
    expected = (probability - 1) ** 2 if document_loss == "squared" else -math.log(probability)
    loss = head.loss(output, MASK, Targets(labels=torch.ones(1), evidence=None))
    assert loss.item() == pytest.approx(expected, rel=1e-5)


def test_the_evidence_rates_scores_are_the_whole_cause_of_its_prediction():
    torch.manual_seed(0)
    head = EvidenceRate(signed=False).build(4, None, Task())
    output = head(torch.randn(1, 6, 4), MASK)
    assert output.logits.item() == pytest.approx(
        40 * (output.scores[0, :5].mean().item() - 0.15), abs=1e-5
    )


def test_gating_scales_the_scores_by_the_probability_and_leaves_that_alone():
    vectors, outputs = torch.randn(1, 6, 4), []
    for gated in (False, True):
        torch.manual_seed(0)
        outputs.append(EvidenceRate(gated=gated).build(4, None, Task())(vectors, MASK))
    plain, scaled = outputs
    assert scaled.logits == plain.logits
    assert torch.allclose(scaled.scores, plain.scores * plain.logits.sigmoid())


def test_smoothing_is_a_gaussian_mean_over_the_documents_own_words():
    weights = torch.tensor([math.exp(-0.5 * distance**2) for distance in (1, 0, 1, 2, 3)])
    expected = (weights * SCORES[0, :5]).sum() / weights.sum()
    assert smoothed(SCORES[None], MASK, 1)[0, 0, 1].item() == pytest.approx(expected.item())
