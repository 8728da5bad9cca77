"""The scenes that notes of formats 1 and 2 hold."""

from typing import Any

from rationale.data.task import two_classes

Content = dict[str, Any]


def upgrade(scene: Content) -> Content:
    """Return the scene with segments. Its own fields were the text's, and `query` was a scene."""
    segments = [_segment(scene, name="")]
    if scene.get("query"):
        segments.append(_segment(scene["query"], name=scene["query_name"]))
    return {**scene, "segments": segments}


def _segment(scene: Content, name: str) -> Content:
    return {**scene, "name": name, "columns": [_column({**each}) for each in scene["columns"]]}


def _column(column: Content) -> Content:
    if "probability" in column:  # format 1 had only two classes
        column["probabilities"] = two_classes(column["probability"])
    return {**column, "off_grid_rule": column.get("off_grid_rule") or column["rule"]}
