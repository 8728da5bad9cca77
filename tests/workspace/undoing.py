from uuid import uuid4

from rationale.workspace.corrections import Change


def undo(workspace, dataset, split, id):
    """Press Undo on a document in a newly opened tab."""
    seen = workspace.corrections.read(dataset).version
    change = Change(client=uuid4().hex, number=1, action="undo", seen=seen)
    workspace.corrections.apply(dataset, split, id, change)
