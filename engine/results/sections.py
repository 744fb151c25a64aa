"""The run's cross-sections, stored with its results so that pages can draw the ground."""

import numpy as np
import xarray as xr

from ...sites.sections import Sections
from ..sections import Channels, channels


def section_variables(sections: Sections) -> dict[str, xr.Variable]:
    """A `survey` is one ground line. Its points follow those of the survey before it."""
    dates = np.where(np.isnat(sections.date), "", sections.date.astype(str)).astype(object)
    surveys = {
        "survey_bridge_id": (sections.names[sections.bridge], "bridge, as the sections name it"),
        "survey_date": (dates, "date of the survey"),
        "survey_side": (sections.side, "face of the bridge"),
        "survey_points": (np.diff(sections.starts), "number of points"),
    }
    points = {
        "ground_station": (sections.station, "position across the channel"),
        "ground_elevation": (sections.elevation, "elevation of the ground"),
    }
    return {
        **{
            name: xr.Variable("survey", data, {"long_name": words}) for name, (data, words) in surveys.items()
        },
        **{
            name: xr.Variable("ground", data, {"long_name": words, "units": "m"})
            for name, (data, words) in points.items()
        },
    }


def stored_channels(results: xr.Dataset) -> Channels | None:
    if "survey" not in results.dims:
        return None
    names = results["survey_bridge_id"].values.astype(object)
    first = np.r_[True, names[1:] != names[:-1]]
    return channels(
        Sections(
            names=names[first],
            bridge=np.cumsum(first) - 1,
            date=np.array(results["survey_date"].values.tolist(), "datetime64[D]"),
            side=results["survey_side"].values.astype(object),
            starts=np.r_[0, np.cumsum(results["survey_points"].values)],
            station=results["ground_station"].values,
            elevation=results["ground_elevation"].values,
            unit_system=results.attrs["unit_system"],
        )
    )
