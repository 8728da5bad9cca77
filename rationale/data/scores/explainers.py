"""Turn explainers' objects, and the JSON that people save of them, into records.

Objects are known by their attributes, so none of these packages is imported.
"""

import base64
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from rationale.data.scores.answers import is_a_reply
from rationale.data.scores.names import ROLES, Fields, by_role, is_by_key
from rationale.data.tables.cells import BadRecordError, as_json

_LARGEST_ARRAY = 1 << 30  # bytes
_OF_CAPTUM = ("tokens", "scores", "explained", "prediction", "confidence")


def several(value: Any) -> list[Fields] | None:
    """Return a record for each document of an explanation of many, or None for anything else."""
    if (sequences := _field(value, "sequence_attributions")) is not None:
        return [_inseq(each) for each in sequences]
    data = _field(value, "data") if _is_shap(value) else None
    if data is not None and len(data) and not np.isscalar(data[0]):
        return [_shap(value, number) for number in range(len(data))]
    return [_shap(value, None)] if _is_shap(value) and not isinstance(value, Mapping) else None


def one(value: Any) -> Fields:
    """Return the record for what a system gave for one document."""
    if (rows := several(value)) is not None:
        if len(rows) != 1:
            raise BadRecordError(f"it holds explanations of {len(rows)} documents. Give one.")
        return rows[0]
    if _field(value, "attr_pos_start") is not None:
        return _inseq(value)
    if hasattr(value, "as_list") and hasattr(value, "local_exp"):
        return _lime(value)
    if hasattr(value, "word_attributions"):  # of Captum, or of transformers-interpret
        names = [name for name, role in ROLES.items() if role in _OF_CAPTUM]
        row = by_role({name: getattr(value, name) for name in names[::-1] if hasattr(value, name)})
        return row | {"explained": getattr(value, "selected_index", row.get("explained"))}
    value = as_json(asdict(value) if hasattr(value, "extractions") else value)  # of langextract
    if isinstance(value, dict):
        return {"scores": value} if is_by_key(value, "scores") and not by_role(value) else value
    if not isinstance(value, list):
        return {"answer": value if isinstance(value, str) else None}
    if value and all(isinstance(each, str) for each in value):
        are_answers = any(map(is_a_reply, value))
        return {"answer" if are_answers else "quotes": value}
    return {"scores": value} if value else {"quotes": []}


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


def _shap(explanation: Any, index: int | None) -> Fields:
    def own(name: str) -> Any:
        value = _field(explanation, name)
        return as_json(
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
    return row | {"classes": _field(explanation, "output_names")}


def _lime(explanation: Any) -> Fields:
    labels, names = list(explanation.local_exp), getattr(explanation, "class_names", None)
    row = {"classes": names, "probabilities": getattr(explanation, "predict_proba", None)}
    indexed = getattr(getattr(explanation, "domain_mapper", None), "indexed_string", None)
    by_class = {}
    for label in labels:
        name = label if names is None else names[label]
        if indexed is None:
            by_class[name], row["unordered"] = explanation.as_list(label), True
            continue
        row["tokens"], by_class[name] = indexed.as_list, np.zeros(len(indexed.as_list))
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
        return np.array(as_json(value), np.float64)
    content: str | Sequence[Any] = value["__ndarray__"]
    if not isinstance(content, str):
        return np.array(content, np.float64)
    encoding, _, encoded = content.partition(":")
    data = base64.b64decode(encoded)
    if encoding == "b64.gz":
        data = zlib.decompressobj(wbits=31).decompress(data, _LARGEST_ARRAY)
    flat = np.frombuffer(data, np.dtype(value["dtype"])).astype(np.float64)
    return flat.reshape(value["shape"], order="C" if value.get("Corder", True) else "F")
