"""The lines that lead to contraction scour."""

from math import isnan

from ...physics.contraction import discharge_below_deck, separation_thickness
from ...physics.threshold import FINEST
from .cases import Case
from .working import Working


def grain(work: Working, case: Case) -> None:
    """The size in the equations of Laursen and of NCHRP 24-20."""
    note = "the least that the equations take" if case.own.d50 < FINEST else ""
    work.given("median grain", "D_m", max(case.own.d50, FINEST), note=note)


def _clear_water(work: Working) -> str:
    return f"({work.constant(0.025, -1)} × Q_2^2 / ((1.25 × D_m)^(2/3) × W_2^2))^(3/7)"


def _free_flow(work: Working, case: Case, live: bool) -> None:
    flow, found = case.flow, case.opening
    work.given("channel width", "W_1", flow.channel_width)
    work.given("opening width", "W_2", flow.opening_width)
    work.given("channel flow", "Q_1", flow.channel_discharge, "discharge")
    work.given("flow in the opening", "Q_2", flow.opening_discharge, "discharge")
    work.given("channel depth", "y_1", flow.channel_depth)
    work.given("depth in the opening", "y_0", flow.opening_depth)
    grain(work, case)
    work.step("channel velocity", "V_1", "Q_1 / (W_1 × y_1)", found.channel_velocity, "velocity")
    critical = f"{work.constant(6.19, 0.5)} × y_1^(1/6) × D_m^(1/3)"
    work.step("critical velocity, Eq. 6.1", "V_c", critical, found.critical_velocity, "velocity")
    if live:
        why = "the worst case, with no energy slope" if isnan(flow.energy_slope) else ""
        work.given("transport exponent", "k_1", found.k1, None, why)
        equation = "y_1 × (Q_2 / Q_1)^(6/7) × (W_1 / W_2)^k_1"
        work.step("live bed (V_1 > V_c), Eq. 6.2", "y_2", equation, found.free_depth)
    else:
        work.step("clear water (V_1 ≤ V_c), Eq. 6.4", "y_2", _clear_water(work), found.free_depth)
    work.step("free-flow contraction scour", "Z_f", "max(y_2 − y_0, 0)", found.free)


def _pressure_flow(work: Working, case: Case, live: bool) -> None:
    flow, found = case.flow, case.opening
    upstream, chord, deck = flow.deck_depth, flow.low_chord_height, flow.deck_thickness
    work.given("depth upstream", "h_u", upstream)
    work.given("low chord's height", "h_b", chord)
    depth, share, weir = "h_u", "", ""
    if not isnan(deck):
        work.given("deck thickness", "T_d", deck)
        below = discharge_below_deck(1.0, upstream, chord, deck)
        work.step("flow below the deck, Eq. 6.15", "s", "min((h_b + T_d) / h_u, 1)^(8/7)", below, None)
        depth, share, weir = "min(h_u, h_b + T_d)", " / s", " / min(T_d / (h_u − h_b), 1)^0.1"
    words, note = "scoured depth under it", ""
    if isnan(found.free_depth):
        equation = f"{depth} / s^(6/7)" if share else depth
        note = "No opening is described: it is taken to narrow nothing."
    else:
        equation = f"{depth} × (Q_2 / Q_1{share})^(6/7) × (W_1 / W_2)^k_1" if live else "y_2"
    work.step(words, "y_2p", equation, found.pressure_depth, note=note)
    thickness = separation_thickness(upstream, chord, upstream if isnan(deck) else deck)
    work.step(
        "separation zone, Eq. 6.16", "t", f"0.5 × h_b × (h_b × (h_u − h_b) / h_u^2)^0.2{weir}", thickness
    )
    work.step("pressure-flow scour, Eq. 6.14", "Z_p", "max(y_2p + t − h_b, 0)", found.pressure)


def contraction_lines(work: Working, case: Case) -> None:
    """They end in Z_c."""
    found, parts = case.opening, []
    live = found.channel_velocity > found.critical_velocity
    if not isnan(found.free):
        _free_flow(work, case, live)
        parts.append("Z_f")
    if not isnan(found.pressure):
        _pressure_flow(work, case, live)
        parts.append("Z_p")
    stated = not isnan(case.flow.contraction_scour)
    if not parts:
        work.given(
            "contraction scour",
            "Z_c",
            found.scour,
            note="from the inventory's rows" if stated else "none given",
        )
        return
    if stated:
        work.given(
            "stated contraction scour", "Z_i", case.flow.contraction_scour, note="from the inventory's rows"
        )
        parts.append("Z_i")
    work.step("contraction scour", "Z_c", deepest(parts), found.scour)


def deepest(parts: list[str], choose: str = "max") -> str:
    return parts[0] if len(parts) == 1 else f"{choose}({', '.join(parts)})"
