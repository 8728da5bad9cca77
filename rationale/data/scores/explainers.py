"""Turn explainers' objects, and the JSON that people save of them, into rows with our field names.

Objects are known by their attributes, so none of these packages is imported.
"""

import base64
import math
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rationale.data.importers.record import BadRecordError
from rationale.data.scores.answers import QUOTE_FIELDS

Fields = dict[str, Any]

# Each of our fields, with the names that tools and people give it. The first that is there wins.
NAMES = {
    "id": (
        "custom_id",  # beside it, the `id` of a batch job's answer is the server's own
        *("id", "annotation_id", "doc_id", "docid", "document_id", "doc", "document"),
        *("example_id", "sample_id", "text_id", "post_id", "review_id", "sentence_id", "uid"),
    ),
    "text": ("text", "content", "sentence", "review", "input"),
    "tokens": (
        "tokens",
        "words",
        "subwords",
        "raw_input_ids",
        "raw_input",
        "token",
        "word",
        "data",
    ),
    "scores": (
        *("scores", "word_scores", "token_scores", "word_attributions", "attributions"),
        *("shap_values", "values", "importances", "weights", "saliency", "relevance", "attention"),
        *("explanation", "attribution", "importance", "weight", "shap_value", "score", "value"),
    ),
    "offsets": ("offsets", "offset_mapping"),
    "classes": ("classes", "output_names", "class_names"),
    "explained": ("explained", "attr_class", "target_class", "class_name"),
    "probability": ("probability", "prob"),
    "probabilities": ("probabilities", "classification_scores", "predict_proba", "probs"),
    "prediction": (
        *("prediction", "classification", "predicted_label", "predicted_class", "pred_class"),
        *("pred_label", "predicted_class_name", "predicted", "pred"),
    ),
    "confidence": ("confidence", "pred_prob"),
    "quotes": QUOTE_FIELDS,
    "answer": ("answer", "answers", "response", "responses", "completion", "output"),
}
_LARGEST_ARRAY = 1 << 30  # bytes


def renamed(row: Mapping[str, Any]) -> Fields:
    """Return the row with its fields under our names as well as their own."""
    row = {"_".join(str(name).lower().split()): value for name, value in row.items()}
    for ours, names in NAMES.items():
        there = [name for name in names if name in row]
        if there:
            row[ours] = next((row[name] for name in there if row[name] is not None), None)
    return row


def several(value: Any) -> list[Fields] | None:
    """Return a row for each document of an explanation of many, or None for anything else."""
    if (sequences := _field(value, "sequence_attributions")) is not None:
        return [_inseq(each) for each in sequences]
    if _is_shap(value):
        rows = (_shap(value, n) for n in range(len(_field(value, "values"))))
        return [one(value)] if _is_one_text(value) else list(rows)
    return None


def one(value: Any) -> Fields:
    """Return the row for what a system gave for one document."""
    if (_is_shap(value) and not _is_one_text(value)) or _field(value, "sequence_attributions"):
        if len(rows := several(value) or []) != 1:
            raise BadRecordError(f"it holds explanations of {len(rows)} documents. Give one.")
        return rows[0]
    if _field(value, "attr_pos_start") is not None:
        return _inseq(value)
    if isinstance(value, Mapping):
        known = renamed(value)
        is_by_class = not known.keys() & {*NAMES, "spans", "class_scores", "label"}
        return {"class_scores": value} if is_by_class and value else known
    if _is_shap(value):
        return _shap(value, None)
    if hasattr(value, "as_list") and hasattr(value, "local_exp"):
        return _lime(value)
    if hasattr(value, "word_attributions"):  # of Captum, or of transformers-interpret
        wanted = ("tokens", "scores", "explained", "prediction", "confidence")
        names = [name for ours in wanted for name in NAMES[ours] if hasattr(value, name)]
        row = renamed({name: listed(getattr(value, name)) for name in names})
        return row | {"explained": getattr(value, "selected_index", row.get("explained"))}
    value = listed(value)
    if value is None or isinstance(value, str) or (isinstance(value, float) and math.isnan(value)):
        return {"answer": value if isinstance(value, str) else None}
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        are_answers = any(each.lstrip().startswith(("{", "```")) for each in value)
        return {"answer" if are_answers else "quotes": value}
    return {"scores": value}


def listed(value: Any) -> Any:
    """Return arrays, tensors, series and tuples as plain lists, and anything else as it is."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return [each if isinstance(each, float | str) else listed(each) for each in value]
    return value


def _field(value: Any, name: str) -> Any:
    """Return an attribute of an object, or of the JSON that was saved of it."""
    if isinstance(value, Mapping):
        inner = value["attributes"] if "__instance_type__" in value else value
        return inner.get(name)
    return getattr(value, name, None)


def _is_shap(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(isinstance(value.get(name), list) for name in ("values", "data"))
    return all(hasattr(value, name) for name in ("values", "data", "base_values"))


def _is_one_text(explanation: Any) -> bool:
    data = _field(explanation, "data")
    return data is None or len(data) == 0 or np.isscalar(data[0])


def _shap(explanation: Any, index: int | None) -> Fields:
    def own(name: str) -> Any:
        value = _field(explanation, name)
        return listed(
            value if index is None or value is None or np.isscalar(value) else value[index]
        )

    row = {"tokens": own("data"), "scores": own("values"), "base_values": own("base_values")}
    if isinstance(explanation, Mapping) and index is not None:
        row["id"] = own("ids") or own("id")
    if row["tokens"] and not isinstance(row["tokens"][0], str):  # counts of words, as from TF-IDF
        vocabulary = _field(explanation, "feature_names") or ()
        present = np.flatnonzero(row["tokens"]).tolist()
        row["tokens"] = [str(vocabulary[n]) for n in present]
        row |= {"scores": [row["scores"][n] for n in present], "unordered": True}
    return row | {"classes": listed(_field(explanation, "output_names"))}


def _lime(explanation: Any) -> Fields:
    labels, names = list(explanation.local_exp), getattr(explanation, "class_names", None)
    row: Fields = {"classes": listed(names) if names is not None else None}
    row["probabilities"] = listed(getattr(explanation, "predict_proba", None))
    indexed = getattr(getattr(explanation, "domain_mapper", None), "indexed_string", None)
    by_class = {}
    for label in labels:
        name = label if names is None else names[label]
        if indexed is None:
            by_class[name], row["unordered"] = listed(explanation.as_list(label)), True
            continue
        row["tokens"], by_class[name] = listed(indexed.as_list), np.zeros(len(indexed.as_list))
        for feature, weight in explanation.local_exp[label]:
            by_class[name][indexed.positions[feature]] = weight
    return row | {"class_scores": by_class}


def _inseq(sequence: Any) -> Fields:
    """Return the scores of the input for the first token that the model generated."""
    target = [_field(each, "token") for each in _field(sequence, "target")]
    start, given = _field(sequence, "attr_pos_start") or 0, _field(sequence, "source_attributions")
    if given is not None:
        tokens = [_field(each, "token") for each in _field(sequence, "source")]
    else:  # a decoder reads its prompt as the start of its own output
        tokens, given = target[:start], _field(sequence, "target_attributions")
    scores = _array(given)[: len(tokens)]  # (tokens, steps), then dimensions or layers and heads
    steps = target[start : start + scores.shape[1]]
    step = next((n for n, token in enumerate(steps) if token.strip("▁ĠĊ \n")), 0)
    scores = scores[:, step]
    if scores.ndim > 1:  # Inseq's own defaults: the norm of a gradient, and the mean of attention
        scores = np.linalg.norm(scores, axis=1) if scores.ndim == 2 else scores.mean(axis=(1, 2))
    return {"tokens": tokens, "scores": scores.tolist()}


def _array(value: Any) -> "np.ndarray[Any, Any]":
    if not isinstance(value, Mapping):
        return np.array(value.tolist() if hasattr(value, "tolist") else value, np.float64)
    content: str | Sequence[Any] = value["__ndarray__"]
    if not isinstance(content, str):
        return np.array(content, np.float64)
    encoding, _, encoded = content.partition(":")
    data = base64.b64decode(encoded)
    if encoding == "b64.gz":
        data = zlib.decompressobj(wbits=31).decompress(data, _LARGEST_ARRAY)
    flat = np.frombuffer(data, np.dtype(value["dtype"])).astype(np.float64)
    return flat.reshape(value["shape"], order="C" if value.get("Corder", True) else "F")
