"""A trained task model applied to new rows, with an interval and an in-domain flag."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...sites.conditions import Floats
from ...sites.errors import InputError, UsageError
from ...sites.tables import Source, Table
from ..models.conformal import half_width
from .nested import CONFIDENCE
from .samples import (
    completed,
    design,
    group_values,
    in_stated_domain,
    read_task_table,
    require_columns,
    usable_rows,
    varying,
)
from .stored import TaskModel, load_model
from .task import Task
from .tasks import load_task

BLOCK = 4096  # rows scored at once: a kernel model holds a block x training rows matrix
SLACK = 1e-3  # a training row stays in range when it is rounded or converted to other units


@dataclass(frozen=True)
class TablePrediction:
    task: Task
    table: Table
    rows: (
        pd.DataFrame
    )  # source_row, names, predicted, lower, upper, in_domain, outside, measured, equations; m
    rejected: pd.DataFrame


def _outside(model: TaskModel, task: Task, records: pd.DataFrame) -> NDArray[np.object_]:
    """For each row, what puts it outside the domain: an empty text if nothing does."""
    groups = group_values(task.forms[model.form], records)
    faults = {f"not {task.domain}": ~in_stated_domain(task, records)}
    for values, ranges in ((records, model.inputs), (groups, model.groups)):
        for name, (low, high) in ranges.items():
            inside = values[name].between(low - SLACK * abs(low), high + SLACK * abs(high))
            faults[name] = ~inside.to_numpy()
    masks = np.column_stack(list(faults.values())) @ (1 << np.arange(len(faults)))
    kinds, kind = np.unique(masks, return_inverse=True)
    texts = ["; ".join(name for bit, name in enumerate(faults) if mask >> bit & 1) for mask in kinds]
    return np.array(texts, object)[kind]


def predict_records(model: TaskModel, records: pd.DataFrame, confidence: float = CONFIDENCE) -> pd.DataFrame:
    """`records` are completed, in SI. A row that lacks one of the model's groups gets NaN."""
    if not 0 < confidence < 1:
        raise UsageError("The confidence must lie between 0 and 1, as in 0.95.")
    width = half_width(model.errors, confidence)
    if np.isinf(width):
        most = np.floor(1000 * len(model.errors) / (len(model.errors) + 1)) / 1000
        raise UsageError(
            f"The model's {len(model.errors)} training rows support a confidence of {most} at most."
        )
    task = load_task(model.task)
    seen = design(task, task.forms[model.form], records, model.groups)
    learned = np.full(len(records), np.nan)
    whole = np.flatnonzero(np.isfinite(seen.features).all(axis=1))
    for start in range(0, len(whole), BLOCK):
        rows = whole[start : start + BLOCK]
        learned[rows] = model.estimator.predict(seen.features[rows])
    outside = _outside(model, task, records)
    columns = {
        "predicted": seen.restore(learned),
        "lower": seen.restore(learned - width),
        "upper": seen.restore(learned + width),
        "in_domain": outside == "",
        "outside": outside,
    }
    return pd.DataFrame(columns, index=records.index)


def _optional_needs(model: TaskModel, task: Task) -> tuple[str, ...]:
    """The optional columns that this model learned from: without one, one of its groups is undefined."""
    numeric = [column.name for column in task.columns if column.numeric]
    probes = pd.DataFrame(np.where(np.eye(len(numeric)), np.nan, 1.0), numeric, numeric)
    undefined = group_values(task.forms[model.form], probes)[varying(model.groups)].isna().any(axis=1)
    return tuple(name for name in numeric if undefined[name] and name not in task.inputs)


def predict_table(
    model: TaskModel, source: Source, confidence: float = CONFIDENCE, **options: Any
) -> TablePrediction:
    """`options` go to the table reader."""
    task = load_task(model.task)
    table = read_task_table(task, source, **options)
    needed = (*task.inputs, *_optional_needs(model, task))
    require_columns(task, table, needed)
    records, rejected = usable_rows(task, table, needed)
    if records.empty:
        first = "".join(
            f" Row {row.source_row}, {row.column}: {row.reason}." for row in rejected[:3].itertuples()
        )
        raise InputError(f"No row of the table can be used.{first}")
    with np.errstate(all="ignore"):
        equations = {name: equation(records) for name, equation in task.equations.items()}
    rows = predict_records(model, records, confidence).assign(measured=records[task.target.name], **equations)
    names = [
        each.name
        for each in task.columns
        if not (each.numeric or each.choices) and each.name in table.headers
    ]
    rows = records[["source_row", *names]].join(rows)
    return TablePrediction(
        task, table, rows if task.target.name in table.headers else rows.drop(columns="measured"), rejected
    )


def predict_contraction(
    model: TaskModel | Path | str, **inputs: ArrayLike
) -> tuple[Floats, NDArray[np.bool_]]:
    """Contraction scour in m (NaN where an input is, or nothing flows), and whether each case is in the domain.

    `inputs` are SI arrays: approach_width, contracted_width, velocity, depth and d50, and, if known, sigma_g,
    critical_velocity, specific_gravity and length.
    """
    model = model if isinstance(model, TaskModel) else load_model(model)
    if model.task != "contraction":
        raise InputError(
            f"That model predicts {model.task}. Make one with `scourcast train contraction TABLE`."
        )
    records = completed(load_task(model.task), pd.DataFrame(inputs, dtype=float))
    found = predict_records(model, records)
    flowing = (records["velocity"] > 0) & (records["depth"] > 0)
    return found["predicted"].where(flowing).to_numpy(), found["in_domain"].to_numpy()
