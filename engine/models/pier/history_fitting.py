"""Fitting site learning, from predictions for bridges that the model did not see."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from ....sites.conditions import Floats
from ....sites.grouping import group_max, number_groups
from ..conformal import bound_by_groups
from .distribution import DEFAULT_CONFIDENCE, Prediction, least_stretch
from .history import SiteEffect, SiteError, Soundings, floods, normal_scores, site_effect

_MOST_ROUNDS = 50  # a bridge with more dates has them taken a few at a time
_NARROWEST = 0.5  # few piers have long records, and with less the bound fails over 5% of theirs


def fit_shares(predicted: Prediction, found: Soundings) -> tuple[float, float]:
    """The bridge's and the pier's shares of the variance, by maximum likelihood over the dated floods."""
    rows = ~np.isnat(found.date)
    pier = number_groups(found.pier[rows])
    bridge = group_max(number_groups(found.bridge[rows]), pier)
    score = normal_scores(predicted, found.measured)[rows]
    each = floods(score, np.ones(len(pier), bool), found.date[rows], pier)
    count, total = np.bincount(each.pier), np.bincount(each.pier, each.score)

    def deviance(variances: Floats) -> float:
        of_bridge, of_pier, of_flood = variances
        weight = 1 / (of_flood + count * of_pier)
        pooled = 1 + of_bridge * np.bincount(bridge, weight * count)
        size = (count - 1).sum() * np.log(of_flood) - np.log(weight).sum() + np.log(pooled).sum()
        misfit = (each.score @ each.score - of_pier * weight @ total**2) / of_flood
        return float(size + misfit - of_bridge * (np.bincount(bridge, weight * total) ** 2 / pooled).sum())

    variances = minimize(deviance, np.full(3, 0.3), bounds=[(0.01, 5)] * 3).x
    of_bridge, of_pier, _ = (variances / variances.sum()).round(3).tolist()
    return of_bridge, of_pier


def forward_effect(error: SiteError | None, predicted: Prediction, found: Soundings) -> SiteEffect:
    """An effect for each record, from the earlier dates of its bridge alone. One with no date gets none."""
    days = pd.Series(found.date.astype("datetime64[D]")).groupby(found.bridge)
    place, dates = days.rank(method="dense").to_numpy() - 1, days.transform("nunique").to_numpy()
    turn = np.floor(place * _MOST_ROUNDS / np.maximum(dates, _MOST_ROUNDS))

    def before(limit: float) -> list[np.ndarray]:
        earlier = found._replace(measured=np.where(turn < limit, found.measured, np.nan))
        return [values[found.pier] for values in site_effect(error, predicted, earlier)]

    effect = before(0)
    for now in np.unique(turn[turn > 0]):
        for whole, part in zip(effect, before(now), strict=True):
            whole[turn == now] = part[turn == now]
    return SiteEffect(*effect)


def fit_site_error(predicted: Prediction, found: Soundings, weights: Floats) -> SiteError:
    """The shares, and the narrowest spread at which the bound still holds for a pier's next flood."""
    widest = SiteError(*fit_shares(predicted, found), narrowest=1.0)
    effect = forward_effect(widest, predicted, found)
    rows = np.flatnonzero(effect.floods > 0)
    if not len(rows):
        return widest
    needed = least_stretch(effect.apply(predicted.take(rows), rows), found.measured[rows])
    lasting = effect.lasting[rows]
    unknown = (
        lasting / (1 - lasting) * widest.flood / (1 - widest.flood)
    )  # the share of its variance still left
    # What a bridge's floods have in common has been taken out, so each of them is a test of its own.
    tests = len(set(zip(found.bridge[rows], found.date[rows].astype("datetime64[D]"), strict=True)))
    narrowest = bound_by_groups((needed - unknown) / (1 - unknown), weights[rows], tests, DEFAULT_CONFIDENCE)
    return replace(widest, narrowest=round(float(np.clip(narrowest, _NARROWEST, 1)), 3))
