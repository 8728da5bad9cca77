"""Keep a document's word vectors in one byte a feature.

Each channel has a step of its own, since a few of an encoder's channels are far larger than the
rest. The steps come from the one document, so no other document has a say in its features.
"""

import torch
from torch import Tensor

from rationale.errors import RationaleError

_LARGEST = 127
_STEPS_IN_AN_OCTAVE = 8  # so that a byte names any step from 2^-16 to 2^16, to within 9%


def to_bytes(vectors: Tensor) -> Tensor:
    """Return (words + 1, hidden) bytes for (words, hidden) floats. The last row names the steps."""
    largest = vectors.abs().amax(dim=0)
    if not largest.isfinite().all():
        raise RationaleError("The encoder gave values that are not finite. Set precision to fp32.")
    exponents = ((largest / _LARGEST).log2() * _STEPS_IN_AN_OCTAVE).ceil()
    exponents = exponents.clamp(-_LARGEST, _LARGEST)
    rows = torch.cat([(vectors / steps(exponents)).round(), exponents[None]])
    return rows.clamp(-_LARGEST, _LARGEST).to(torch.int8)


def from_bytes(rows: Tensor) -> Tensor:
    """Return the (words, hidden) floats that `to_bytes` rounded."""
    return rows[:-1].float().mul_(steps(rows[-1]))


def steps(exponents: Tensor) -> Tensor:
    """Return what one unit of each channel is worth, from the last row of a document's bytes."""
    return (exponents.float() / _STEPS_IN_AN_OCTAVE).exp2()
