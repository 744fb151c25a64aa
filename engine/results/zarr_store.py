"""The dataset as a Zarr store, which can be written a part at a time.

Zarr describes the arrays, and the chunks go straight to their files (Zarr 3, the default chunk key encoding). Assigning
text to a Zarr array holds the GIL for nearly as long as all the rest of a run does.
"""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import xarray as xr
import zarr
from numcodecs import Blosc
from zarr.codecs import BloscCodec

from ...sites.conditions import Texts
from ...sites.texts import coded, joined_bytes

CHUNK = 65_536  # rows
_PACKER = Blosc("lz4")  # scores hardly shrink, so the quickest codec serves


def _as_utf8(texts: Texts) -> bytes:
    """Zarr's `vlen-utf8`: the number of texts, then each one's length and its bytes."""
    codes, distinct = coded(texts)
    items = [len(text).to_bytes(4, "little") + text for text in map(str.encode, distinct)]
    return len(texts).to_bytes(4, "little") + joined_bytes(pa.array(items, pa.large_binary()).take(codes))


class _Column:
    """One variable, which grows along its first dimension."""

    def __init__(self, folder: Path, first: xr.Variable) -> None:
        self._folder, self._dims, self._attributes = folder, first.dims, first.attrs
        self._text = first.dtype.kind in "OTU"
        self._chunk = np.empty(
            (CHUNK, *first.shape[1:]), object if self._text else first.dtype.newbyteorder("<")
        )
        self._rows = 0

    def add(self, values: np.ndarray) -> None:
        while len(values):
            number, start = divmod(self._rows, CHUNK)
            some, values = values[: CHUNK - start], values[CHUNK - start :]
            self._chunk[start : start + len(some)] = some
            self._rows += len(some)
            if start + len(some) == CHUNK:
                self._write(number, self._chunk)

    def _write(self, number: int, chunk: np.ndarray) -> None:
        path = self._folder.joinpath("c", str(number), *"0" * (chunk.ndim - 1))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_PACKER.encode(_as_utf8(chunk) if self._text else chunk))

    def close(self) -> None:
        chunk = self._chunk[: max(min(self._rows, CHUNK), 1)]
        zarr.create_array(
            self._folder,
            shape=(self._rows, *chunk.shape[1:]),
            chunks=chunk.shape,
            dtype=str if self._text else chunk.dtype,
            compressors=BloscCodec(cname=_PACKER.cname, shuffle="shuffle"),
            dimension_names=[str(dim) for dim in self._dims],
            attributes={name: np.asarray(value).tolist() for name, value in self._attributes.items()},
            zarr_format=3,
        )
        number, filled = divmod(self._rows, CHUNK)
        if filled:
            chunk[filled:] = "" if self._text else 0
            self._write(number, chunk)


class ZarrWriter:
    def __init__(self, path: Path) -> None:
        self._path, self._columns = path, dict[Hashable, _Column]()

    def add(self, variables: Mapping[Hashable, xr.Variable]) -> None:
        """Lengthen each of these variables. A dimension's labels are written once."""
        for name, values in variables.items():
            folder = self._path / str(name)
            if name not in self._columns and not folder.exists():
                self._columns[name] = _Column(folder, values)
            elif name in values.dims:
                continue
            self._columns[name].add(values.values)

    def close(self, attributes: dict[Any, Any]) -> None:
        """Finish what was added. The store then opens, and other variables may still be added."""
        while self._columns:
            self._columns.popitem()[1].close()
        stored = {str(name): np.asarray(value).tolist() for name, value in attributes.items()}
        zarr.open_group(self._path, mode="a", zarr_format=3).update_attributes(stored)
