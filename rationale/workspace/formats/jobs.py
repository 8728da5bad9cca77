"""The jobs that formats 1 and 2 queued, as the actions of format 3."""

from typing import Any

_COMMANDS = {"fetch": "data get", "import": "data import"}
_RENAMED = {
    "apply": {"run": "run_id"},
    "ask": {"consented": "yes", "template": "prompt"},
    "explain": {"source": "model"},
    "faithfulness": {"run": "run_id"},
    "fresh": {"extractor": "run_id", "classifier": "recipe", "share": "top_k"},
    "import": {"replacing": "replace"},
}


def upgrade(order: dict[str, Any]) -> dict[str, Any]:
    """Return an order of format 1 or 2 in today's terms."""
    if order["format"] == 1:
        cluster: dict[str, Any] | None = {} if order.get("on_cluster") else None
        order = order | {"cluster": cluster, "title": order["task"]["kind"].capitalize()}
    return order | {"task": _action(order["task"])}


def _action(request: dict[str, Any]) -> dict[str, Any]:
    kind, inner = request["kind"], request.get("choices") or request.get("question") or {}
    names = _RENAMED.get(kind, {})
    task = {names.get(name, name): value for name, value in (request | inner).items()}
    if recipe := task.get("recipe"):
        task |= {"dataset": recipe["dataset"], "variant": recipe["variant"]}
    if "options" in task:
        options = dict(task["options"])
        if first := options.pop("scored_size", 0):  # as many documents, drawn across the classes
            options["sample_size"] = first
        task["options"] = {name: str(value) for name, value in options.items()}
    if kind == "faithfulness":
        task["sample"] = task.get("sample") or task.pop("documents", 0)
    if kind == "explain":
        task["method"] = [task["method"]]
    return task | {"kind": _COMMANDS.get(kind, kind)}
