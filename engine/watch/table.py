"""The watch's table: a row for each bridge, most urgent first."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ...sites.display import Display
from .rivers import River, Track
from .rules import HOUR, Action, Rules
from .verdicts import Verdict

TEXT, TIME = None, "moment"
# The columns of watch.csv, and what each holds. Discharges are at the bridge, and stages at the gauge.
COLUMNS = {
    "bridge_id": TEXT,
    "action": TEXT,
    "reason": TEXT,
    "pier_id": TEXT,
    "hours_left": "number",
    "trigger_time": TIME,
    "discharge": "discharge",
    "reading_time": TIME,
    "crest": "discharge",
    "crest_time": TIME,
    "inspect_discharge": "discharge",
    "trigger_discharge": "discharge",
    "stage": "length",
    "crest_stage": "length",
    "inspect_stage": "length",
    "trigger_stage": "length",
    "trigger_elevation": "length",
    "trigger_basis": TEXT,
    "gauge": TEXT,
    "watch_time": TIME,
}
_OF_GAUGE = (
    "discharge",
    "reading_time",
    "crest",
    "crest_time",
    "stage",
    "stage_time",
    "crest_stage",
    "crest_stage_time",
)


def _now_and_crest(track: Track, now: float) -> tuple[float, ...]:
    """The last reading and the highest forecast still to come, each with its time."""
    last = (track.value[-1], track.time[-1]) if len(track.time) else (np.nan, np.nan)
    if not len(ahead := np.flatnonzero(track.ahead_time > now)):
        return *last, np.nan, np.nan
    top = ahead[track.ahead[ahead].argmax()]
    return *last, track.ahead[top], track.ahead_time[top]


def _stages(rows: pd.DataFrame, rivers: Mapping[str, River], rules: Rules) -> dict[str, np.ndarray]:
    """The gauge's stage at each level: the lower of what its rating gives and what the gauge table does."""
    flows = (rows["close"] / rows["factor"]).to_numpy()[:, None] * [rules.inspect_share, 1]
    rated = np.full(flows.shape, np.nan)
    for gauge, at in rows.groupby("gauge", sort=False).indices.items():
        if gauge and (rating := rivers[gauge].rating):
            rated[at] = rating.stage(flows[at])
    stages = np.fmin(rated, rows["stage_trigger"].to_numpy()[:, None] - [rules.inspect_below_m, 0])
    return {"inspect_stage": stages[:, 0], "trigger_stage": stages[:, 1]}


def bridge_rows(
    links: pd.DataFrame, verdicts: Sequence[Verdict], rivers: Mapping[str, River], now: float, rules: Rules
) -> pd.DataFrame:
    """COLUMNS in SI, and the `factor` from the gauge's discharge to the bridge's."""
    action, due, reason, link, _ = map(list, zip(*verdicts, strict=True))
    rows = links.take(link).reset_index(drop=True)
    figures = [
        _now_and_crest(river.flow, now) + _now_and_crest(river.stage, now) for river in rivers.values()
    ]
    seen = pd.DataFrame(figures, list(rivers), _OF_GAUGE, float).reindex(rows["gauge"]).reset_index(drop=True)
    times = np.array(due)
    rows = rows.assign(
        urgency=np.array(action, int),
        action=np.array([each.words for each in Action], object)[action],
        reason=reason,
        watch_time=now,
        due=np.maximum(times, now),
        hours_left=np.where(times < np.inf, np.floor(np.maximum(times - now, 0) / HOUR * 10) / 10, np.nan),
        trigger_time=np.where(np.isfinite(times), times, np.nan),
        discharge=seen["discharge"] * rows["factor"],
        reading_time=seen["reading_time"].fillna(seen["stage_time"]),
        crest=seen["crest"] * rows["factor"],
        crest_time=seen["crest_time"].fillna(seen["crest_stage_time"]),
        stage=seen["stage"],
        crest_stage=seen["crest_stage"],
        inspect_discharge=rules.inspect_share * rows["close"],
        trigger_discharge=rows["close"],
        **_stages(rows, rivers, rules),
    )
    rows["slack"] = -np.fmax(rows["discharge"], rows["crest"]) / rows["close"]
    return rows.sort_values(["urgency", "due", "slack", "key"], ignore_index=True)[[*COLUMNS, "factor"]]


def in_units(bridges: pd.DataFrame, system: str) -> pd.DataFrame:
    def written(name: str) -> tuple[pd.Series, str | None]:
        if COLUMNS[name] != TIME:
            return bridges[name], COLUMNS[name]
        text = np.datetime_as_string(bridges[name].to_numpy().astype("datetime64[s]"), timezone="UTC")
        return pd.Series(text).where(bridges[name].notna()), None

    return pd.DataFrame(Display(system).columns({name: written(name) for name in COLUMNS}))
