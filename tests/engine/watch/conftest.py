import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pandas as pd
import pytest

from scourcast.engine import assess
from scourcast.engine.watch import bridge_triggers, watch

CFS = 0.3048**3
NOW = pd.Timestamp("2024-05-06 12:00Z")
PIER = {
    **{"pier_id": "1", "width_ft": 4, "length_ft": 30, "attack_angle": 0, "nose": "round", "d50_mm": 1},
    **{"discharge_cfs": 60_000, "return_period": 100, "velocity_fps": 8, "depth_ft": 25},
    **{"foundation_depth_ft": 9, "contraction_scour_ft": 1, "degradation_ft": 0},
}


def iso(hours):
    return (NOW + pd.Timedelta(hours=hours)).strftime("%Y-%m-%dT%H:%M:%SZ")


class Rivers:
    """Three like bridges, A, B and C, and files of readings. Flows are shares of the trigger; times, hours from NOW."""

    iso = staticmethod(iso)

    def __init__(self):
        self.inventory = pd.DataFrame([{"bridge_id": name, **PIER} for name in "ABC"])
        self.triggers = bridge_triggers(assess(self.inventory))
        self.trigger = self.triggers.bridges["close"].iloc[0] / CFS

    def rows(self, gauge, shares, qualifier=None, stages=None):
        """As the USGS API gives them. The `qualifier` is on the last flow."""

        def row(hours, code, value, unit):
            marked = [qualifier] if qualifier and code == "00060" and hours == max(shares) else None
            return {
                **{"monitoring_location_id": gauge, "parameter_code": code, "statistic_id": "00011"},
                **{
                    "time": iso(hours),
                    "value": None if value is None else str(value),
                    "unit_of_measure": unit,
                },
                "qualifier": marked,
            }

        flows = [row(at, "00060", share and share * self.trigger, "ft^3/s") for at, share in shares.items()]
        return flows + [row(at, "00065", stage, "ft") for at, stage in (stages or {}).items()]

    def page(self, rows, following=None):
        links = [{"rel": "next", "href": following}] if following else []
        features = [{"type": "Feature", "properties": row} for row in rows]
        return {
            "type": "FeatureCollection",
            "numberReturned": len(rows),
            "features": features,
            "links": links,
        }

    def series(self, shares, kind="R", issued=-1):
        """As NOAA gives them: in kcfs, with -999 for a missing flow."""
        data = [
            {"validTime": iso(at), "primary": 20 * (share or 0.1), "secondary": share * self.trigger / 1000}
            if share
            else {"validTime": iso(at), "primary": -999, "secondary": -999}
            for at, share in shares.items()
        ]
        return {
            **{"pedts": f"HGI{kind}G", "issuedTime": iso(issued) if data else "0001-01-01T00:00:00Z"},
            **{"primaryUnits": "ft", "secondaryUnits": "kcfs", "data": data},
        }

    def stageflow(self, observed, forecast=None):
        return {"observed": self.series(observed), "forecast": self.series(forecast or {}, "F")}

    def save(self, name, content):
        Path(name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return Path(name)

    def usgs(self, shares, gauge="USGS-00000001", name="usgs.json", **more):
        return self.save(name, self.page(self.rows(gauge, shares, **more)))

    def watch(self, *readings, gauges=None, hours=0, **options):
        """The table, by bridge. `gauges` are rows of the gauge table, or a gauge for each bridge."""
        gauges = gauges or {"A": "00000001"}
        rows = (
            gauges if isinstance(gauges, list) else [{"bridge_id": b, "gauge": g} for b, g in gauges.items()]
        )
        self.last = watch(self.triggers, pd.DataFrame(rows), readings, at=iso(hours), **options)
        return self.last.table().set_index("bridge_id")


@pytest.fixture(scope="session")
def made_rivers():
    return Rivers()


@pytest.fixture
def rivers(made_rivers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return made_rivers


class StandIn(ThreadingHTTPServer):
    """Both services, on loopback. `failures` maps a gauge to the answers that it gets before the true one."""

    daemon_threads = True

    def __init__(self, rivers):
        super().__init__(("127.0.0.1", 0), Handler)
        self.rivers, self.address = rivers, f"http://127.0.0.1:{self.server_port}"
        self.rows, self.noaa, self.failures, self.requests, self.page_rows = [], {}, {}, [], 50_000

    def handle_error(self, *_):
        """A client that timed out has hung up."""

    def usgs(self, path, query):
        if int(query.get("limit", 10)) > 50_000:
            return 400, {"code": "InvalidParameterValue"}
        start, end = query["time"].split("/")
        rows = [
            row
            for row in self.rows
            if row["monitoring_location_id"] in query["monitoring_location_id"].split(",")
            and row["parameter_code"] in query["parameter_code"].split(",")
            and start <= row["time"] <= end.replace("..", "9")
        ]
        first = int(query.get("offset", 0))
        last = first + min(int(query.get("limit", 10)), self.page_rows)
        following = (
            f"{self.address}{path}?{urlencode(query | {'offset': last})}" if last < len(rows) else None
        )
        return 200, self.rivers.page(rows[first:last], following)

    def answer(self, target):
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        for word, failures in self.failures.items():
            if word in target and failures:
                return failures.pop(0)
        if path == "/usgs/collections/continuous/items":
            return self.usgs(path, query)
        if document := self.noaa.get(path.removeprefix("/noaa/") + query.get("series", "")):
            return 200, document
        return (
            (503, {"code": 14})
            if "reaches" in path
            else (404, {"code": 5, "message": "could not find gauge ID"})
        )


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        status, body, *headers = self.server.answer(self.path)
        if status is None:
            time.sleep(body)
            return
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(*headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)


@pytest.fixture
def server(rivers, monkeypatch):
    with StandIn(rivers) as found:
        threading.Thread(target=found.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SCOURCAST_USGS_URL", f"{found.address}/usgs")
        monkeypatch.setenv("SCOURCAST_NOAA_URL", f"{found.address}/noaa")
        monkeypatch.delenv("USGS_API_KEY", raising=False)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.setenv(name, "127.0.0.1")
        yield found
        found.shutdown()
