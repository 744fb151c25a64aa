"""Many small text files with one header, read as one table: the reader's fixed cost for a file is some 20 ms."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..notes import gathering
from ..reading.limits import MB
from . import usgs
from .readings import Readings
from .series import read_series, table_readings, times_of

_FEWEST = 8  # files that are worth joining
_LARGEST = MB
# Comments, a header, an RDB file's row of widths, and then rows. Every line ends, and none is empty.
_PLAIN = re.compile(rb"(?:#.*\n)*+(?P<head>[^\n{<\0]+\n(?:\d+[sdn]\t.*\n)?+)(?P<rows>(?:[^\r\n].*\n)++)")
_SENSOR = re.compile(rb"\b\d+_(?=\d{5})")  # RDB numbers each gauge's columns differently


class _File(NamedTuple):
    place: int
    owner: str
    rows: bytes


def _alike(files: Sequence[tuple[str, Any]]) -> dict[bytes, list[_File]]:
    groups: dict[bytes, list[_File]] = {}
    for index, (owner, source) in enumerate(files):
        if isinstance(source, str | Path) and (path := Path(source)).suffix.lower() in (
            ".csv",
            ".txt",
            ".rdb",
        ):
            try:
                plain = _PLAIN.fullmatch(path.read_bytes()) if path.stat().st_size <= _LARGEST else None
            except OSError:
                continue
            if plain:
                groups.setdefault(_SENSOR.sub(b"", plain["head"]), []).append(
                    _File(index, owner, plain["rows"])
                )
    return groups


def _read(
    head: bytes, files: Sequence[_File], units: str | None, dates: str | None
) -> tuple[Readings, list[int]]:
    with tempfile.TemporaryDirectory() as folder, gathering():
        path = Path(folder, "joined.csv")
        path.write_bytes(b"".join([head, *(file.rows for file in files)]))
        table = read_series(path, units=units)
        times = times_of(table, dates)
    sizes = [file.rows.count(b"\n") for file in files]
    if len(table.records) != sum(sizes):
        return Readings(), []
    of_row, records = np.repeat(np.arange(len(files)), sizes), table.records
    if "site" not in records:
        records["site"] = np.array([file.owner or None for file in files], object)[of_row]
    faulty = times.isna() | records["site"].isna() | records["source_row"].isin(table.problems["source_row"])
    clean = np.bincount(of_row, faulty) == 0
    clean &= ~np.isin(sizes, usgs.PAGES) | ("time_series_id" not in records)
    frame = table_readings(table, times.where(clean[of_row]), dates)
    done = [file.place for file, whole in zip(files, clean, strict=True) if whole]
    return Readings(frames=[frame], unzoned=set() if times.dt.tz else set(frame["gauge"].unique())), done


def read_joined(
    files: Sequence[tuple[str, Any]], units: str | None, dates: str | None
) -> Iterator[tuple[Readings, list[int]]]:
    """Readings, and which of `files` (each an owner and a source) gave them.

    A file with any fault is left to be read alone, where its messages can name its own rows.
    """
    for head, group in _alike(files).items() if len(files) >= _FEWEST else ():
        if len(group) >= _FEWEST:
            try:
                yield _read(head, group, units, dates)
            except InputError:
                continue
