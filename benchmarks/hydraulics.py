"""The hydraulic solver: against stream1d on the same sections, and on surveys of many bridges."""

import runpy
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Bench, Job, duration, markdown, on, ratio, seconds

from scourcast.engine.hydraulics.studies import read_study
from scourcast.physics.hydraulics.geometry import River, Section
from scourcast.physics.hydraulics.profile import LEVEL, lay_out
from scourcast.sites.ras import import_ras
from scourcast.sites.rivers.survey_columns import survey_template

FLOWS = np.linspace(40, 400, 50)  # m3/s
SPACING, SLOPE = 150.0, 0.0008


def reach(count: int, points: int) -> list[Section]:
    """Rough compound sections, from downstream."""
    rng, x = np.random.default_rng(1), np.linspace(0, 400, points)
    sections = []
    for at in range(count):
        z = np.interp(x, [0, 30, 170, 180, 220, 230, 370, 400], [12, 4, 3, 0, 0, 3, 4, 12])
        ground = np.column_stack([x, z + rng.normal(0, 0.1, points) + SLOPE * SPACING * at])
        banks = x[np.searchsorted(x, [165, 230])]
        roughness = np.array([[0, 0.08], [banks[0], 0.035], [banks[1], 0.08]])
        sections.append(Section(str(at), ground, roughness, tuple(banks), (SPACING,) * 3))
    return sections


def _tailwater(flow: Any) -> Any:
    return 0.38 * flow**0.42


def ours(sections: list[Section]) -> np.ndarray:
    known = np.full((len(FLOWS), len(sections)), np.nan)
    known[:, 0] = _tailwater(FLOWS)
    solver = lay_out(River(sections, range(-1, len(sections) - 1)))
    return solver.solve(np.repeat(FLOWS[:, None], len(sections), axis=1), known)[:, :, LEVEL]


def theirs(sections: list[Section], slices: int) -> Callable[[], np.ndarray]:
    import stream1d

    given = [
        stream1d.CrossSection(
            SPACING * at,
            *each.ground.T.tolist(),
            *each.roughness.T.tolist(),
            is_overbank=[not each.banks[0] <= x <= each.banks[1] for x in each.ground[:, 0]],
        )
        for at, each in enumerate(sections)
    ][::-1]
    runs = [
        stream1d.SteadyInputs(given, flow, slices, downstream_wsel=_tailwater(flow))
        for flow in FLOWS.tolist()
    ]
    return lambda: np.array([stream1d.solve_steady(run)["wsel"][::-1] for run in runs])


def write_survey(folder: Path, bridges: int) -> Path:
    """The template's bridge, with a rough section of 40 points, and a slope and floods of its own each time."""
    folder.mkdir(exist_ok=True)
    rng, sheets = (
        np.random.default_rng(2),
        {name: table for name, (table, _) in survey_template("us").items()},
    )
    x = np.unique([*sheets["Sections"]["station_ft"], *np.linspace(7, 493, 31).round()])
    sections = sheets["Sections"].set_index("station_ft").reindex(x).reset_index()
    sheets["Sections"] = sections.assign(
        elevation_ft=sections.set_index("station_ft")["elevation_ft"]
        .astype(float)
        .interpolate("index")
        .to_numpy()
    )
    for name, table in sheets.items():
        many = table.iloc[np.tile(np.arange(len(table)), bridges)].assign(
            bridge_id=np.repeat(np.arange(bridges), len(table))
        )
        for column in {"slope", "discharge_cfs"} & set(many):
            many[column] = (many[column] * np.repeat(rng.uniform(0.6, 1.5, bridges), len(table))).round(5)
        if "elevation_ft" in many:
            many["elevation_ft"] = (many["elevation_ft"] + rng.normal(0, 0.2, len(many))).round(2)
        many.to_csv(folder / f"{name.lower()}.csv", index=False)
    return folder


def tables(bench: Bench) -> Iterator[str]:
    rows = []
    ours(reach(3, 10))  # to compile
    for count, points in ((12, 50), (200, 50), (12, 400)):
        sections = reach(count, points)
        mine = seconds(partial(ours, sections))
        for slices in (100, 10):  # the rows of its tables of conveyance: its default, and far fewer
            peer = theirs(sections, slices)
            gap, other = np.abs(ours(sections) - peer()).mean(), seconds(peer)
            times = [duration(mine), duration(other), ratio(other, mine)]
            rows.append([f"{count} of {points} points", slices, *times, f"{gap:.3f} m"])
    header = [
        "Sections",
        "stream1d's slices",
        "scourcast",
        "stream1d",
        "Faster by",
        "Mean difference in level",
    ]
    yield markdown(f"{len(FLOWS)} profiles on one core, with the sections' preparation", header, rows)


def jobs(bench: Bench) -> Iterator[Job]:
    @cache
    def survey(bridges: int) -> Path:
        return write_survey(bench.folder / f"survey-{bridges}", bridges)

    @cache
    def project(sections: int) -> Path:
        made = runpy.run_path(str(Path(__file__).parents[1] / "tests/sites/rivers/conftest.py"))
        files, folder = made["elm_creek"](), bench.folder / f"project-{sections}"
        files["g01"] += "".join(
            made["section"](f"-{at}", 100, round(-0.4 - 0.01 * at, 2)) for at in range(1, sections - 4)
        )
        folder.mkdir()
        for extension, text in files.items():
            (folder / f"Elm.{extension}").write_text(text, encoding="utf-8")
        return folder / "Elm.p01"

    def command(name: str, source: Callable[[int], Path]) -> Callable[[int], partial]:
        return lambda size: partial(bench.command, name, source(size), "-o", f"{name}-{size}.csv")

    yield Job("`scourcast import-ras`", command("import-ras", project), 5, bench.size(2_000), "sections")
    yield Job("`import_ras`", on(import_ras, project), 5, bench.size(2_000), "sections")
    yield Job("`scourcast hydraulics`", command("hydraulics", survey), 1, bench.size(100), "bridges")
    yield Job("`read_study`, a survey", on(read_study, survey), 1, bench.size(100), "bridges")
