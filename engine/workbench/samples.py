"""From a table to a task's rows: which are usable, which lie in its domain, and how a model sees them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...sites.columns import Column
from ...sites.conditions import Floats
from ...sites.errors import InputError, UsageError, as_typed
from ...sites.tables import Source, Table, read_table
from .recipes import Design
from .task import Form, Task

FEWEST_ROWS, MOST_ROWS = 30, 5000
FLOW = ("velocity", "depth")  # where either is 0 there is nothing to predict

Ranges = Mapping[str, tuple[float, float]]


@dataclass(frozen=True)
class Samples:
    """The rows that a task trains on."""

    records: pd.DataFrame
    left_out: pd.DataFrame  # of the user's table: source_row, column, value, reason
    unreadable: int = 0  # how many of those rows hold a bad value, as against a gap or another kind of case
    ignored: tuple[str, ...] = ()  # its columns that the task has no use for
    unit_system: str = "si"


def read_task_table(task: Task, source: Source, **options: Any) -> Table:
    return read_table(source, (*task.columns, task.target), usual_sheet=task.usual_sheet, **options)


def completed(task: Task, records: pd.DataFrame) -> pd.DataFrame:
    """Every declared column, blank where the table has none, with the gaps that the task can fill filled."""
    records = records.reindex(
        columns=["source_row", *(column.name for column in (*task.columns, task.target))]
    )
    with np.errstate(all="ignore"):
        return records.assign(**task.complete(records))


def _faults(rows: pd.Series, column: str, reason: str) -> pd.DataFrame:
    return pd.DataFrame({"source_row": rows, "column": column, "value": "", "reason": reason})


def _refuse_absent(table: Table, column: Column) -> None:
    if column.name not in table.headers:
        header = column.header(table.unit_system)
        raise InputError(
            f"The table has no {column.name} column ({column.help}). Add one headed {header}, "
            f"or name yours with --column {as_typed(f'Your header={header}')}."
        )


def usable_rows(task: Task, table: Table, needed: tuple[str, ...]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The completed records that have all that is `needed`, and the faults of the others."""
    records = completed(task, table.records)
    records = records[~records["source_row"].isin(table.problems["source_row"])]
    faults = [table.problems]
    for name in needed:
        header = table.headers.get(name, name)
        blank, still = records[name].isna(), (records[name] == 0) & (name in FLOW)
        faults.append(_faults(records["source_row"][blank], header, f"{name} is missing"))
        faults.append(_faults(records["source_row"][still], header, "there is no flow"))
        records = records[~(blank | still)]
    return records, pd.concat(faults).sort_values("source_row", kind="stable", ignore_index=True)


def require_columns(task: Task, table: Table, needed: tuple[str, ...]) -> None:
    """Stop at a needed column that the table neither has nor lets the task work out."""
    records = completed(task, table.records)
    for column in (*task.columns, task.target):
        if column.name in needed and records[column.name].isna().all():
            _refuse_absent(table, column)


def in_stated_domain(task: Task, records: pd.DataFrame) -> np.ndarray:
    return np.broadcast_to(np.asarray(task.applies(records), bool), len(records))


def _training_rows(task: Task, table: Table) -> tuple[pd.DataFrame, pd.DataFrame]:
    records, faults = usable_rows(task, table, (*task.inputs, task.target.name))
    inside = in_stated_domain(task, records)
    outside = _faults(records["source_row"][~inside], "", f"the task is for {task.domain}")
    return records[inside], pd.concat([faults, outside]).sort_values("source_row", kind="stable")


def _unreadable(task: Task, table: Table) -> int:
    """How many measurements were lost to a bad value. A row with no measurement is no loss."""
    records, problems = completed(task, table.records), table.problems
    measured = records["source_row"][records[task.target.name].notna()]
    lost = problems["source_row"].isin(measured) | (problems["column"] == table.headers.get(task.target.name))
    return problems["source_row"][lost].nunique()


def count_reasons(left_out: pd.DataFrame) -> dict[str, int]:
    """Rows left out, by the first reason of each."""
    return left_out.drop_duplicates("source_row")["reason"].value_counts().to_dict()


def gather(task: Task, table: Table | None) -> Samples:
    """The task's own measurements, if it has any, and the rows of `table` that lie in its domain."""
    own = task.bundled() if task.bundled else None
    first = own or table
    if first is None:
        raise UsageError(f"No {task.name} measurements come with scourcast: give a table of your own.")
    needed = (*task.inputs, task.target.name)
    require_columns(task, first, needed)
    records, left_out = _training_rows(task, first)
    if own and table:
        added, left_out = _training_rows(task, table)
        known = pd.MultiIndex.from_frame(added[list(needed)]).isin(
            pd.MultiIndex.from_frame(records[list(needed)])
        )
        records = pd.concat([records, added[~known]])
    elif own:
        left_out = left_out[:0]
    if len(records) < FEWEST_ROWS:
        reasons = "".join(
            f" Left out {count}: {why}." for why, count in list(count_reasons(left_out).items())[:3]
        )
        raise InputError(
            f"The table is too small: training needs at least {FEWEST_ROWS} usable rows, "
            f"and it has {len(records)}.{reasons}"
        )
    if len(records) > MOST_ROWS:
        raise InputError(f"A comparison takes at most {MOST_ROWS:,} rows, and this has {len(records):,}.")
    if records[task.target.name].nunique() == 1:
        raise InputError(f"Every row has the same {task.quantity}, so there is nothing to learn.")
    about = (_unreadable(task, table), table.ignored, table.unit_system) if table else ()
    return Samples(records.reset_index(drop=True), left_out, *about)


def group_values(form: Form, records: pd.DataFrame) -> pd.DataFrame:
    with np.errstate(all="ignore"):
        return pd.DataFrame(dict(form.groups(records)), index=records.index, dtype=float)


def ranges_of(values: pd.DataFrame) -> Ranges:
    """Lowest and highest value of each column that has no gap."""
    whole = values.loc[:, np.isfinite(values).all()]
    return {name: (float(column.min()), float(column.max())) for name, column in whole.items()}


def varying(ranges: Ranges) -> list[str]:
    """The groups that a model can learn from."""
    return [name for name, (low, high) in ranges.items() if high - low > 1e-9 * abs(high)]


def to_features(groups: Floats, ranges: Ranges) -> Floats:
    """The `varying` groups held to their ranges, as logarithms where they are always positive."""
    low, high = np.array([ranges[name] for name in varying(ranges)]).T
    held = np.clip(groups, low, high)
    return np.log(held, out=held, where=low > 0)


def design(task: Task, form: Form, records: pd.DataFrame, ranges: Ranges) -> Design:
    groups = group_values(form, records)[varying(ranges)].to_numpy()
    unit = np.broadcast_to(form.knee * np.asarray(form.scale(records), float), len(records))
    floor = 0.0 if task.target.low >= 0 else -np.inf
    return Design(to_features(groups, ranges), unit.copy(), records[task.target.name].to_numpy(float), floor)
