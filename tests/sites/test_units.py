import numpy as np
import pandas as pd
import pytest

from scourcast.sites import InputError, read_inventory
from scourcast.sites.units import display_unit, round_si, split_quantity


def parse_quantity(*arguments):
    figure, unit = split_quantity(*arguments)
    return round_si(figure * unit.factor)


@pytest.mark.parametrize(
    ("text", "dimension", "si"),
    [
        ("5ft", "length", 1.524),
        ("18 in", "length", 0.4572),
        ("6ft/s", "velocity", 1.8288),
        ("6 feet per second", "velocity", 1.8288),
        ("2 m s⁻¹", "velocity", 2),
        ("1.8mm", "grain", 0.0018),
        ("250 µm", "grain", 0.00025),
        ("36h", "time", 129600),
        ("1000 cfs", "discharge", 28.3168),
        ("12 m^3/s", "discharge", 12),
        ("1 sq mi", "area", 2589990),
        ("15", "angle", 15),
        ("1.3", "number", 1.3),
    ],
)
def test_typed_quantities(text, dimension, si):
    assert parse_quantity(text, dimension) == si


@pytest.mark.parametrize("text", ["5", "5 ft/s", "ft", "1,5m", "1e999m", "nan m", "5ft 6in", ""])
def test_a_length_needs_a_figure_and_a_unit_of_length(text):
    with pytest.raises(InputError, match="5ft or 5m"):
        parse_quantity(text, "length")


def test_a_system_gives_every_bare_unit_but_time():
    assert parse_quantity("5", "length", "us") == 1.524
    assert parse_quantity("2", "grain", "si") == 0.002
    assert display_unit("discharge", "si").label == "m³/s"
    with pytest.raises(InputError):
        parse_quantity("5", "time", "si")


def test_rounding_keeps_six_digits():
    values = np.exp(np.random.default_rng(0).uniform(-20, 20, 20_000))
    assert round_si(values).tolist() == [float(f"{value:.6g}") for value in values]
    np.testing.assert_array_equal(round_si([0, np.nan, -np.inf, -1.2345678]), [0, np.nan, -np.inf, -1.23457])


def test_feet_and_metres_give_the_same_numbers_even_at_ties():
    feet = np.arange(1, 48_000) / 1000
    metres = [f"{value * 0.3048:.7f}" for value in feet]  # exact
    us = read_inventory(pd.DataFrame({"width_ft": feet, "velocity_fps": feet, "depth_in": feet * 12}))
    si = read_inventory(pd.DataFrame({"width_m": metres, "velocity_mps": metres, "depth_m": feet * 0.3048}))
    pd.testing.assert_frame_equal(us.records, si.records, check_exact=True)
    assert (us.unit_system, si.unit_system) == ("us", "si")
