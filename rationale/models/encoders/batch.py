"""Lay windows out in the rows of one tensor, and take each window's values out again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from rationale.models.encoders.subwords import Window


@dataclass(frozen=True)
class Batch:
    rows: Sequence[Sequence[Window]]  # the windows of a row follow each other, and then padding
    length: int
    device: torch.device
    is_packed: bool = False  # else each row holds one window

    def laid_out(self, values: Callable[[Window], Iterable[int]], padding: int = 0) -> Tensor:
        """Return (rows, length), from each window's values: one a position, or one for all."""
        table = np.full((len(self.rows), self.length), padding, np.int64)
        for row, start, window in self._places():
            table[row, start : start + len(window.ids)] = list(values(window))
        return torch.from_numpy(table).to(self.device)

    def kept(self, values: Tensor) -> Sequence[Tensor]:
        """Return `Window.kept` for each window. values: (rows, length or more, ...).

        With a slice for each, the backward pass would fill a whole batch with zeros for each.
        """
        rows, columns, sizes = self._kept_places
        return values.flatten(0, 1).index_select(0, rows * values.shape[1] + columns).split(sizes)

    @cached_property
    def _kept_places(self) -> tuple[Tensor, Tensor, list[int]]:
        rows, columns, sizes = list[int](), list[int](), list[int]()
        for row, start, window in self._places():
            own = [*range(window.keep.start, window.keep.stop), *window.query]
            rows += [row] * len(own)
            columns += [start + position for position in own]
            sizes.append(len(own))
        both = torch.tensor([rows, columns], device=self.device)
        return both[0], both[1], sizes

    def _places(self) -> Iterator[tuple[int, int, Window]]:
        for row, windows in enumerate(self.rows):
            start = 0
            for window in windows:
                yield row, start, window
                start += len(window.ids)
