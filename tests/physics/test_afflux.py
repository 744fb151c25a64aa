import pytest

from scourcast.physics import afflux


@pytest.mark.parametrize(
    ("formula", "froude", "ratio"),
    [
        (afflux.mamak_linear, 0.4, 0.3656),
        (afflux.mamak_nonlinear, 0.4, 0.2412),
        (afflux.niazkar_genetic, 0.4, 0.2909),
        (afflux.niazkar_genetic, 1.5, 0.5920),
        (afflux.niazkar_hybrid, 0.1, 0.03271),
        (afflux.niazkar_hybrid, 0.4, 0.2849),
    ],
)
def test_arch_formulas_worked_by_hand(formula, froude, ratio):
    assert formula(depth=2, froude=froude, blockage=0.4, upstream_blockage=0.5) == pytest.approx(
        2 * ratio, rel=1e-3
    )


def test_yarnell_agrees_with_its_velocity_head_form():
    head = 1.5**2 / (2 * 9.81)
    expected = 2 * 1.25 * (1.25 + 10 * head / 3 - 0.6) * (0.2 + 15 * 0.2**4) * head
    assert afflux.yarnell(3, 1.5 / (9.81 * 3) ** 0.5, 0.2, 1.25) == pytest.approx(expected)


def test_a_choked_opening_needs_all_the_energy_of_the_flow():
    discharge = 0.5 * 9.81**0.5 / (1 - afflux.choking_blockage(0.5))  # for each metre, from a flow 1 m deep
    assert 1.5 * (discharge**2 / 9.81) ** (1 / 3) == pytest.approx(1 + 0.5**2 / 2)
