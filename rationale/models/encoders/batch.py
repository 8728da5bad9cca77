"""Lay windows out in the rows of one tensor, and take each window's values out again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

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
        places = [
            [row * values.shape[1] + start + at for at in (*range(w.keep.stop)[w.keep], *w.query)]
            for row, start, w in self._places()
        ]
        index = torch.tensor(list(chain(*places)), device=self.device)
        return torch.split(values.flatten(0, 1).index_select(0, index), list(map(len, places)))

    def _places(self) -> Iterator[tuple[int, int, Window]]:
        for row, windows in enumerate(self.rows):
            start = 0
            for window in windows:
                yield row, start, window
                start += len(window.ids)
