from rationale.workspace.edits import Edits as Layer
from rationale.workspace.edits import EvidenceEdit, correction, replayed

__all__ = ["EvidenceEdit", "Layer", "correction", "replayed"]
