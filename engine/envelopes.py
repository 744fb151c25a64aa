"""From the scour of each record and scenario to each pier's envelope, and what drives it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..physics.compiled import kernel
from ..scenarios.definitions import Scenario
from ..sites.conditions import Conditions, Flags, Floats, Texts
from ..sites.grouping import Groups, group_argmax, group_max, group_min

NOT_STRESSED = "not stressed"
_DRIVERS = np.array(["peak flow", "duration", "both", NOT_STRESSED], dtype=object)


@kernel
def _keep_holes(velocity: Floats, depth: Floats, threshold: Floats, duration: Floats, scour: Floats) -> None:
    scenarios, records = scour.shape
    for severe in range(scenarios):
        for mild in range(scenarios):
            for record in range(records):
                s, m = severe * records + record, mild * records + record
                if (
                    scour[mild, record] > scour[severe, record]
                    and velocity[m] <= velocity[s]
                    and depth[m] <= depth[s]
                    and threshold[m] >= threshold[s]
                    and duration[m] <= duration[s]
                ):
                    scour[severe, record] = scour[mild, record]


def keep_holes(flood: Conditions, scour: Floats) -> None:
    """Raise each scenario's scour, in place, to that of every milder one: a flood passes through them.

    `scour` is (scenario, record), and `flood` holds the same cells, flattened.
    """
    _keep_holes(flood.velocity, flood.depth, flood.critical_velocity, flood.duration, scour)


class Envelopes(NamedTuple):
    envelope: Floats
    envelope_upper: Floats
    envelope_hec18: Floats
    envelope_in_domain: Flags
    governing_scenario: Texts
    peak_gain: Floats
    duration_gain: Floats
    driver: Texts
    stressed: Flags


def envelopes(
    scour: Floats,
    upper: Floats,
    hec18: Floats,
    in_domain: Flags,
    wet: Flags,
    counted: Flags,
    pier: Groups,
    scenarios: Sequence[Scenario],
) -> tuple[Envelopes, Groups]:
    """Each pier's envelope over its `counted` records, and the governing one. Other arrays are (scenario, record)."""
    if not counted.all():
        scour, upper, hec18 = (np.where(counted, values, values * 0 - 1) for values in (scour, upper, hec18))
        wet = wet & counted
    worst = {scenario.name: group_max(row, pier) for scenario, row in zip(scenarios, scour, strict=True)}
    mild_first = [scenario.name for scenario in sorted(scenarios, key=lambda scenario: scenario.severity)]
    by_severity = np.array([worst[name] for name in mild_first])
    peak = worst["WC-Flow"] - worst["baseline"]
    duration = np.maximum(worst["WC-VcT"] - worst["baseline"], worst["WC-Flow+VcT"] - worst["WC-Flow"])
    stressed = group_max(np.logical_or.reduce(wet), pier)
    comparable = np.minimum(peak, duration) >= np.maximum(peak, duration) / 2
    return Envelopes(
        envelope=by_severity.max(axis=0),
        envelope_upper=group_max(upper.max(axis=0), pier),
        envelope_hec18=group_max(hec18.max(axis=0), pier),
        envelope_in_domain=group_min(np.logical_and.reduce(in_domain | ~wet), pier),
        governing_scenario=np.array(mild_first, dtype=object)[by_severity.argmax(axis=0)],
        peak_gain=peak,
        duration_gain=duration,
        driver=_DRIVERS[np.select([~stressed, comparable, duration > peak], [3, 2, 1], 0)],
        stressed=stressed,
    ), group_argmax(scour.max(axis=0), pier)
