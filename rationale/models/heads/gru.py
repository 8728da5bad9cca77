"""A bidirectional GRU over padded documents.

Packed sequences give the same states, but on a CPU their backward pass is several times slower.
"""

import torch
from torch import Tensor, nn


class BiGRU(nn.Module):
    def __init__(self, width: int, units: int) -> None:
        super().__init__()
        self.ahead = nn.GRU(width, units, batch_first=True)
        self.back = nn.GRU(width, units, batch_first=True)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        # (documents, words, width) -> (documents, words, 2 · units)
        positions = torch.arange(mask.shape[1], device=mask.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)
        order = (mirrored + mask.shape[1] * torch.arange(len(mask)).to(mirrored)[:, None]).flatten()

        def mirror(values: Tensor) -> Tensor:
            """Reverse each document within its own length, so that padding stays last."""
            return values.flatten(0, 1).index_select(0, order).view(values.shape)

        return torch.cat([self.ahead(vectors)[0], mirror(self.back(mirror(vectors))[0])], dim=2)
