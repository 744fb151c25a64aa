"""piers.csv and bridges.csv, made in parts of whole bridges and merged by rank, so that any core can take a part."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xarray as xr

from ...sites.grouping import Groups
from ...sites.texts import joined_bytes
from ..decisions.status import urgency
from .bridges import assessed_bridges, unassessed_bridges
from .ranking import ranks, shown_columns, urgency_keys, urgency_order
from .spreadsheets import as_lines, as_table, csv_header, csv_lines

PIERS, BRIDGES = "piers.csv", "bridges.csv"
_MERGED_ROWS = 32_768


class Lines(NamedTuple):
    columns: list[str]
    lines: pa.LargeBinaryArray


class Part(NamedTuple):
    """Some bridges' rows of both tables, in the order that they will have there."""

    keys: pa.Table  # that rank the piers
    piers: Lines
    bridges: Lines | None = None
    bridge_keys: Groups | None = None  # (2, bridge): its status, and its most urgent row of `piers`


def _lines(table: pa.Table, order: Groups) -> Lines:
    return Lines(table.column_names, csv_lines(table).take(order))


def tabulate(results: xr.Dataset) -> Part:
    """`results` holds the pier variables of whole bridges."""
    keys = urgency_keys(results)
    order = urgency_order(keys)
    part = Part(keys.take(order), _lines(as_table(shown_columns(results)), order))
    if "margin" not in results:
        return part
    table, rank = assessed_bridges(results, ranks(order))
    bridge_keys = np.array([urgency(table["status"]), rank - 1])
    order = np.lexsort(bridge_keys[::-1])
    return part._replace(bridges=_lines(as_table(table), order), bridge_keys=bridge_keys[:, order])


class _Spool:
    """Lines that wait on disk."""

    def __init__(self, file: IO[bytes]) -> None:
        self.columns: list[str] = []
        self._file, self._lengths = file, list[Groups]()

    def add(self, part: Lines) -> None:
        self.columns = part.columns
        self._lengths.append(pc.binary_length(part.lines).to_numpy())
        self._file.write(joined_bytes(part.lines))

    def in_order(self, order: Groups) -> Iterator[pa.LargeBinaryArray]:
        """Each part was in order already, so a stretch of the whole needs one read from each."""
        starts = np.append(0, np.cumsum(np.concatenate(self._lengths)))
        for wanted in np.split(order, range(_MERGED_ROWS, len(order), _MERGED_ROWS)):
            by_place = np.argsort(wanted)
            rows = wanted[by_place]
            offsets = np.append(0, np.cumsum(starts[rows + 1] - starts[rows]))
            text, gaps = np.empty(offsets[-1], np.uint8), np.flatnonzero(np.diff(rows) != 1) + 1
            for first, end in zip([0, *gaps], [*gaps, len(rows)], strict=True):
                self._file.seek(starts[rows[first]])
                self._file.readinto(text[offsets[first] : offsets[end]])  # type: ignore[attr-defined]
            yield as_lines(text, offsets).take(ranks(by_place) - 1)


class Tables:
    """Takes the parts in the dataset's order of piers, and then writes the tables."""

    def __init__(self, folder: Path, piers: IO[bytes], bridges: IO[bytes]) -> None:
        self._folder, self._piers, self._bridges = folder, _Spool(piers), _Spool(bridges)
        self._keys, self._bridge_keys, self._count = list[pa.Table](), list[Groups](), 0

    def add(self, part: Part) -> None:
        self._keys.append(part.keys)
        self._piers.add(part.piers)
        if part.bridges and part.bridge_keys is not None:
            self._bridges.add(part.bridges)
            self._bridge_keys.append(part.bridge_keys + np.array([[0], [self._count]]))
        self._count += len(part.keys)

    @cached_property
    def _order(self) -> Groups:
        return urgency_order(pa.concat_tables(self._keys).combine_chunks())

    def write_piers(self) -> None:
        done, comma = 0, pa.scalar(b",", pa.large_binary())
        with (self._folder / PIERS).open("wb") as file:
            file.write(csv_header(["rank", *self._piers.columns]))
            for lines in self._piers.in_order(self._order):
                rank = pa.array(done + 1 + np.arange(len(lines))).cast(pa.large_string())
                file.write(joined_bytes(pc.binary_join_element_wise(rank.cast(lines.type), lines, comma)))
                done += len(lines)

    def write_bridges(self, results: xr.Dataset) -> None:
        """If there was anything to decide from. `results` supplies the bridges that have no usable row."""
        if not self._bridge_keys:
            return
        status, worst = np.hstack(self._bridge_keys)
        rank = ranks(self._order)[worst]
        if "unassessed" in results.dims:
            others = unassessed_bridges(results).reindex(columns=self._bridges.columns)
            last = urgency(others["status"].to_numpy(object))
            table = pa.Table.from_pandas(others, preserve_index=False)
            self._bridges.add(_lines(table, np.argsort(last, kind="stable")))
            status, rank = (
                np.append(status, np.sort(last)),
                np.append(rank, np.full(len(last), self._count + 1)),
            )
        with (self._folder / BRIDGES).open("wb") as file:
            file.write(csv_header(self._bridges.columns))
            for lines in self._bridges.in_order(np.lexsort((rank, status))):
                file.write(joined_bytes(lines))


@contextmanager
def open_tables(folder: Path) -> Iterator[Tables]:
    with tempfile.TemporaryFile(dir=folder) as piers, tempfile.TemporaryFile(dir=folder) as bridges:
        yield Tables(folder, piers, bridges)
