"""Lists of numbers, held and gathered without turning them into Python objects."""

import numpy as np
import pyarrow as pa


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The numbers of several ranges, end to end."""
    return np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())


class Ragged:
    def __init__(self, column: pa.ChunkedArray) -> None:
        lists = column.combine_chunks()
        self.values = lists.values.to_numpy(zero_copy_only=False)
        self.offsets = lists.offsets.to_numpy()
        self.lengths = np.diff(self.offsets)

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def places(self, rows: np.ndarray) -> np.ndarray:
        """Where the items of these rows lie among `values`."""
        return ranges(self.offsets[rows], self.lengths[rows])
