"""A HEC-RAS 1D steady model as an inventory: a row for each foundation and flow."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from .errors import InputError, UsageError
from .notes import note
from .pier_columns import RAREST
from .rivers.details import keys, read_details
from .rivers.ras_project import current_plan, kind_of, read_project
from .rivers.ras_zip import holds_project, unzipped
from .rivers.solving import solve_cases
from .rivers.study import Findings, Study, assemble
from .tables import Source


def _signature(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path}: {'it is not a file' if path.exists() else 'there is no such file'}.")
    with path.open("rb") as file:
        return file.read(4)


def _from_output(path: Path, solve: bool, found: Findings) -> str:
    """Add what an output file holds, and return its unit system."""
    from .rivers.ras_channel import channel_rows, has_roughness
    from .rivers.ras_hdf import open_plan, read_output

    with open_plan(path) as plan:
        if not has_roughness(plan):
            if solve:
                raise InputError("its geometry holds no roughness, so it cannot be solved.")
            found.rows, found.left_out = channel_rows(plan)
            return plan.system
        model = read_output(plan, solve)
    found.add(solve_cases([model]))
    return model.system


def _date_floods(rows: pd.DataFrame, return_periods: Mapping[str, float]) -> None:
    profiles = rows["flow_name"].where(rows["rating_only"] == "no")
    for name, years in return_periods.items():
        if not (chosen := keys(profiles) == keys(pd.Series([name]))[0]).any():
            raise UsageError(
                f"No profile is named {name!r}. The profiles: {', '.join(profiles.dropna().unique())}."
            )
        if not 1 <= years <= RAREST:
            raise UsageError(f"The return period of {name!r} must be 1 to {RAREST:,} years.")
        rows.loc[chosen, "return_period"] = years


def ras_study(
    path: str | PathLike[str],
    *,
    solve: bool = False,
    flows: str | PathLike[str] | None = None,
    plan: str | None = None,
    return_periods: Mapping[str, float] | None = None,
    units: str | None = None,
    foundations: Source | None = None,
    defaults: Sequence[pd.DataFrame] = (),
) -> Study:
    """Import a text plan, a geometry, a project, a zip of one, or a plan's output (`.p01.hdf`).

    An output keeps HEC-RAS's own levels unless `solve`. `flows` is a flow file to use in place of the plan's, and
    `plan` picks one from a zip. `return_periods` gives the years of profiles, by name. `foundations`
    is the owner's table, which overrules the records in `defaults`.
    """
    path, found = Path(path), Findings()
    details = [*defaults, *([] if foundations is None else [read_details(foundations, units=units)])]
    others = [Path(each) for each in (flows, foundations) if isinstance(each, str | PathLike)]
    signature = _signature(path)
    is_output = signature == b"\x89HDF" or path.suffix.lower() == ".hdf"
    if not (is_output or kind_of(path) or path.suffix.lower() == ".zip" or holds_project(path)):
        raise InputError(
            f"{path} is not a HEC-RAS plan (.p01), its output (.p01.hdf) or a zipped project. "
            "For a survey workbook, use `scourcast hydraulics`."
        )
    if not (is_output or kind_of(path)):
        with unzipped(path, plan) as chosen:
            study = ras_study(
                chosen, solve=solve, flows=flows, return_periods=return_periods, units=units, defaults=details
            )
        notes = [f"The zip's {chosen.name} was read.", *study.notes]
        return replace(study, sources=[path, *others], notes=notes)
    if plan:
        raise UsageError("--plan picks a plan from a zip. Otherwise give the plan's own file.")
    if is_output:
        if flows:
            raise UsageError("--flows goes with a text plan or geometry, named like Project.p01.")
        system, sources = _from_output(path, solve, found), [path]
    else:
        chosen = current_plan(path) if kind_of(path) == "prj" else path
        model, sources = read_project(chosen, Path(flows) if flows else None, units)
        found.add(solve_cases([model]))
        system = model.system
    rows, *tables = found.tables()
    if return_periods and len(rows):
        _date_floods(rows, return_periods)
    return assemble([rows, *tables], found, details, system, [*sources, *others])


def import_ras(path: str | PathLike[str], **options: object) -> pd.DataFrame:
    """The inventory of `ras_study`, in the model's own units and ready for `read_inventory`."""
    study = ras_study(path, **options)  # type: ignore[arg-type]
    for remark in study.remarks():
        note(remark)
    return study.inventory
