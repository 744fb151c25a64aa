"""The chance that an evaluation would find a bridge scour critical, learned from the file's evaluated bridges."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ...sites.conditions import Flags, Floats
from ...sites.nbi.codes import SCOUR_CRITICAL, STABLE, translated
from ..assumptions import Assumptions
from ..hyrisk import rating, worst_rating
from .traits import figures

FOLDS = 5
FEWEST_EVALUATED, FEWEST_OF_EACH = 200, 20  # to learn from: in all, and both critical and not
_FEWEST_IN_A_FIT, _FEWEST_TO_SCORE = 8, 5
_PRIOR_BRIDGES = 50  # the weight of `usual_critical_share`
_FAILED_CHANNEL, _THREAT = 3, "channel rated 3 or less"
_USUAL_RATING = 6.0  # stands in for an unrated bridge


@dataclass(frozen=True)
class Score:
    """How a run's chances were found, and how well that did on bridges that it had not seen."""

    method: str  # "model" or "rule"
    evaluated: int
    critical: int
    rule_auc: float | None
    model_auc: float | None = None
    held_out_by: str | None = None
    why_rule: str | None = None


def auc(critical: Flags, score: Floats) -> float:
    """The share of pairs of a critical bridge and another in which the critical one scores higher.

    >>> auc(np.array([True, True, False, False]), np.array([4, 2, 2, 1]))
    0.875
    """
    found, others = int(critical.sum()), int((~critical).sum())
    return float((pd.Series(score).rank()[critical].sum() - found * (found + 1) / 2) / (found * others))


def _expit(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-log_odds))


def _by_rule(worst: Floats, evaluated: Flags, critical: Flags, stated: Assumptions) -> Floats:
    """Odds that follow the worst rating, at the level that gives the file its share of critical bridges."""
    log_odds = (_USUAL_RATING - worst) * np.log(max(stated["odds_ratio"], 1))
    share = (critical.sum() + _PRIOR_BRIDGES * stated["usual_critical_share"]) / (
        evaluated.sum() + _PRIOR_BRIDGES
    )
    values, counts = np.unique(np.append(log_odds[evaluated], np.zeros(_PRIOR_BRIDGES)), return_counts=True)
    levels = np.linspace(-12, 12, 481)
    return _expit(
        log_odds + np.interp(share, _expit(levels[:, None] + values) @ counts / counts.sum(), levels)
    )


def _folds(bridges: pd.DataFrame, critical: Flags, count: int) -> tuple[np.ndarray, str]:
    """Neighbours are alike, so whole counties are held out; failing that, bands of latitude; failing that, bridges."""
    from sklearn.model_selection import GroupKFold

    places = {
        "county": bridges["state"].fillna("") + bridges["county"],
        "band of latitude": np.ceil(bridges["latitude"].rank(pct=True) * FOLDS),
    }
    for name, place in places.items():
        if place.nunique() >= 3 and place.notna().mean() > 0.9:
            groups, fold = pd.factorize(place)[0], np.zeros(len(place), int)
            for at, (_, rows) in enumerate(
                GroupKFold(min(count, place.nunique())).split(groups, groups=groups)
            ):
                fold[rows] = at
            left = [np.bincount(critical[fold != at], minlength=2) for at in np.unique(fold)]
            if np.min(left) >= _FEWEST_IN_A_FIT:
                return fold, name
    shuffled = np.random.default_rng(0).permutation(len(critical))
    return np.lexsort((shuffled, critical)).argsort() % count, "bridge"


def _by_model(
    bridges: pd.DataFrame, evaluated: Flags, critical: Flags, score: Score
) -> tuple[pd.DataFrame | None, Score]:
    from sklearn.linear_model import LogisticRegression

    from .learner import MOST_EXAMPLES, Learner, in_threads, learn

    known, states, found = figures(bridges), bridges["state"].fillna(""), critical[evaluated]
    fold = np.full(len(bridges), -1)
    # A fit takes only a sample of a large file, so fewer folds leave it just as many bridges to learn from.
    count = next((count for count in range(2, FOLDS) if len(found) * (1 - 1 / count) >= MOST_EXAMPLES), FOLDS)
    fold[evaluated], held_out_by = _folds(bridges[evaluated], found, count)
    log_odds = np.zeros(len(bridges))

    def score_fold(at: int) -> Learner:
        seen, unseen = evaluated & (fold != at), fold == at
        learner = learn(known[seen], states[seen], critical[seen])
        if unseen.any():
            log_odds[unseen] = learner.log_odds(known[unseen], states[unseen])
        return learner

    learner = in_threads(score_fold, range(-1, fold.max() + 1))[0]  # fold -1 is the unevaluated bridges
    reached = auc(found, log_odds[evaluated])
    score = replace(score, model_auc=round(reached, 3), held_out_by=held_out_by)
    # Two standard errors of the AUC of a guess: with nothing to learn, a model beats the rule half the time.
    luck = 0.5 + 2 * np.sqrt((len(found) + 1) / (12.0 * found.sum() * (~found).sum()))
    if reached <= max(score.rule_auc or 0, luck):
        return None, replace(score, why_rule="a model did no better than the rule, or than chance")

    calibration = LogisticRegression(C=100).fit(log_odds[evaluated, None], found)
    chance = calibration.predict_proba(log_odds[:, None])[:, 1]
    stable = bridges["scour_code"].isin(STABLE).to_numpy()
    alike = stable & (chance > np.median(chance[critical]))
    table = pd.DataFrame({"chance": chance, "looks_critical": alike, "chance_reasons": None}, bridges.index)
    if (shown := alike | ~evaluated).any():
        table["chance_reasons"] = learner.reasons(known[shown], states[shown], bridges[shown])
    return table, replace(score, method="model")


def critical_chances(bridges: pd.DataFrame, assumptions: Assumptions) -> tuple[pd.DataFrame, Score]:
    """For `hyrisk`'s rows: `critical_chance` where there is no evaluation, and `likeness` where a stable bridge
    `looks_critical`, both with their `chance_reasons`. No bridge's own code enters its figure.
    """
    # Sorted, so that the order of the file's rows decides nothing.
    bridges = bridges.sort_values(["state", "structure_number"])
    critical = bridges["scour_code"].isin(SCOUR_CRITICAL).to_numpy()
    evaluated = critical | bridges["scour_code"].isin((*STABLE, "7")).to_numpy()
    rated = worst_rating(bridges)
    worst = np.nan_to_num(rated, nan=_USUAL_RATING)
    scarcer = min(critical.sum(), (evaluated & ~critical).sum())
    rule_auc = round(auc(critical[evaluated], -worst[evaluated]), 3) if scarcer >= _FEWEST_TO_SCORE else None
    score, table = Score("rule", int(evaluated.sum()), int(critical.sum()), rule_auc), None
    if evaluated.sum() < FEWEST_EVALUATED or scarcer < FEWEST_OF_EACH:
        needs = (
            f"{FEWEST_EVALUATED} evaluated bridges, with {FEWEST_OF_EACH} critical and {FEWEST_OF_EACH} not"
        )
        score = replace(score, why_rule=f"a model needs {needs}")
    else:
        table, score = _by_model(bridges, evaluated, critical, score)
    if table is None:
        reasons = translated(pd.Series(rated, bridges.index), "worst condition rating {:.0f}".format, "str")
        chance = _by_rule(worst, evaluated, critical, assumptions["programme"])
        reasons = reasons.fillna("no condition rating").mask(evaluated)
        table = pd.DataFrame({"chance": chance, "looks_critical": False, "chance_reasons": reasons})
    # Item 61 has seen what the evaluation did not: banks or a channel that now threaten the bridge.
    threatened = evaluated & ~critical & (rating(bridges["channel_rating"]) <= _FAILED_CHANNEL)
    table["chance_reasons"] = table["chance_reasons"].mask(threatened & ~table["looks_critical"], _THREAT)
    table["looks_critical"] |= threatened
    rounded = table.pop("chance").clip(1e-4, 0.99).round(4)
    return table.assign(
        critical_chance=rounded.mask(evaluated),
        likeness=rounded.where(table["looks_critical"]),
        chance_reasons=table["chance_reasons"].astype("str"),
    ), score
