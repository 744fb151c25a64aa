"""Seeded random bridges that use every kind of input."""

import numpy as np
import pandas as pd

FLOODS = {10: 0.55, 100: 1.0, 500: 1.35, 1000: 1.5}  # discharge over the 100-year flood's


def random_foundations(rng, count):
    """Piers and abutments, three to a bridge on average, in their 100-year flood."""
    bridge = np.sort(rng.integers(0, count // 3, count))

    def spread(low, high, shared=False):
        values = np.exp(rng.uniform(np.log(low), np.log(high), count)).round(3)
        return values[bridge] if shared else values

    def some(share, shared=False):
        return (rng.random(count)[bridge] if shared else rng.random(count)) < share

    def only(rows, **columns):
        return {name: pd.Series(values, range(count)).where(rows) for name, values in columns.items()}

    abutment = some(0.25)
    pier, nose = ~abutment, rng.choice(["round", "square", "sharp", "circular"], count)
    width, depth, velocity, d50 = spread(0.4, 3), spread(0.8, 9), spread(0.5, 3.5), spread(0.2, 60)
    length = np.where(nose == "circular", width, width * spread(1.5, 15))
    footing, nchrp = pier & some(0.3, True) & some(0.9), abutment & some(0.5)
    piles, opening, elevations, deck = (
        footing & some(0.5),
        some(0.35, True),
        some(0.5, True),
        some(0.25, True),
    )
    water, mean_depth, channel = spread(50, 500, True), spread(2, 6, True), spread(20, 120, True)
    discharge, chord = (
        (channel * mean_depth * spread(0.8, 2.5, True)).round(),
        mean_depth * spread(0.7, 1.6, True),
    )
    embankment, q1 = spread(5, 150), velocity * depth * spread(0.3, 1)
    return pd.DataFrame(
        {
            "bridge_id": [f"Bridge {number}" for number in bridge],
            "pier_id": (pd.Series(bridge).groupby(bridge).cumcount() + 1).astype(str),
            "kind": np.where(abutment, "abutment", "pier"),
            "discharge_cms": discharge,
            "velocity_mps": velocity,
            "depth_m": depth,
            "d50_mm": d50,
            "degradation_m": spread(0.01, 1.5, True),
            **only(
                pier,
                width_m=width,
                length_m=length,
                nose=nose,
                attack_angle=rng.choice([0, 0, 0, 4, 12, 35, 70], count),
            ),
            **only(
                pier & some(0.8),
                debris=rng.choice(["insignificant", "insignificant", "moderate", "substantial"], count),
            ),
            **only(some(0.3), sigma_g=spread(1.3, 5), d84_mm=d50 * spread(1.3, 4)),
            **only(some(0.15) & (d50 < 2), bed="cohesive"),
            **only(pier & some(0.2), pier_type="group"),
            **only(some(0.1), duration_h=spread(1, 900), critical_velocity_mps=spread(0.2, 3)),
            **only(some(0.05), rock_depth_m=spread(1, 12)),
            **only(some(0.08, True), scour_m=spread(0.1, 3)),
            **only(elevations, bed_elevation_m=water - depth),
            **only(
                some(0.6, True), channel_stability=rng.choice(["stable", "stable", "unstable"], count)[bridge]
            ),
            **only(~opening & ~nchrp, contraction_scour_m=spread(0.01, 2.5)),
            **only(
                opening,
                channel_width_m=channel,
                opening_width_m=channel * spread(0.5, 1.05, True),
                channel_discharge_cms=discharge * spread(0.6, 1, True),
                channel_depth_m=mean_depth,
                opening_depth_m=mean_depth * spread(0.85, 1.1, True),
                energy_slope=spread(0.1, 5, True) / 1000,
            ),
            **only(deck, deck_thickness_m=spread(0.6, 2.5, True)),
            **only(deck & elevations, low_chord_elevation_m=water + np.maximum(chord - mean_depth, -0.5)),
            **only(deck & ~elevations, low_chord_height_m=chord),
            **only(
                footing,
                footing_width_m=width * spread(1.3, 3),
                footing_length_m=length * 1.1 + 2 * width,
                footing_thickness_m=spread(0.5, 2),
                footing_top_depth_m=spread(0.5, 4) - np.where(piles, 2.5, 0.8),
                footing_overhang_m=width * spread(0.1, 1),
            ),
            **only(
                piles,
                pile_width_m=spread(0.25, 0.6),
                pile_spacing_m=spread(0.9, 1.8),
                piles_across=rng.integers(2, 5, count),
                pile_rows=rng.integers(2, 7, count),
                pile_shape=rng.choice(["round", "square"], count),
            ),
            **only(
                abutment,
                abutment_shape=rng.choice(["spill-through", "vertical", "wing wall"], count),
                embankment_length_m=embankment,
                embankment_angle=spread(60, 130),
                floodplain_width_m=embankment * spread(1, 3),
            ),
            **only(
                nchrp,
                approach_depth_m=depth * spread(0.8, 1.2),
                approach_unit_discharge_m2ps=q1,
                opening_unit_discharge_m2ps=q1 * spread(1, 3),
            ),
            **only(
                abutment & ~nchrp,
                blocked_area_m2=embankment * depth * 0.6,
                blocked_discharge_cms=embankment * q1 * 0.4,
            ),
        }
    )


def in_floods(rng, foundations):
    """One to four rows a foundation. Some bridges give no discharges, and some flows no return period."""
    bridge = pd.factorize(foundations["bridge_id"])[0]
    count, rows = bridge.max() + 1, []
    # Past the design flood the road may be overtopped, and the flow slow.
    speeds = {10: 0.35, 100: 0, 500: rng.choice([0.35, 0.35, -0.3], count)[bridge], 1000: 0.35}
    for (years, size), kept in zip(FLOODS.items(), (0.4, 0.95, 0.55, 0.1), strict=True):
        flood = foundations.assign(return_period=np.where(rng.random(count)[bridge] < 0.07, np.nan, years))
        flood["velocity_mps"] *= size ** speeds[years]
        flood[[name for name in flood if "discharge" in name]] *= size
        depths = ["depth_m", "channel_depth_m", "opening_depth_m", "approach_depth_m", "blocked_area_m2"]
        flood[[*depths, "contraction_scour_m"]] *= size**0.55
        rows.append(flood[rng.random(count)[bridge] < kept])
    table = pd.concat(rows).sort_index(kind="stable")
    ungauged = (rng.random(count) < 0.15)[bridge[table.index]] & table["opening_width_m"].isna()
    return table.assign(discharge_cms=table["discharge_cms"].mask(ungauged)).reset_index(drop=True)
