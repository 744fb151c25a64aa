"""Flood frequency by Bulletin 17C: log-Pearson III, fitted by `flowfreq`'s expected moments algorithm."""

import logging
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from flowfreq import Bulletin17C
from flowfreq.peak_codes import PeakTreatment, peak_interval
from scipy.stats import pearson3

from ..sites.conditions import Floats
from ..sites.display import Display
from ..sites.errors import InputError, UsageError
from ..sites.notes import note
from ..sites.peaks import Peaks
from ..sites.units import round_si

RETURN_PERIODS = (2, 5, 10, 25, 50, 100, 200, 500)
CONFIDENCE = 0.90
FEWEST_PEAKS = 10  # Bulletin 17C's shortest record
CFS = Display("us").unit("discharge").factor  # flowfreq's stand-in for no flow is in cfs
_NOTABLE = (
    0.9  # a historic peak below this quantile of the gauged ones shows nothing about the years around it
)
_STRONG_SKEW = 1.0
_AGREEING = 0.8  # of the last FEWEST_PEAKS peaks, to show whether the river is regulated today
_BEFORE_DAM = "before regulation"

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

    def scaled(self, factor: float) -> "FrequencyCurve":
        """The curve of a site whose every flood is `factor` times this one's."""
        return replace(self, mean=self.mean + float(np.log10(factor)), limits=self.limits * factor)


def _spans(years: list[int]) -> str:
    """Years in order, as in "1930, 1941-1950"."""
    runs = np.split(years, np.flatnonzero(np.diff(years) > 1) + 1)
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _of_another_river(name: str, years: Any, regulated: Any, gauged: Any) -> tuple[Any, str]:
    """Which peaks are not of the river as it is today, and why. Where the record cannot say, the user must."""
    marked = regulated[gauged]
    if not marked.any() or len(marked) < FEWEST_PEAKS:
        return regulated & ~gauged & ~marked.any(), "regulated (code 6)"
    if marked[-1]:
        # Regulation starts where regulated years lead the others by most, whatever stray codes say.
        start = years[gauged][np.argmax(np.cumsum(np.where(marked, 1, -1)[::-1])[::-1])]
        others, reason = (years < start) & ~(regulated & marked.all()), _BEFORE_DAM
    else:
        others, reason = regulated, "regulated (code 6)"
    if (gauged & ~others).sum() < FEWEST_PEAKS or (marked[-FEWEST_PEAKS:] == marked[-1]).mean() < _AGREEING:
        dammed = years[gauged & regulated]
        span = f"{years[0]}-{dammed[0] - 1}"
        natural = f" If the dam does not reduce rare floods, fit the river before it with --years {span}."
        raise InputError(
            f"{name}: the peaks of {_spans(dammed.tolist())} are regulated (code 6) and the others are not, so "
            f"there are not {FEWEST_PEAKS} recent peaks of the river as it is today."
            + natural * int((gauged & (years < dammed[0])).sum() >= FEWEST_PEAKS)
            + " To fit every year together, add --keep-regulated. Or state the floods, with assess --quantiles."
        )
    return others, reason


def _classify(name: str, records: pd.DataFrame, keep_regulated: bool) -> pd.DataFrame:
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
    if not keep_regulated:
        usable = (reason == "").to_numpy()
        others, why = _of_another_river(name, records["year"].to_numpy(), regulated, usable & ~historic)
        reason[others & usable] = why
    notable = flows[(reason == "") & ~historic].quantile(_NOTABLE)
    reason[historic & (reason == "") & (flows < notable)] = "historic (code 7) but not a large flood"
    bounds = {side: [getattr(peak, side) for peak in found] for side in ("lower", "upper")}
    bounds["lower"] = np.minimum(bounds["lower"], flows).tolist()  # "less than 0" is a dry year
    return records.assign(flow=flows, historic=historic, left_out=reason, **bounds)


def _unrecorded_years(records: pd.DataFrame, used: pd.DataFrame) -> dict[tuple[int, int], Any]:
    """Perception thresholds: around the historic floods, a year with no row was below the least of them."""
    historic, gauged = used[used["historic"]], used[~used["historic"]]
    if historic.empty:
        return {}
    first, last, measured = historic["year"].min(), historic["year"].max(), gauged["year"]
    period = range(
        max(measured[measured < first] + 1, default=first), min(measured[measured > last], default=last + 1)
    )
    years, threshold = sorted({*period} - {*records["year"]} | {*historic["year"]}), historic["flow"].min()
    note(
        f"Historic peaks ({_spans(historic['year'].tolist())}) are taken to be the largest floods of "
        f"{_spans(years)}, when there was no gauge."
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


def _caution(records: pd.DataFrame, curve: FrequencyCurve, weighted: bool) -> None:
    used, earlier = (records[records["left_out"] == reason] for reason in ("", _BEFORE_DAM))
    notes = [f"Left out as {reason}: {_spans(years)}." for reason, years in curve.left_out.items()]
    if "regulated (code 6)" in curve.left_out:
        notes.append("The river is not regulated today. --keep-regulated fits every year.")
    if len(earlier):
        largest = earlier.loc[earlier["discharge"].idxmax()]
        notes.append(
            "The curve is for the regulated river of today. A flood that fills the reservoir may pass it: that of "
            f"{largest['year']} was {largest['discharge'] / curve.discharge(100):.1f} times its 100-year flood."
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
    for message in notes:
        note(message)


def fit_frequency(
    peaks: Peaks,
    *,
    years: tuple[int, int] | None = None,
    regional_skew: float | None = None,
    regional_skew_mse: float | None = None,
    keep_regulated: bool = False,
) -> FrequencyCurve:
    """Fit the peaks within `years` (both included), with low outliers censored by the multiple Grubbs-Beck test.

    The station's skew is used alone unless a regional skew and its mean square error are given. The river is
    fitted as it is at the end of those years, regulated or not, unless `keep_regulated` asks for every year.
    """
    if (regional_skew is None) != (regional_skew_mse is None):
        raise UsageError("A regional skew and its mean square error go together.")
    if regional_skew is not None and not (abs(regional_skew) <= 3 and 0 < (regional_skew_mse or 0) <= 10):
        raise UsageError("A regional skew lies from -3 to 3, and its mean square error above 0 and up to 10.")
    chosen = peaks.records[peaks.records["year"].between(*years or (0, np.inf))]
    records = _classify(peaks.name, chosen, keep_regulated)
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
    _caution(records, curve, regional_skew is not None)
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
