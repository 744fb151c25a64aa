"""The dataset as a netCDF file."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray as xr

from ...sites.texts import coded

_FEW_TEXTS = 10_000  # so few are quicker as strings, which need no dimension of their own
_LONGEST_PADDED = 256  # bytes: one longer text is not worth padding every row for
# How netCDF-4 keeps its dimensions in HDF5.
_NO_VARIABLE = b"This is a netCDF dimension but not a netCDF variable."
_INTERNAL = {
    *("CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST"),
    *("_NCProperties", "_Netcdf4Coordinates", "_Netcdf4Dimid"),
}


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


def _add(group: Any, name: Any, variable: xr.Variable, scales: dict[Any, Any]) -> None:
    """An encoded variable, as netCDF keeps it: an HDF5 dataset tied to its dimensions' scales.

    Through h5netcdf each takes four times as long, whatever its size, and that is a fifth of a small run.
    """
    values, text = variable.values, variable.dtype.kind in "OU"
    stored = group.create_dataset(
        name,
        data=values.astype(object) if text else values,
        dtype=h5py.string_dtype() if text else values.dtype,
        fillvalue=variable.attrs.get("_FillValue"),
        track_order=True,
    )
    for axis, dimension in zip(stored.dims, variable.dims, strict=True):
        axis.attach_scale(scales[dimension])
    stored.attrs.update(
        {
            key: value if isinstance(value, str) else np.atleast_1d(value)
            for key, value in variable.attrs.items()
        }
    )


def _dump(results: xr.Dataset, file: _PatientFile) -> None:
    variables = {
        name: _as_characters(values) if values.dtype == object and values.size > _FEW_TEXTS else values
        for name, values in results.variables.items()
    }
    # With no lock, xarray does not import dask.distributed to look for one.
    with xr.backends.H5NetCDFStore.open(file, mode="w", lock=False) as store:
        variables, attributes = store.encode(variables, results.attrs)
        store.set_attributes(attributes)
        store.set_dimensions(variables)
        labels = {name: variables.pop(name) for name in results.indexes}
        store.set_variables(labels, frozenset(), xr.backends.common.ArrayWriter())
    if file.failure:
        return
    with h5py.File(file, "r+") as group:
        scales = dict(group)
        for name, variable in variables.items():
            _add(group, name, variable, scales)


def write_netcdf(results: xr.Dataset, path: Path) -> None:
    # On a thread, so that Ctrl-C cannot land inside HDF5 either.
    with _PatientFile(path, "w+") as file, ThreadPoolExecutor(1) as pool:
        error = pool.submit(_dump, results, file).exception()
    if failure := file.failure or error:
        raise failure


def _attributes(stored: h5py.AttributeManager) -> dict[str, Any]:
    """The netCDF C library stores text as bytes, an empty text as no value, and a number as an array of one."""
    found = {}
    for name in (name for name in stored if name not in _INTERNAL):
        value = stored[name]
        value = value[0] if np.shape(value) == (1,) else "" if isinstance(value, h5py.Empty) else value
        found[name] = value.decode("utf-8", "surrogateescape") if isinstance(value, bytes) else value
    return found


def read_netcdf(path: Path) -> xr.Dataset:
    """What `xarray.load_dataset` gives, in a third of the time that h5netcdf takes over so many variables."""
    with h5py.File(path) as group:
        stored, variables = dict(group), {}
        names = {each.id: name for name, each in stored.items()}
        for name, each in stored.items():
            attrs, text = each.attrs, each.dtype == object
            if attrs.get("NAME", b"").startswith(_NO_VARIABLE):
                continue
            scales = [h5py.h5r.dereference(axis[0], group.id) for axis in attrs.get("DIMENSION_LIST", ())]
            variables[name] = xr.Variable(
                [name] * ("CLASS" in attrs)
                + [names[scale] for scale in scales],  # labels are their own scale
                (each.asstr() if text else each)[...],
                _attributes(attrs),
                {"dtype": str if text else each.dtype},
            )
        encoded = xr.Dataset(variables, attrs=_attributes(group.attrs))
    return xr.decode_cf(encoded, decode_timedelta=False).load()
