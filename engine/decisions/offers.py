"""The packages of actions that can be bought for each bridge."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...sites.conditions import Floats
from ...sites.grouping import Groups


@dataclass(frozen=True)
class Offer:
    """Actions open to piers. A bridge is as much at risk as its weakest pier, and pays `fee` once."""

    piers: Groups  # positions along the dataset's `pier`, grouped by bridge
    bridge: Groups
    risk: Floats
    actions: Groups  # positions along the dataset's `action`, least effective first
    cost: Floats  # (pier, action): infinite where the action does not suit the pier
    residual: Floats  # the share of its risk that each action leaves
    fee: float

    def _ladder(self) -> tuple[Floats, Floats]:
        """Each pier's risk and cost under each action, after a first rung for doing nothing."""
        return self.risk[:, None] * np.append(1.0, self.residual), np.insert(self.cost, 0, 0.0, axis=1)

    def packages(self) -> pd.DataFrame:
        """For each level of risk that a bridge can be brought to, the least that it costs."""
        level, cost = self._ladder()
        cheapest = np.minimum.accumulate(cost[:, ::-1], axis=1)[:, ::-1]
        with np.errstate(invalid="ignore"):
            step = np.diff(cheapest, axis=1, append=np.inf)  # what the pier pays to get below each level
        reachable = np.isfinite(cheapest)
        steps = pd.DataFrame(
            {
                "bridge": self.bridge[np.nonzero(reachable)[0]],
                "level": level[reachable],
                "step": step[reachable],
            }
        ).sort_values(["bridge", "level"], ascending=[True, False], kind="stable")
        paid = pd.DataFrame(
            {"cost": steps["step"].replace(np.inf, 0.0), "stuck": np.isinf(steps["step"]) * 1}
        )
        before = paid.groupby(steps["bridge"]).cumsum() - paid
        steps["cost"] = before["cost"] + self.fee
        steps["value"] = steps.groupby("bridge")["level"].transform("first") - steps["level"]
        return steps[(before["stuck"] == 0) & (steps["value"] > 0)]

    def chosen(self, bought: pd.DataFrame) -> tuple[Groups, Groups]:
        """The piers that the packages bought do something for, and the action at each."""
        level, cost = self._ladder()
        reached = bought.set_index("bridge")["level"].reindex(self.bridge).fillna(np.inf).to_numpy()
        cost = np.where(level <= reached[:, None], cost, np.inf)
        rung = np.where(cost[:, 0] == 0, 0, cost.shape[1] - 1 - cost[:, ::-1].argmin(axis=1))
        return self.piers[rung > 0], self.actions[rung[rung > 0] - 1]
