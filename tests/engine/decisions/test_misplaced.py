"""A row or a name in the wrong place must not take a foundation's danger with it."""

import pandas as pd
import pytest

from scourcast.engine import assess, bridge_table
from scourcast.sites.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

HEADER = (
    "bridge_id,pier_id,width_m,velocity_mps,depth_m,foundation_depth_m,attack_angle,debris,return_period,"
    "discharge_cms,contraction_scour_m,degradation_m,abutments\n"
)
DEEP = "Mill Road,1,1,2,3,20,0,none,500,300,0,0,on rock\n"
SHALLOW = "Mill Road,2,1,2,3,1,0,none,500,300,0,0,on rock\n"
OTHER = DEEP.replace("Mill Road", "Oak")


@pytest.fixture
def statuses(tmp_path):
    def run(text, **settings):
        (tmp_path / "in.csv").write_text(text)
        return bridge_table(assess(tmp_path / "in.csv", **settings)).set_index("bridge_id")["status"]

    return run


def test_a_row_sorted_above_the_header_stops_the_run(statuses):
    assert statuses(HEADER + DEEP + SHALLOW)["Mill Road"] == "critical"
    with pytest.raises(InputError, match="row 2 has figures, but stands above the header"):
        statuses("County bridges\n" + SHALLOW + HEADER + DEEP)


@pytest.mark.parametrize(
    "title", ["Surveyed,2024,5", "1,2,3,4,5,6,7,8,9,10,11,12,13", "# " + SHALLOW.strip()]
)
def test_a_title_may_hold_figures(statuses, title):
    assert statuses(f"{title}\n{HEADER}{DEEP}")["Mill Road"] == "adequate"


@pytest.mark.parametrize("gap", ",;\t")
def test_a_row_pasted_into_one_cell_clears_nothing_at_its_bridge(statuses, gap):
    found = statuses(f'{HEADER}{DEEP}{OTHER}"{SHALLOW.strip().replace(",", gap)}"\n')
    assert (found["Mill Road"], found["Oak"]) == ("incomplete", "adequate")


@pytest.mark.parametrize(
    ("header", "message"), [("Crossing", "names a bridge"), ("brdge", "looks like bridge_id")]
)
def test_one_bridges_floods_do_not_serve_the_others(statuses, header, message):
    floods = pd.DataFrame({"return_period": [2, 100, 500], "discharge_cms": [50, 200, 300]})
    assert set(statuses(HEADER + DEEP + OTHER, quantiles=floods.assign(source="USGS"))) == {"adequate"}
    with pytest.raises(InputError, match=f"column '{header}' {message}"):
        statuses(HEADER + DEEP + OTHER, quantiles=floods.assign(**{header: "Oak"}))
