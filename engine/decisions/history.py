"""Scour at each pier, reading by reading, through a hydrograph."""

import numpy as np

from ...sites.conditions import Flags, Floats
from ...sites.grouping import Groups
from ...sites.hydrograph import Hydrograph
from .site import Site


def seconds_where(holds: Flags, hydrograph: Hydrograph) -> Floats:
    """The time so far for which a (pier, known reading) condition has held. A gap counts for nothing."""
    steps = hydrograph.records["time"].diff().dt.total_seconds().to_numpy()[1:]
    clock = np.append(0.0, np.cumsum(steps * hydrograph.bridged))[hydrograph.known]
    share = (holds[:, 1:] * 1.0 + holds[:, :-1]) / 2
    return np.insert(np.cumsum(share * np.diff(clock), axis=1), 0, 0.0, axis=1)


def history(site: Site, piers: Groups, hydrograph: Hydrograph, by_discharge: bool) -> dict[str, Floats]:
    """Arrays of (pier, known reading), in SI. Holes do not refill, so scour only grows.

    A flow is taken to have lasted for as long as the bed has been moving, if that is longer than its own duration.
    """
    readings = hydrograph.records[hydrograph.known]
    shape, each = (len(piers), len(readings)), np.repeat(piers, len(readings))

    def repeated(name: str) -> Floats:
        return np.tile(readings[name].to_numpy(), len(piers))

    if by_discharge:
        rows, flow, exposure = site.at(each, np.clip(repeated("discharge"), 0, site.rating.largest[each]))
    else:
        rows = site.rating.records[site.rating.curves.last[each]]
        flow = site.in_flow(rows, repeated("velocity"), repeated("depth"))
        exposure = site.exposure(rows, flow, site.stated_contraction[rows])
    moving = (flow.velocity > flow.critical_velocity) & (flow.depth > 0)
    mobile = seconds_where(moving.reshape(shape), hydrograph)
    predicted = site.model.predict(
        flow._replace(duration=np.maximum(flow.duration, mobile.ravel())), site.confidence
    )
    bound = predicted.upper * exposure.footing
    depths = {
        "scour": predicted.scour * exposure.footing,
        "scour_upper": bound,
        "hec18": exposure.hec18,
        "total_scour": site.on_rock(rows, site.total(rows, exposure, bound)),
        "total_scour_hec18": site.on_rock(rows, site.total(rows, exposure, exposure.hec18)),
    }
    found = {name: np.maximum.accumulate(values.reshape(shape), axis=1) for name, values in depths.items()}
    foundation = site.of_pier("foundation_depth")[piers, None]
    return {
        **{name: getattr(flow, name).reshape(shape) for name in ("velocity", "depth", "critical_velocity")},
        **found,
        "margin": foundation - found["total_scour"],
        "margin_hec18": foundation - found["total_scour_hec18"],
        "mobile": mobile,
    }
