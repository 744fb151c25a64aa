"""Readings that cannot all be right. They can still raise an alarm, but cannot show that the river is low."""

import numpy as np

from ...sites.conditions import Floats
from .rules import HOUR, when

Series = tuple[Floats, Floats]  # times and values, in SI

# No river rises this far in a day, or is closed at a stage so far above its own.
OTHER_DATUM = 20.0  # m
_DAY = 24 * HOUR
_LOOP = 1.0  # m: the most that one flow's stage is taken to vary within a day
_RUNNING = 1.0  # m3/s: a flow that does not stop between two readings


def _last_day(time: Floats, value: Floats) -> Series:
    first = np.searchsorted(time, time[-1] - _DAY) if len(time) else 0
    return time[first:], value[first:]


def contradiction(flows: Series, stages: Series) -> str:
    """What is impossible in a gauge's last day of readings, or ""."""
    (flow_time, flow), (stage_time, stage) = _last_day(*flows), _last_day(*stages)
    if len(flow) and flow[-1] == 0 and len(running := np.flatnonzero(flow)) and flow[running[-1]] > _RUNNING:
        return f"the flow dropped to 0 at once after {when(flow_time[running[-1]])}, as at a broken gauge"
    if not len(stage):
        return ""
    lowest = stage.min()
    if stage.max() - lowest > OTHER_DATUM:
        return "its stage changes more than a river's can. Check that stage and flow have not changed places"
    if len(flow) and stage[-1] - lowest > _LOOP:
        lower = stage_time[stage < stage[-1] - _LOOP]
        if (flow[np.isin(flow_time, lower)] >= flow[-1]).any():
            return "the stage has risen and the flow has not, as with ice, backwater or a stuck gauge"
    return ""
