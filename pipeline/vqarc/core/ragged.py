"""A column of lists of numbers, read without turning it into Python objects."""

import numpy as np
import pyarrow as pa


class Ragged:
    def __init__(self, column: pa.ChunkedArray) -> None:
        lists = column.combine_chunks()
        self._values, self._offsets = lists.values.to_numpy(), lists.offsets.to_numpy()
        self.lengths = np.diff(self._offsets)

    def __getitem__(self, row: int) -> np.ndarray:
        return self._values[self._offsets[row] : self._offsets[row + 1]]
