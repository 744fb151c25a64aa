"""Solving the bridges of a survey, in blocks that dask runs side by side."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ...sites.rivers.details import read_details
from ...sites.rivers.solving import solve_cases
from ...sites.rivers.study import MOST_PICTURED, Findings, Study, assemble
from ...sites.rivers.survey import Survey, SurveySource, Workbook, read_survey
from ...sites.rivers.survey_model import survey_models
from ...sites.tables import Source

Block = tuple[Findings, tuple[pd.DataFrame, ...]]  # what is left out or pictured; the rows, ground and levels

BLOCK = 100  # bridges
_WORTH_PROCESSES = 6  # blocks: each process takes seconds to start


def _solve_block(surveys: Sequence[Survey], system: str, keep: bool) -> Block:
    found = Findings()
    for survey in surveys:
        try:
            models = survey_models(survey, system)
        except ValueError as fault:
            found.left_out[survey.name] = str(fault)
        else:
            found.add(solve_cases(models), keep)
    return Findings(left_out=found.left_out, solved=found.solved), found.tables()


def _on_dask(book: Workbook, workers: int | None, processes: bool, scheduler: Any) -> Sequence[Block]:
    import dask
    from dask.system import CPU_COUNT

    from ..scheduling import cluster

    tasks = [
        dask.delayed(_solve_block, pure=False)(
            dask.delayed(book.surveys[at : at + BLOCK], traverse=False, pure=False),
            book.system,
            at < MOST_PICTURED,
        )
        for at in range(0, max(len(book.surveys), 1), BLOCK)
    ]
    with cluster(scheduler) as client:
        if client is not None:
            return dask.compute(*tasks, scheduler=client)
    local = "processes" if processes and len(tasks) >= _WORTH_PROCESSES else "threads"
    local = "synchronous" if (workers or CPU_COUNT) == 1 else local
    return dask.compute(*tasks, scheduler=local, num_workers=workers, chunksize=1)


def survey_study(
    source: SurveySource,
    *,
    units: str | None = None,
    foundations: Source | None = None,
    defaults: Sequence[pd.DataFrame] = (),
    workers: int | None = None,
    processes: bool = False,
    scheduler: Any = None,
) -> Study:
    """Solve a survey workbook. A bridge with a fault in its rows is left out, and the study says why.

    The workbook overrules the records in `defaults`, and the table of `foundations` overrules both.
    Threads share the Python between the kernels, so a large survey is quicker on `processes`, which a script may
    ask for only under `if __name__ == "__main__"`. `scheduler` is a dask client or its address.
    """
    book = read_survey(source, units)
    details = [
        *defaults,
        *book.details,
        *([] if foundations is None else [read_details(foundations, units=units)]),
    ]
    if len(book.surveys) > BLOCK or scheduler is not None:
        blocks = _on_dask(book, workers, processes, scheduler)
    else:  # starting dask would take longer than the work
        blocks = [_solve_block(book.surveys, book.system, True)]
    found = Findings(left_out=dict(book.faulty))
    for block, _ in blocks:
        found.left_out |= block.left_out
        found.solved += block.solved
    tables = (
        pd.concat(parts, ignore_index=True) for parts in zip(*(tables for _, tables in blocks), strict=True)
    )
    others = [Path(foundations)] if isinstance(foundations, str | PathLike) else []
    return assemble(tables, found, details, book.system, [*book.sources, *others])
