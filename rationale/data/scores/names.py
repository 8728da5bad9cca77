"""The usual names of a record's fields, and the paths to the fields inside others."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

Fields = dict[str, Any]

# Each role that a field can have, with the names that tools and people give it, the surest first.
NAMES = {
    "id": "custom_id id annotation_id doc_id docid document_id doc document example_id sample_id "
    "text_id post_id review_id sentence_id uid",
    "text": "text content sentence review input",
    "tokens": "tokens words subwords raw_input_ids raw_input token word data",
    "scores": "scores word_scores token_scores word_attributions attributions shap_values values "
    "importances weights saliency relevance attention explanation attribution importance weight "
    "shap_value score value",
    "quotes": "quotes rationales rationale evidence phrases quote phrase highlights extractions",
    "answer": "answer answers response responses completion output",
    "offsets": "offsets offset_mapping",
    "start": "start start_pos start_char char_start start_offset begin",
    "end": "end end_pos end_char char_end end_offset",
    "position": "position word_index token_index word_id token_position index idx",
    "classes": "classes output_names class_names",
    "explained": "explained attr_class target_class class_name",
    "probability": "probability prob",
    "probabilities": "probabilities classification_scores predict_proba probs",
    "prediction": "prediction classification predicted_label predicted_class pred_class pred_label "
    "predicted_class_name predicted pred",
    "confidence": "confidence pred_prob",
    "label": "label class",
}
OUR_MARKS = ("padded", "unordered", "in_order")  # what our own readers say of a record
_ONE_NAME = "split spans class_scores query_scores query_class_scores unread base_values"
ROLES = {name: role for role, names in NAMES.items() for name in names.split()}
ROLES |= {name: name for name in (*_ONE_NAME.split(), *OUR_MARKS)}
# Within a span or a quote, these roles may hold its score, and these its words.
SPAN_SCORES, QUOTED_TEXT = ("scores", "confidence", "probability"), ("quotes", "text", "tokens")
PEOPLES = re.compile(r"(?<![a-z])(gold|true|truth|human|reference)(?![a-z])", re.IGNORECASE)


@lru_cache(maxsize=4096)
def name_of(path: str) -> str:
    """Return the last key of a path in plain spelling: `meta."Doc ID"` gives doc_id."""
    key = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path.rpartition(".")[2])
    return "_".join(re.findall(r"[^\W_]+", key.lower()))


@lru_cache(maxsize=4096)
def role_of(path: str) -> str | None:
    """Return the role that a field is named for. People's own answers have none."""
    return None if PEOPLES.search(path) else ROLES.get(name_of(path))


def by_role(record: Mapping[Any, Any]) -> Fields:
    """Return the fields of a small record that have usual names, under their roles."""
    return {role: value for key, value in record.items() if (role := role_of(str(key)))}


def first_role(fields: Fields, roles: Sequence[str], default: Any) -> Any:
    """Return the value of the first of these roles that the fields have."""
    return next((fields[role] for role in roles if role in fields), default)


def first_of(value: Any) -> Any:
    """Return a list's first item that is not null, or any other value itself."""
    items = value if isinstance(value, list) else [value]
    return next((each for each in items if each is not None), None)


def is_by_key(value: Mapping[Any, Any], path: str = "") -> bool:
    """Tell whether an object holds scores by word or by class, and not fields of its own."""
    if all(isinstance(each, int | float) for each in value.values()):
        is_named = role_of(path) in ("scores", "probability", "probabilities")
        return is_named or not by_role(value).keys() & {"id", "probability", "prediction"}
    are_scores = (
        isinstance(each, list) and not isinstance(first_of(each), str | dict)
        for each in value.values()
    )
    return all(are_scores) and not by_role(value) and role_of(path) in ("scores", "class_scores")


def flattened(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Yield the JMESPath and the value of each field within a value, or else the value itself."""
    if isinstance(value, dict) and not is_by_key(value, path) and not _is_an_answer(value, path):
        yield from _inside(value, path)
    elif _is_a_table(value) and role_of(path) not in ("offsets", "quotes", "answer"):
        items = [dict(_inside(each, f"{path}[*]")) for each in value]
        for inner in dict.fromkeys(inner for each in items for inner in each):
            yield inner, [each.get(inner) for each in items]
    else:
        yield path, value


def _inside(value: Fields, path: str) -> Iterator[tuple[str, Any]]:
    for key, each in value.items():
        yield from flattened(each, f"{path}.{quoted(key)}")


def _is_an_answer(value: Fields, path: str) -> bool:
    return role_of(path) in ("answer", "quotes") and "quotes" in by_role(value)


def _is_a_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, dict) for x in value)


def quoted(key: object) -> str:
    """Return a key as a JMESPath writes it."""
    is_bare = str(key).isidentifier() and str(key).isascii()
    return str(key) if is_bare else json.dumps(str(key), ensure_ascii=False)
