"""Flood frequency by Bulletin 17C: log-Pearson III, fitted by `flowfreq`'s expected moments algorithm."""

import logging
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from flowfreq import Bulletin17C
from flowfreq.peak_codes import PeakTreatment, peak_interval
from scipy.stats import pearson3

from ..sites.conditions import Floats
from ..sites.errors import InputError, UsageError
from ..sites.peaks import Peaks
from ..sites.units import display_unit, round_si

RETURN_PERIODS = (2, 5, 10, 25, 50, 100, 200, 500)
CONFIDENCE = 0.90
FEWEST_PEAKS = 10  # Bulletin 17C's shortest record
CFS = display_unit("discharge", "us").factor  # flowfreq's stand-in for no flow is in cfs
_NOTABLE = (
    0.9  # a historic peak below this quantile of the gauged ones shows nothing about the years around it
)
_STRONG_SKEW = 1.0

logging.getLogger("flowfreq").addHandler(
    logging.NullHandler()
)  # it would print tracebacks that it recovers from


@dataclass(frozen=True)
class FrequencyCurve:
    """The moments of log10 of the annual peak in m3/s, and what they rest on."""

    mean: float
    deviation: float
    skew: float
    station_skew: float
    limits: pd.DataFrame  # `lower` and `upper` confidence limits in m3/s, by each of RETURN_PERIODS
    years: tuple[int, int]
    peaks: int
    historic_peaks: int
    low_outliers: int
    left_out: dict[str, list[int]]  # a reason, and the years that it applies to

    def discharge(self, return_period: Any) -> Floats:
        """The flood in m3/s that is exceeded once in `return_period` years."""
        # The mirrored distribution's lower tail keeps its precision for the rarest floods.
        factor = -pearson3.ppf(1 / np.asarray(return_period, np.float64), -self.skew)
        return 10 ** (self.mean + self.deviation * factor)

    def exceedance(self, discharge: Any) -> Floats:
        """The probability that a year's peak is above `discharge` m3/s."""
        with np.errstate(divide="ignore"):
            return pearson3.cdf((self.mean - np.log10(discharge)) / self.deviation, -self.skew)


def _spans(years: list[int]) -> str:
    """Years in order, as in "1930, 1941-1950"."""
    runs = np.split(years, np.flatnonzero(np.diff(years) > 1) + 1)
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _classify(records: pd.DataFrame, keep_regulated: bool) -> pd.DataFrame:
    """Add each peak's `lower` and `upper` bounds in cfs, whether it is `historic`, and why it is `left_out`."""
    flows = records["discharge"] / CFS
    found = [
        peak_interval(flow, codes, include_urban_regulated=True)
        for flow, codes in zip(flows, records["codes"], strict=True)
    ]
    historic, regulated = (np.array([code in peak.codes for peak in found], bool) for code in "76")
    reason = pd.Series("", records.index)
    reason[[peak.treatment is PeakTreatment.REMOVED for peak in found]] = (
        "dam failure or opportunistic (code 3, O)"
    )
    reason[flows.isna()] = "no discharge"
    if not keep_regulated and ((reason == "") & ~regulated & ~historic).sum() >= FEWEST_PEAKS:
        reason[regulated & (reason == "")] = "regulated (code 6)"
    notable = flows[(reason == "") & ~historic].quantile(_NOTABLE)
    reason[historic & (reason == "") & (flows < notable)] = "historic (code 7) but not a large flood"
    bounds = {side: [getattr(peak, side) for peak in found] for side in ("lower", "upper")}
    bounds["lower"] = np.minimum(bounds["lower"], flows).tolist()  # "less than 0" is a dry year
    return records.assign(flow=flows, historic=historic, left_out=reason, **bounds)


def _unrecorded_years(records: pd.DataFrame, used: pd.DataFrame) -> dict[tuple[int, int], Any]:
    """Perception thresholds: from the first historic flood on, a year with no row was below the least of them."""
    historic, gauged = used[used["historic"]], used[~used["historic"]]
    if historic.empty:
        return {}
    period = range(historic["year"].min(), max(historic["year"].max() + 1, gauged["year"].min()))
    years, threshold = sorted({*period} - {*records["year"]} | {*historic["year"]}), historic["flow"].min()
    warnings.warn(
        f"Historic peaks ({_spans(historic['year'].tolist())}) are taken to be the largest floods of "
        f"{_spans(years)}, when there was no gauge.",
        stacklevel=3,
    )
    return {(year, year): threshold for year in years}


def _analysis(records: pd.DataFrame, used: pd.DataFrame, **skew: Any) -> Any:
    exact, historic = used["lower"] == used["upper"], used["historic"]

    def rows(chosen: pd.Series, *columns: str) -> list[tuple[Any, ...]]:
        return list(used.loc[chosen, ["year", *columns]].itertuples(index=False, name=None))

    return Bulletin17C(
        used["flow"][exact & ~historic].to_numpy(),
        used["year"][exact & ~historic].to_numpy(),
        historical_peaks=rows(exact & historic, "flow"),
        interval_peaks=rows(~exact & ~historic, "lower", "upper"),
        historical_interval_peaks=rows(~exact & historic, "lower", "upper"),
        perception_thresholds=_unrecorded_years(records, used),
        **skew,
    )


def _check_record(name: str, used: pd.DataFrame) -> None:
    gauged = used[~used["historic"]]
    if len(gauged) < FEWEST_PEAKS:
        raise InputError(
            f"{name} has {len(gauged)} usable gauged peaks. Bulletin 17C needs {FEWEST_PEAKS} or more."
        )
    measured = gauged["flow"][(gauged["lower"] == gauged["upper"]) & (gauged["flow"] > 0)]
    if len(measured) <= len(gauged) / 2 or measured.nunique() < FEWEST_PEAKS / 2:
        raise InputError(
            f"{name}: too many peaks are zero, equal or only bounded (code 4, 8) to fit a curve."
        )


def _caution(used: pd.DataFrame, curve: FrequencyCurve, weighted: bool) -> None:
    notes = [f"Left out as {reason}: {_spans(years)}." for reason, years in curve.left_out.items()]
    if "regulated (code 6)" in curve.left_out:
        notes.append(
            "The curve is for the river without regulation. `floods --keep-regulated` fits every year."
        )
    if altered := used["codes"].str.contains("[56C]").sum():
        notes.append(
            f"{altered} of the peaks are regulated or urban (code 5, 6, C). Bulletin 17C is for natural flow."
        )
    if abs(curve.skew) > _STRONG_SKEW and not weighted:
        notes.append(
            f"The station skew is {curve.skew:.2f}, so the rare floods are uncertain. Use a regional skew."
        )
    if np.allclose(curve.limits.prod(axis=1), curve.discharge(RETURN_PERIODS) ** 2):  # flowfreq's fallback
        notes.append(
            "The confidence limits are a symmetric approximation, as the Bulletin's own did not converge."
        )
    for note in notes:
        warnings.warn(note, stacklevel=3)


def fit_frequency(
    peaks: Peaks,
    *,
    years: tuple[int, int] | None = None,
    regional_skew: float | None = None,
    regional_skew_mse: float | None = None,
    keep_regulated: bool = False,
) -> FrequencyCurve:
    """Fit the peaks within `years` (both included), with low outliers censored by the multiple Grubbs-Beck test.

    The station's skew is used alone unless a regional skew and its mean square error are given. Regulated peaks
    are left out unless `keep_regulated`, or unless too few others remain.
    """
    if (regional_skew is None) != (regional_skew_mse is None):
        raise UsageError("A regional skew and its mean square error go together.")
    if regional_skew is not None and not (abs(regional_skew) <= 3 and 0 < (regional_skew_mse or 0) <= 10):
        raise UsageError("A regional skew lies from -3 to 3, and its mean square error above 0 and up to 10.")
    records = _classify(peaks.records[peaks.records["year"].between(*years or (0, np.inf))], keep_regulated)
    used = records[records["left_out"] == ""]
    _check_record(peaks.name, used)
    analysis = _analysis(records, used, regional_skew=regional_skew, regional_skew_mse=regional_skew_mse)
    with warnings.catch_warnings(action="ignore"):  # SciPy's, from trial steps; convergence is checked below
        fit = analysis.run_analysis()
        limits = analysis.compute_confidence_limits(None, CONFIDENCE)
    if not fit.ema_converged or not np.isfinite([fit.mean_log, fit.std_log, fit.skew_used]).all():
        raise InputError(f"{peaks.name}: the Bulletin 17C fit does not converge. Look for mistyped peaks.")
    limits = limits.set_index(limits["return_period"].round(2)).loc[list(RETURN_PERIODS)]
    curve = FrequencyCurve(
        mean=float(fit.mean_log + np.log10(CFS)),
        deviation=float(fit.std_log),
        skew=float(fit.skew_used),
        station_skew=float(fit.skew_station),
        limits=pd.DataFrame({"lower": limits["lower_5pct"], "upper": limits["upper_5pct"]}) * CFS,
        years=(int(used["year"].min()), int(used["year"].max())),
        peaks=len(used),
        historic_peaks=int(used["historic"].sum()),
        low_outliers=int(fit.n_low_outliers),
        left_out={str(why): group.tolist() for why, group in records.groupby("left_out")["year"] if why},
    )
    _caution(used, curve, regional_skew is not None)
    return curve


def flood_figures(peaks: Peaks, curve: FrequencyCurve) -> dict[str, Any]:
    """The fit as plain figures, with discharges in the unit of the peaks' file."""

    def by_period(discharges: Any) -> dict[int, float]:
        return dict(zip(RETURN_PERIODS, round_si(discharges / peaks.unit.factor).tolist(), strict=True))

    return {
        "site": peaks.site,
        "unit": peaks.unit.suffix,
        "quantiles": by_period(curve.discharge(RETURN_PERIODS)),
        "confidence": CONFIDENCE,
        **{side: by_period(limit) for side, limit in curve.limits.items()},
        "first_year": curve.years[0],
        "last_year": curve.years[1],
        **{name: getattr(curve, name) for name in ("peaks", "historic_peaks", "low_outliers", "left_out")},
        "skew": round(curve.skew, 4),
        "station_skew": round(curve.station_skew, 4),
    }
