import numpy as np
import pytest

from scourcast.engine.models.pier import flow_model, load_model
from scourcast.sites.errors import UsageError

FLOW = load_model().flow


def test_a_wider_pier_or_a_larger_basin_never_gets_a_smaller_flow_and_none_gets_an_absurd_one():
    sizes, same = np.geomspace(1, 1e4, 30), np.ones(30)
    for width, area in ((sizes / 100, same * np.nan), (sizes / 100, same * 1e9), (same, sizes**3)):
        velocity, depth = FLOW.estimate(width, area)
        assert (np.diff(velocity) >= 0).all() and (np.diff(depth) >= 0).all() and depth[-1] > depth[0]
        assert velocity.min() > 0.3 and velocity.max() < 5 and depth.min() > 0.3 and depth.max() < 30


def test_only_the_rows_with_an_estimated_flow_get_a_wider_bound(as_conditions):
    before = load_model().predict(as_conditions({"width_m": [1, 1], "velocity_mps": 1.5, "depth_m": 3}))
    after = FLOW.widen(before, np.array([True, False]))
    assert after.upper[0] > before.upper[0] == after.upper[1] and (after.scour == before.scour).all()


def test_the_published_method_has_no_flow_estimate():
    with pytest.raises(UsageError, match="field method"):
        flow_model(load_model("published"))
