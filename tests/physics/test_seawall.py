import numpy as np
import pytest

from scourcast.physics.seawall import iribarren, wavelength, xie


def test_the_wavelength_solves_the_dispersion_relation_from_shallow_to_deep():
    depth = np.geomspace(0.01, 500, 30)
    k = 2 * np.pi / wavelength(8.0, depth)
    assert 9.81 * k * np.tanh(k * depth) == pytest.approx((2 * np.pi / 8) ** 2)


def test_xie_is_four_tenths_of_the_wave_where_sinh_is_one_and_fades_with_depth():
    k = np.arcsinh(1)
    period = 2 * np.pi / np.sqrt(9.81 * k * np.tanh(k))
    assert xie(wave_height=0.5, period=period, depth=1.0) == pytest.approx(0.2)
    assert (np.diff(xie(0.5, period, np.linspace(0.5, 10, 20))) < 0).all()


def test_iribarren_number_of_a_one_in_two_wall():
    assert iribarren(slope=0.5, wave_height=1.5613, period=5.0) == pytest.approx(2.5, rel=1e-4)
