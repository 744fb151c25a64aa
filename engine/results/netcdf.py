"""The dataset as a netCDF file."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ...sites.texts import coded

_FEW_TEXTS = 10_000  # so few are quicker as strings, which need no dimension of their own
_LONGEST_PADDED = 256  # bytes: one longer text is not worth padding every row for


class _PatientFile(io.FileIO):
    """Holds back a failed write, such as on a full disk: HDF5 crashes the process on closing after one."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        left = memoryview(data).cast("B")
        try:
            while left and self.failure is None:
                left = left[super().write(left) :]
        except OSError as error:
            self.failure = error
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        return 0 if self.failure else super().truncate(size)


def _as_characters(texts: xr.Variable) -> xr.Variable:
    """Text as netCDF's rows of characters, which xarray reads back as text. They write ten times as fast as strings."""
    codes, distinct = coded(texts.values)
    encoded = [text.encode() for text in distinct]
    if max(map(len, encoded)) > _LONGEST_PADDED:
        return texts
    return xr.Variable(
        texts.dims, np.array(encoded, bytes)[codes], texts.attrs | {"_Encoding": "utf-8"}, {"dtype": "S1"}
    )


def _dump(results: xr.Dataset, file: io.FileIO) -> None:
    variables = {
        name: _as_characters(values) if values.dtype == object and values.size > _FEW_TEXTS else values
        for name, values in results.variables.items()
    }
    # With no lock, xarray does not import dask.distributed to look for one.
    with xr.backends.H5NetCDFStore.open(file, mode="w", lock=False) as store:
        store.store(variables, results.attrs)


def write_netcdf(results: xr.Dataset, path: Path) -> None:
    # On a thread, so that Ctrl-C cannot land inside HDF5 either.
    with _PatientFile(path, "w+") as file, ThreadPoolExecutor(1) as pool:
        error = pool.submit(_dump, results, file).exception()
    if failure := file.failure or error:
        raise failure
