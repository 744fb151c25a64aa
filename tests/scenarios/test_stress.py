import numpy as np
import pandas as pd
import pytest

from scourcast.scenarios.definitions import BUILT_IN, with_built_in
from scourcast.scenarios.stress import file_values, stress
from scourcast.sites import knik_river, read_inventory
from scourcast.sites.errors import InputError
from scourcast.sites.gaps import prepare

BASELINE, Q99, FLOW, VCT, BOTH = range(5)
FOOT = 0.3048


def field_stress(seed=None, **columns):
    piers = prepare(read_inventory(pd.DataFrame({"bridge_id": "A", "width_m": 2.0, "d50_mm": 1.0} | columns)))
    return stress(piers.conditions, piers.bridge, BUILT_IN, seed=seed)


def test_published_inputs_follow_equations_6_to_11():
    piers = prepare(knik_river(), "published")
    base = piers.conditions
    got = stress(base, piers.bridge, BUILT_IN, file_values(base))

    def rank(values):
        return pd.Series(values).rank(pct=True).to_numpy()

    def raised(values):
        return values + rank(values) * np.maximum(np.percentile(values, 99) - values, 0)

    v0, y0, r_v, r_y = base.velocity, base.depth, rank(base.velocity), rank(base.depth)
    bed, coarse = (base.d50, base.sigma_g), (raised(base.d50), raised(base.sigma_g))
    flow = (v0 * (1.45 + 0.60 * r_v), y0 * (1.35 + 0.45 * r_y))
    lasting = (0.65 - 0.15 * r_v, 3 + 3 * r_v)
    expected = {
        BASELINE: (v0, y0, *bed, 1, 1),
        Q99: (raised(v0), raised(y0), *coarse, 1, 1),
        FLOW: (*flow, *coarse, 1, 1),
        VCT: (v0 * (1 + 0.1 * r_v), y0 * (1 + 0.05 * r_y), *bed, *lasting),
        BOTH: (*flow, *coarse, *lasting),
    }
    for at, (v, y, d50, sigma, on_vc, on_t) in expected.items():
        vc = 2.6 * np.sqrt(32.174 * d50 / FOOT) * sigma**0.15 * FOOT * (y / y0) ** -0.12
        minutes = 60 * (y / v) * (v / vc) ** 1.35 * (y / y0) ** 0.55
        if at == BASELINE:
            minutes = np.clip(60 * (y / v) * (v / vc) ** 1.25, 20, 30240)
        wanted = {
            "velocity": v,
            "depth": y,
            "d50": d50,
            "critical_velocity": vc * on_vc,
            "duration": 60 * minutes * on_t,
        }
        for name, values in wanted.items():
            assert got[name][at] == pytest.approx(values, rel=1e-3), (at, name)


def test_field_gives_every_pier_the_full_stress():
    got = field_stress(velocity_mps=[1.0, 1.5], depth_m=[6.0, 4.0], duration_h=10)
    assert got["velocity"][:, 0] == pytest.approx([1, 1.5, 2.05, 1.1, 2.05])
    assert got["depth"][:, 1] == pytest.approx([4, 6, 7.2, 4.2, 7.2])
    vc, hours = got["critical_velocity"][:, 0], got["duration"][:, 0] / 3600
    assert vc[[FLOW, BOTH]] / vc[0] == pytest.approx([1.8**-0.12, 0.5 * 1.8**-0.12])
    growth = 2.05**0.35 * 1.8 ** (1.55 + 0.12 * 1.35)
    assert hours[[BASELINE, FLOW, BOTH]] == pytest.approx([10, 10 * growth, 60 * growth])
    assert "d50" not in got


def test_field_holds_the_froude_number_to_one_or_the_baselines():
    got = field_stress(velocity_mps=[2.8, 5.0], depth_m=[1.0, 1.0])
    froude = got["velocity"] / np.sqrt(9.81 * got["depth"])
    assert froude[FLOW] == pytest.approx([1.0, froude[BASELINE, 1]], rel=1e-3)


def test_a_dry_record_stays_dry_unless_its_bridge_wets_it():
    got = field_stress(velocity_mps=[0.0, 2.0], depth_m=[0.0, 3.0])
    assert got["depth"][:, 0].tolist() == [0, 3, 0, 0, 0]
    assert got["duration"][[BASELINE, FLOW, BOTH], 0].tolist() == [1200] * 3
    assert all(np.isfinite(values).all() for values in got.values())


def test_noise_follows_the_seed_and_the_record_not_its_place():
    velocity = np.linspace(0.5, 1.5, 2000).round(4)
    first = field_stress(1, velocity_mps=velocity, depth_m=5.0)["velocity"][FLOW]
    assert (field_stress(1, velocity_mps=velocity[::-1], depth_m=5.0)["velocity"][FLOW] == first[::-1]).all()
    assert (field_stress(2, velocity_mps=velocity, depth_m=5.0)["velocity"][FLOW] != first).mean() > 0.99
    noise = (first / (2.05 * velocity) - 1) / 0.03
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.07)


def test_a_version_1_scenario_file_adds_to_the_built_in_five(tmp_path):
    path = tmp_path / "own.toml"
    text = 'format_version = 1\n[[scenario]]\nname = "Melt"\nvelocity = 1.2\nduration = [2, 8]\n'
    path.write_text(text, encoding="utf-8-sig")
    *built_in, melt = with_built_in(path)
    assert tuple(built_in) == BUILT_IN
    assert (melt.name, melt.velocity, melt.duration) == ("Melt", (1.2, 0), (2, 8))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[scenario]]\nname = "a"\nvelocty = 2', "unknown key 'velocty'"),
        ('[[scenario]]\nname = "a"\nvelocity = 0.5', "from 1 to 5"),
        ('[[scenario]]\nname = "a"\ndepth = nan', "from 1 to 5"),
        ('[[scenario]]\nname = "a"\ndepth = "2"', "must be a number"),
        ('[[scenario]]\nname = "q99"', "'q99' is taken"),
        ("[[scenario]]\nvelocity = 2", "needs a name"),
        ('format_version = 2\n[[scenario]]\nname = "a"', "format_version 2"),
        ("[melt]\nvelocity = 2", r"\[\[scenario\]\]"),
        ("[[scenario]]\nname = a", "line 2"),
        ("".join(f'[[scenario]]\nname = "s{n}"\n' for n in range(46)), "limit of 50"),
    ],
    ids=range(10),
)
def test_a_bad_scenario_file_names_its_fault(tmp_path, text, message):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        with_built_in(tmp_path / "own.toml")
