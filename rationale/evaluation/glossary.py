"""The title of each metric, and one sentence that explains it."""

from typing import NamedTuple


class Metric(NamedTuple):
    title: str
    explanation: str


THESIS_METRICS = {
    "map": Metric(
        "MAP",
        "Mean average precision: how near the top the evidence comes when each document's words "
        "are ranked by score, which needs no threshold.",
    ),
    "token_f1": Metric(
        "Token F1",
        "How well the marked words match the evidence: the harmonic mean of precision and recall "
        "over the words of all documents.",
    ),
    "token_precision": Metric("Token precision", "The share of marked words that are evidence."),
    "token_recall": Metric("Token recall", "The share of evidence words that are marked."),
    "token_accuracy": Metric(
        "Token accuracy",
        "The share of words that are rightly marked or left alone, which is high even for a run "
        "that marks nothing.",
    ),
    "document_f1": Metric(
        "Document F1",
        "How well documents are classified: the F1 of the positive class or, with more than two "
        "classes, the mean of each class's F1.",
    ),
    "document_accuracy": Metric(
        "Document accuracy", "The share of documents whose class is predicted rightly."
    ),
}
ERASER_METRICS = {
    "auprc": Metric(
        "AUPRC",
        "The area under each document's precision-recall curve, averaged; equal scores inflate "
        "it, so read MAP beside it.",
    ),
    "token_f1_macro": Metric(
        "Token F1, macro", "Token F1 within each document, averaged, so that each weighs the same."
    ),
    "iou_f1": Metric(
        "IOU F1",
        "F1 over spans, where a marked span is right if it shares at least half of its union "
        "with a span of evidence.",
    ),
    "iou_f1_macro": Metric(
        "IOU F1, macro", "IOU F1 from the precision and recall within each document, averaged."
    ),
}
QUERY_PREFIX = "query_"
QUERY_METRICS = {
    QUERY_PREFIX + name: Metric(
        f"{metric.title} in the query", f"For the words of the query alone. {metric.explanation}"
    )
    for name, metric in (THESIS_METRICS | ERASER_METRICS).items()
    if not name.startswith("document")
}
FAITHFULNESS_METRICS = {
    "comprehensiveness": Metric(
        "Comprehensiveness",
        "How far the predicted class's probability falls when the rationale is removed; higher "
        "means that the model needs those words.",
    ),
    "sufficiency": Metric(
        "Sufficiency",
        "How far the predicted class's probability falls when only the rationale is kept; lower "
        "means that those words are enough.",
    ),
}
LOWER_IS_BETTER = ("sufficiency",)
METRICS = THESIS_METRICS | ERASER_METRICS | QUERY_METRICS | FAITHFULNESS_METRICS
