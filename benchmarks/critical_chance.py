"""How well `critical_chance` does in counties that it never saw: in the files of `--nbi`, or in a made-up state.

A fifth of each file's counties at a time have their scour codes replaced by 6 (not evaluated), and the file is
screened. So the choice between model and rule, and the calibration, are held out too.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Bench, markdown
from states import nbi_file

from scourcast.engine.assumptions import load_assumptions
from scourcast.engine.hyrisk import hyrisk, worst_rating
from scourcast.engine.programme.chance import FOLDS, auc, critical_chances
from scourcast.sites.nbi import SCOUR_CRITICAL, read_nbi

BANDS = [0, 0.02, 0.05, 0.1, 0.2, 0.4, 1]


def held_out(path: Path) -> pd.DataFrame:
    settings, records = load_assumptions(), read_nbi(path).records
    bridges = hyrisk(records[records["over_water"]], settings)
    evaluated = bridges["scour_code"].isin(list("012345789"))
    fold = pd.factorize(bridges["county"], sort=True)[0] % FOLDS
    chances = []
    for at in range(FOLDS):
        hidden = evaluated & (fold == at)
        masked = bridges.assign(scour_code=bridges["scour_code"].mask(hidden, "6"))
        chances.append(
            critical_chances(masked, settings)[0]["critical_chance"].reindex(bridges.index)[hidden]
        )
    found = {
        "critical": bridges["scour_code"].isin(SCOUR_CRITICAL),
        "rule": -np.nan_to_num(worst_rating(bridges), nan=6),
    }
    return pd.DataFrame(found).assign(chance=pd.concat(chances))[evaluated]


def tables(bench: Bench) -> Iterator[str]:
    paths = bench.nbi_files or [nbi_file(bench.folder, 2_000)]
    files = {path.stem: held_out(path) for path in paths}
    lines = [
        [
            name,
            f"{len(rows):,}",
            *(
                f"{auc(rows['critical'].to_numpy(), rows[score].to_numpy()):.3f}"
                for score in ("rule", "chance")
            ),
            f"{rows['chance'].sum():.0f}",
            rows["critical"].sum(),
        ]
        for name, rows in files.items()
    ]
    header = ["File", "Evaluated", "Rule's AUC", "Model's AUC", "Expected critical", "Found"]
    yield markdown("`critical_chance` by file", header, lines)
    every = pd.concat(files.values())
    lines = [
        [
            f"{band.left:.0%} to {band.right:.0%}",
            f"{len(rows):,}",
            *(f"{rows[name].mean():.1%}" for name in ("chance", "critical")),
        ]
        for band, rows in every.groupby(pd.cut(every["chance"], BANDS))
    ]
    yield markdown("Its calibration", ["Chance", "Bridges", "Mean chance", "Found critical"], lines)
