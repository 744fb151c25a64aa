"""Records of measured scour, as the models learn from them and are scored on them."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ....physics.shapes import CIRCULAR
from ....sites.bundled import field_records, lab_records
from ....sites.conditions import Conditions, Floats
from ....sites.errors import InputError
from ....sites.gaps import fill_gaps, prepare
from ....sites.grouping import number_groups
from ....sites.methods import METHODS
from ....sites.rejection import numbers
from ....sites.tables import Table
from ..splits import Rows, Split, make_folds
from .history import Soundings, by_radar, during_flow, soundings
from .methods import PIER_METHODS
from .published import INPUTS, is_wet

MOST_RECORDS = 50_000  # of a user's own; the largest public collection has under 2,000
MOST_A_SITE = 20  # a site with more records counts as this many
_SAME = 0.01  # a record within this share of another's width, velocity, depth and scour is the same record
_NOTES = (
    "scour",
    "d50",
    "d84",
    "sigma_g",
    "return_period",
    "drainage_area",
)  # as given, with NaN for a blank
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Measurements:
    """`notes` has what no model may see: the scour, the site (a bridge or laboratory), and how it was measured."""

    conditions: dict[str, Conditions]  # as `assess` would score them, by method
    notes: pd.DataFrame

    def __len__(self) -> int:
        return len(self.notes)

    @property
    def scour(self) -> Floats:
        return self.notes["scour"].to_numpy(float)

    @property
    def site(self) -> Rows:
        return self.notes["site"].to_numpy()

    @property
    def flume(self) -> Mask:
        return self.notes["flume"].to_numpy(bool)

    @property
    def complete(self) -> Mask:
        """The flume tests that give all seven inputs of the published method."""
        return self.notes["complete"].to_numpy(bool)

    def meant_for(self, method: str) -> Mask:
        """The records of the kind that a method is for."""
        return ~self.flume if PIER_METHODS[method].from_bridges else self.complete

    @property
    def weights(self) -> Floats:
        return np.minimum(1, MOST_A_SITE / np.bincount(self.site)[self.site])

    @property
    def soundings(self) -> Soundings:
        could_see, date, pier = (self.notes[name].to_numpy() for name in ("could_see", "date", "pier"))
        return Soundings(self.scour, could_see, date, number_groups(self.site), number_groups(pier))

    @property
    def marks(self) -> Floats:
        """What a record is known by, whatever its names and units."""
        c = self.conditions["field"]
        return np.column_stack([c.width, c.velocity, c.depth, self.scour])

    def take(self, rows: Rows | Mask) -> "Measurements":
        return Measurements(
            {method: c.take(rows) for method, c in self.conditions.items()}, self.notes.iloc[rows]
        )

    def among(self, marks: Floats) -> Mask:
        """Which records have one of these `marks`."""
        theirs, ours = np.log(marks + 0.01), np.log(self.marks + 0.01)
        return KDTree(theirs).query(ours, p=np.inf)[0] < _SAME

    def digest(self, method: str) -> str:
        """Of the rounded inputs and the scour, so that it is the same on every processor."""
        columns: list[Any] = [*self.conditions[method], self.scour, self.site]
        return hashlib.sha256(np.column_stack(columns).astype("<f4").tobytes()).hexdigest()

    def folds(self, k: int, repeats: int = 1, seed: int = 0) -> list[Split]:
        """Folds that each hold out whole bridges and whole laboratories."""
        kinds = [rows for rows in map(np.flatnonzero, (~self.flume, self.flume)) if len(rows)]
        k = min(k, *(len(np.unique(self.site[rows])) for rows in kinds))
        held = [
            [
                rows[test]
                for _, test in make_folds(rows, k, groups=self.site[rows], repeats=repeats, seed=seed)
            ]
            for rows in kinds
        ]
        tests = [np.concatenate(parts) for parts in zip(*held, strict=True)]
        return [Split(np.setdiff1d(np.arange(len(self)), test), test) for test in tests]


def measurements(table: Table) -> tuple[Measurements, pd.DataFrame]:
    """The table's usable records, and a row for each fault in the others: source_row, column, value, reason.

    A record that names a laboratory (`source`) and no bridge is a flume test.
    """
    if len(table.records) > MOST_RECORDS:
        raise InputError(
            f"The table has {len(table.records):,} rows; the limit for measurements is {MOST_RECORDS:,}."
        )
    if "scour" not in table.records:
        raise InputError("The table has no measured scour. Add a column such as scour_ft or scour_m.")
    prepared = prepare(table)
    records, bridge = prepared.records, prepared.bridge
    names = records.reindex(columns=["bridge_id", "source"])
    flume = (names["bridge_id"].isna() & names["source"].notna()).to_numpy()
    given = [numbers(records, name) for name in INPUTS[1:]]
    history = soundings(records, prepared.conditions, bridge, prepared.pier)
    notes = pd.DataFrame(
        {
            **{name: numbers(records, name) for name in _NOTES},
            "radar": by_radar(records),
            "during_flow": during_flow(records),
            "could_see": history.could_see,
            "date": history.date.astype("datetime64[s]"),
            "pier": prepared.pier,
            "source_row": records["source_row"],
            "site": np.where(flume, len(records) + names["source"].factorize()[0], bridge),
            "flume": flume,
            "complete": flume & np.isfinite(given).all(axis=0),
        }
    )
    found = Measurements({method: fill_gaps(records, bridge, method)[0] for method in METHODS}, notes)
    faults = {
        "scour is missing": np.isnan(found.scour),
        "there is no flow": ~is_wet(prepared.conditions) & ~np.isnan(found.scour),
    }
    left_out = [
        pd.DataFrame({"source_row": notes["source_row"][rows], "column": "", "value": "", "reason": reason})
        for reason, rows in faults.items()
    ]
    rejected = pd.concat([prepared.rejected, *left_out]).sort_values("source_row", kind="stable")
    found = found.take(~np.any(list(faults.values()), axis=0))
    if not len(found):
        first = "".join(f" Row {row.source_row}: {row.reason}." for row in rejected.head(3).itertuples())
        raise InputError(f"No row has a width, a flow and a measured scour.{first}")
    return found, rejected


def joined(first: Measurements, second: Measurements) -> Measurements:
    conditions = {
        method: Conditions(*(np.r_[pair] for pair in zip(c, second.conditions[method], strict=True)))
        for method, c in first.conditions.items()
    }
    later = second.notes.assign(
        **{name: second.notes[name] + first.notes[name].max() + 1 for name in ("site", "pier")}
    )
    return Measurements(conditions, pd.concat([first.notes, later], ignore_index=True))


def bundled_measurements() -> Measurements:
    """The USGS field records, then the flume tests, whose piers are cylinders free of debris."""
    flume = measurements(lab_records())[0]
    known = {"nose": np.full(len(flume), CIRCULAR, np.int8), "debris": np.zeros(len(flume), np.int8)}
    cylinders = {method: c._replace(**known) for method, c in flume.conditions.items()}  # type: ignore[arg-type]
    return joined(measurements(field_records())[0], replace(flume, conditions=cylinders))


def left_out_note(rejected: pd.DataFrame) -> str:
    """How many rows were left out, with the first row of each reason."""
    reasons = rejected.groupby("reason", sort=False)["source_row"].agg(["size", "first"]).head(5)
    found = [f"{reason} ({size}, from row {first})" for reason, size, first in reasons.itertuples()]
    return f"{rejected['source_row'].nunique()} rows were left out: {'; '.join(found)}."
