"""The agency's choices that set a scour figure, from the assumptions."""

from dataclasses import dataclass

from ...scenarios.reach import FloodRules
from ...sites.conditions import DEBRIS
from ...sites.errors import InputError
from ..assumptions import Assumptions

ABUTMENT_RULES = ("recommended", "nchrp", "hire", "froehlich", "contraction")


@dataclass(frozen=True)
class Rules:
    floods: FloodRules
    longest_scaling: float
    largest_flood: float  # as a multiple of the check flood
    raft_widths: tuple[float, ...]  # m, for each class of debris
    raft_shares: tuple[float, ...]  # of the flow's depth
    coarse_bed: bool  # whether each of these forms may lower HEC-18's figure
    wide_pier: bool
    cohesive: bool
    abutment_method: str

    @property
    def lowers_hec18(self) -> bool:
        return self.coarse_bed or self.wide_pier or self.cohesive


def read_rules(assumptions: Assumptions) -> Rules:
    floods, rafts, forms = (assumptions[name] for name in ("floods", "debris", "hec18"))
    chosen = FloodRules(floods["design_years"], floods["check_years"], floods["stand_in_factor"])
    method = assumptions["abutments"]["method"]
    widths, shares = ((0.0, *(rafts[name][key] for name in DEBRIS[1:])) for key in ("width_m", "depth_share"))
    faults = {
        "floods.design_years must be 2 or more, and less than check_years": not 2 <= chosen[0] < chosen[1],
        "floods.stand_in_factor and largest_flood must be 1 or more": min(chosen[2], floods["largest_flood"])
        < 1,
        "a substantial raft must be no smaller than a moderate one": widths[2] < widths[1]
        or shares[2] < shares[1],
        f"abutments.method must be one of {', '.join(ABUTMENT_RULES)}": method not in ABUTMENT_RULES,
    }
    for fault in (fault for fault, found in faults.items() if found):
        raise InputError(f"In the assumptions, {fault}.")
    return Rules(
        chosen,
        floods["longest_scaling"],
        floods["largest_flood"],
        widths,
        shares,
        abutment_method=method,
        **forms,
    )
