"""The floods at bridges, from the annual peaks of gauges on their rivers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..sites.conditions import Floats
from ..sites.errors import UsageError
from ..sites.gauges.links import AREA_RATIOS
from ..sites.notes import gathering, note
from ..sites.quantiles import EVERY_BRIDGE
from .design_floods import TABULATED

_NEAR = (0.5, 1.5)  # the usual range of area ratios over which a gauge's floods are carried along a river


@dataclass(frozen=True)
class GaugedPeaks:
    """A file of annual peaks, how to fit it, and how to carry its floods to a bridge."""

    file: Path | str
    years: tuple[int, int] | None = None
    regional_skew: float | None = None
    regional_skew_mse: float | None = None
    keep_regulated: bool = False
    area_ratio: float | None = None  # the bridge's drainage area over the gauge's
    gauge_area: float | None = None  # m2: gives the ratio, with the bridge's `drainage_area`
    area_exponent: float | None = None  # 1 if not given
    dates: str | None = None

    @property
    def fitting(self) -> dict[str, object]:
        """The keywords for `fit_frequency`."""
        names = ("years", "regional_skew", "regional_skew_mse", "keep_regulated")
        return {name: getattr(self, name) for name in names}


def area_factor(ratio: float, exponent: float | None = None) -> float:
    """What a gauge's discharge is multiplied by at a site with `ratio` times its drainage area.

    >>> area_factor(1.21, 0.5)
    1.1
    """
    exponent = 1.0 if exponent is None else exponent
    if not (AREA_RATIOS[0] <= ratio <= AREA_RATIOS[1] and 0 < exponent <= 1.5):
        raise UsageError(
            f"A drainage-area ratio lies from {AREA_RATIOS[0]:g} to {AREA_RATIOS[1]:g}, and its exponent above 0 "
            f"and up to 1.5. These are {ratio:g} and {exponent:g}."
        )
    if not _NEAR[0] <= ratio <= _NEAR[1]:
        note(
            f"A drainage area is outside {_NEAR[0]:g} to {_NEAR[1]:g} times its gauge's, so its floods are uncertain."
        )
    return math.pow(ratio, exponent)


def _fit(gauge: GaugedPeaks, units: str | None) -> tuple[np.ndarray, float | None]:
    from ..sites.peaks import read_peaks
    from .frequency import fit_frequency

    with gathering() as notes:
        peaks = read_peaks(gauge.file, units, dates=gauge.dates)
        floods = fit_frequency(peaks, **gauge.fitting).discharge(TABULATED)  # type: ignore[arg-type]
    for message in notes:  # a run may have many gauges
        note(f"{Path(gauge.file).name}: {message}")
    return floods, peaks.area


def peak_quantiles(
    peaks: Mapping[str, GaugedPeaks | Path | str],
    units: str | None = None,
    areas: Mapping[str, float] | None = None,
) -> dict[str, Floats]:
    """Each bridge's quantiles. `areas` holds the drainage areas (m2) that the inventory gives, under the same names.

    The floods are scaled by a stated `area_ratio`; failing that, wherever both drainage areas are known.
    """
    areas, fits, floods = areas or {}, {}, {}
    for name, given in peaks.items():
        gauge = given if isinstance(given, GaugedPeaks) else GaugedPeaks(given)
        if (key := (gauge.file, *gauge.fitting.values())) not in fits:
            fits[key] = _fit(gauge, units)
        discharges, gauge_area = fits[key][0], gauge.gauge_area or fits[key][1]
        served = set(areas) - set(peaks) if name == EVERY_BRIDGE else {name} & set(areas)
        if gauge.area_ratio is not None:
            ratios = {name: gauge.area_ratio}
        elif gauge.gauge_area and not served:
            raise UsageError(
                f"The gauge's area needs a drainage_area in the inventory for {name or 'the bridges'}. "
                "Add it, or use --area-ratio."
            )
        else:
            ratios = {bridge: areas[bridge] / gauge_area for bridge in served} if gauge_area else {}
            ratios = ratios if gauge.gauge_area else {name: 1.0} | ratios
        if served and gauge.area_ratio is None and not gauge_area:
            note(f"{Path(gauge.file).name}: the floods are not scaled to drainage_area. Add --gauge-area.")
        for bridge, ratio in ratios.items():
            floods[bridge] = np.array([TABULATED, discharges * area_factor(ratio, gauge.area_exponent)])
    return floods
