"""Label Studio's full JSON export. Its `predictions` are no human evidence, and are left out."""

from collections.abc import Mapping
from typing import Any

from rationale.data.importers import cells
from rationale.data.importers.formats.table import one_label
from rationale.data.importers.record import (
    ANNOTATOR,
    BadRecordError,
    Mark,
    Reading,
    Record,
    plain_fields,
    scalar,
)


def recognises(row: Mapping[str, Any]) -> bool:
    return isinstance(row.get("data"), dict)


def record(place: str, task: Mapping[str, Any], reading: Reading) -> Record:
    data = task["data"]
    texts = [name for name, value in data.items() if isinstance(value, str)]
    column = reading.choices.text_column or (
        "text" if "text" in texts else max(texts, key=lambda name: len(data[name]), default="text")
    )
    if column not in texts:
        raise BadRecordError(f"its data has no text {column}. It has {', '.join(data)}.")
    reading.columns, reading.roles = texts, {"text": column}
    others = {name: value for name, value in data.items() if name != column}
    made = Record(
        place=place, id=scalar(task.get("id")), text=data[column], metadata=plain_fields(others)
    )
    for annotation in task.get("annotations") or task.get("completions") or ():
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            reading.counted["Left out {} cancelled annotations."] += 1
            continue
        who = annotation.get("completed_by")
        name = (
            scalar(who.get("email") or who.get("id") if isinstance(who, dict) else who) or ANNOTATOR
        )
        if name in made.evidence:
            reading.counted["Took the later annotation where one annotator made two ({})."] += 1
        marks: list[Mark] = []
        chosen: list[str] = []
        for result in annotation.get("result") or ():
            if result.get("type") == "labels":
                marks += cells.span(result["value"])
            elif result.get("type") == "choices" and "start" not in result["value"]:
                wanted = reading.choices.label_column
                chosen += (
                    result["value"]["choices"] if wanted in (None, result.get("from_name")) else []
                )
        made.evidence[name] = marks
        made.labels += one_label(list(map(str, chosen)), reading)
    return made
