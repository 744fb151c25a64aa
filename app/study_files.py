"""The files of a hydraulic study: the inventory, the ground lines, the levels and a page of pictures."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from ..engine.hydraulics.pictures import profile_picture, section_picture
from ..engine.results.files import output_file
from ..engine.results.spreadsheets import write_csv
from ..sites.display import Display
from ..sites.errors import UsageError
from ..sites.rivers.solving import Solved
from ..sites.rivers.study import Study
from .inventory_file import write_inventory
from .pages import render

_SHEET_ROWS = 2**20 - 1


def _river(cases: Sequence[Solved], flows: pd.DataFrame, shown: Display) -> dict[str, Any]:
    """A river with one bridge shows its profile beside that bridge."""
    reaches = dict.fromkeys(section.reach for section in cases[0].model.river.sections[::-1])
    profiles = [(reach, profile_picture(cases, reach, shown)) for reach in reaches]
    alone = len(profiles) == len(cases[0].crossings) == 1
    bridges = [
        {
            "name": crossing.bridge.name,
            "method": cases[0].model.method[0].upper() + cases[0].model.method[1:],
            "pictures": [
                ("Upstream face", section_picture(cases, crossing, shown)),
                *([("Profile", profiles[0][1])] if alone else []),
            ],
            "flows": flows.loc[[crossing.bridge.name]].itertuples(index=False),
        }
        for crossing in cases[0].crossings
    ]
    return {"profiles": [] if alone else profiles, "bridges": bridges}


def pictures_page(study: Study) -> str:
    """Each profile and bridge section, as one self-contained page."""
    flows, remarks = study.flows(), study.remarks()
    display = Display(study.system)
    rivers = [_river(cases, flows, display) for cases in study.solved]
    if (shown := sum(len(river["bridges"]) for river in rivers)) < flows.index.nunique():
        remarks.append(f"Only the first {shown} bridges are pictured.")
    names = {"Discharge": "discharge", "Water surface": "length", "Fastest at a support": "velocity"}
    return render(
        "hydraulics.html",
        title=study.sources[0].name if study.sources else "survey",
        remarks=remarks,
        rivers=rivers,
        headings=[f"{name} ({display.label(dimension)})" for name, dimension in names.items()],
    )


def write_study(
    study: Study, inventory: Path, levels: Path | None = None, pictures: bool = True
) -> dict[str, Path]:
    """Write NAME.csv (or .xlsx), NAME-sections.csv and NAME-hydraulics.html: all of them, or none."""
    files = {"inventory": inventory}
    if len(study.ground):
        files["sections"] = inventory.with_name(f"{inventory.stem}-sections.csv")
    if pictures and study.solved:
        files["pictures"] = inventory.with_name(f"{inventory.stem}-hydraulics.html")
    if levels:
        if study.levels.empty:
            raise UsageError(
                f"{study.sources[0]} holds no roughness, so it has no profiles to write to {levels}."
            )
        if levels.suffix.lower() != ".csv" or levels.resolve() in {path.resolve() for path in files.values()}:
            raise UsageError(f"{levels}: the levels need a .csv file of their own.")
        files["levels"] = levels
    if inventory.suffix.lower() == ".xlsx" and len(study.inventory) > _SHEET_ROWS:
        raise UsageError(
            f"{inventory}: a sheet cannot hold {len(study.inventory):,} rows. Write a .csv file."
        )
    with ExitStack() as stack:
        drafts = {
            name: stack.enter_context(output_file(path, study.sources))
            for name, path in files.items()
            if path != inventory
        }
        for name, table in (("sections", study.ground), ("levels", study.levels)):
            if name in drafts:
                write_csv(table, drafts[name])
        if "pictures" in drafts:
            drafts["pictures"].write_text(pictures_page(study), encoding="utf-8")
        write_inventory(study.inventory, inventory, study.sources)
    return files
