import json
from pathlib import Path

import pandas as pd
import pytest

from scourcast.app.watch import watch_to_folder

KENTUCKY = Path(__file__).parents[4] / "shared/data/hydrograph/03287500_uv.txt"
FILES = ("watch", "piers.csv", "--gauges", "gauges.csv", "-o", "out")


@pytest.fixture
def night(scourcast, rivers):
    rivers.inventory[:1].to_csv("piers.csv", index=False)
    rivers.save("gauges.csv", "Bridge;Gage\nA;00000001\n")

    def run(shares, hours=0, *more):
        return scourcast(*FILES, "--readings", rivers.usgs(shares), *more, "--at", rivers.iso(hours))

    return run


def test_the_exit_code_follows_the_night(night, scourcast, rivers):
    codes = [night({hour: share}, hour).code for hour, share in ((0, 0.6), (3, 0.72), (6, 1.1), (11, 0.1))]
    assert codes == [0, 5, 6, 6]
    assert scourcast("watch", "--inspected", "a", "--at", rivers.iso(12), "-o", "out").code == 0
    assert [night({13: 0.1}, 13).code, night({13: 0.1}, 19).code] == [0, 4]
    assert scourcast("watch", "--inspected", "A", "-o", "elsewhere").code == 1
    assert sorted(path.name for path in Path("out").glob("watch*")) == [
        "watch-state.sqlite",
        "watch.csv",
        "watch.html",
    ]


def test_a_file_that_fails_is_reported(night, rivers):
    rivers.save("gauges.csv", "bridge_id,gauge\nA,00000001\n,00000002\n")
    done = night({0: 0.1}, 0, "00000009.json", "--json")
    figures = json.loads(done.out)
    assert (done.code, figures["bridges"][0]["action"], len(figures["problems"])) == (3, "normal", 2)
    assert "00000009.json" in done.err and "00000009.json" in Path("out/watch.html").read_text(
        encoding="utf-8"
    )


@pytest.mark.parametrize(
    "words", [("--at", "last night"), ("--every", "15"), ("--every", "1h", "--at", "2024-01-01")]
)
def test_wrong_usage(night, scourcast, words):
    assert scourcast(*FILES, *words).code == 2
    assert not Path("out").exists()


def test_every_goes_on_through_a_failed_pass_and_sees_new_files(night, scourcast, rivers, monkeypatch):
    Path("drop").mkdir()
    now = pd.Timestamp.now("UTC").floor("s").isoformat()
    steps = [
        lambda: rivers.save("gauges.csv", ""),
        lambda: rivers.save("gauges.csv", "bridge_id,gauge\nA,ABCD1\n"),
        lambda: rivers.save("drop/ABCD1.csv", f"time,flow_cfs\n{now},{rivers.trigger / 2}\n"),
        lambda: rivers.inventory[:1].assign(foundation_depth_ft=4).to_csv("piers.csv", index=False),
        lambda: rivers.save("piers.csv", "half saved"),
    ]
    actions = []

    def between_passes(seconds):
        actions.append(pd.read_csv("out/watch.csv")["action"][0])
        if not steps:
            raise KeyboardInterrupt
        steps.pop(0)()

    monkeypatch.setattr("scourcast.app.commands.watch.sleep", between_passes)
    done = scourcast(*FILES, "--readings", "drop", "--every", "15min")
    assert actions == [*["no data"] * 3, "normal", "close", "close"]
    assert "this pass failed" in done.err and "earlier triggers stay in use" in done.err


def test_the_page_charts_each_bridge_and_keeps_names_as_text(rivers):
    names = ["<script>A</script>", "=B", "C"]
    gauges = pd.DataFrame({"bridge_id": names[:2], "gauge": "ABCD1", "area_ratio": [1, 0.1]})
    readings = [rivers.save("flow.json", rivers.stageflow({-9: 0.2, -1: 0.5, 0: 0.5}, {6: 1.5, 12: 1}))]
    inventory = rivers.inventory.assign(bridge_id=names)
    figures = watch_to_folder(inventory, gauges, readings, Path("out"), at=rivers.iso(0))
    page = Path("out/watch.html").read_text(encoding="utf-8")
    assert figures["headline"] == "Close 1 bridge. No data for 1 bridge." and figures["headline"] in page
    assert page.count("<svg") == 2 and "2024-05-06 12:00 UTC" in page and "3 h to the trigger" in page
    assert names[0] not in page and "&lt;script&gt;A" in page
    assert pd.read_csv("out/watch.csv")["bridge_id"].tolist() == [names[0], "C", "'=B"]


@pytest.mark.skipif(not KENTUCKY.exists(), reason="the USGS record is not part of the project")
@pytest.mark.parametrize(("trigger", "last"), [(50_000, "close"), (70_000, "inspect")])
def test_the_kentucky_river(rivers, trigger, last):
    """The flow record stops at 65,000 cfs, 0.8 ft below the crest."""
    gauges = [{"bridge_id": "A", "gauge": "03287500", "area_ratio": rivers.trigger / trigger}]
    times = [
        pd.Timestamp(f"2014-02-{day}Z") - pd.Timestamp(rivers.iso(0))
        for day in ("03T00", "05T07", "05T21", "12T00")
    ]
    rows = [rivers.watch(KENTUCKY, gauges=gauges, hours=at / pd.Timedelta("1h")).loc["A"] for at in times]
    assert [row["action"] for row in rows] == [
        "normal",
        "inspect" if last == "close" else "normal",
        last,
        last,
    ]
    assert "hides the crest" in rows[-1]["reason"]
