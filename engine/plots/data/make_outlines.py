"""Write outlines.npz: python make_outlines.py counties-10m.json countries-50m.json"""

import json
import sys
from itertools import chain
from pathlib import Path

import numpy as np

STEP = 0.002  # degrees; engine.plots.outlines reads it from the file
LEFT_OUT = {"010", "840", "630", "850", "316", "580", "016"}  # Antarctica, and what the Census Bureau draws


def read(path: str) -> tuple[dict, list[np.ndarray]]:
    topology = json.loads(Path(path).read_text(encoding="utf-8"))
    scale, origin = (topology["transform"][key] for key in ("scale", "translate"))
    return topology["objects"], [np.cumsum(arc, axis=0) * scale + origin for arc in topology["arcs"]]


def outer_rings(shape: dict, arcs: list[np.ndarray]) -> list[np.ndarray]:
    polygons = [shape["arcs"]] if shape["type"] == "Polygon" else shape["arcs"]
    rings = [np.vstack([arcs[at] if at >= 0 else arcs[~at][::-1] for at in rings[0]]) for rings in polygons]
    return [np.unwrap(ring, period=360, axis=0) for ring in rings]


def packed(name: str, lines: list[np.ndarray], grain: int = 1) -> dict:
    """Whole steps from each point to the next, which compress well."""
    lines = [np.rint(line / STEP / grain).astype(np.int32) * grain for line in lines]
    lines = [line[np.r_[True, np.diff(line, axis=0).any(axis=1)]] for line in lines]
    steps = np.diff(np.vstack(lines), axis=0, prepend=0).astype(np.int32)
    return {
        f"{name}_steps": steps.T.copy(),
        f"{name}_sizes": np.array([len(line) for line in lines], np.int32),
    }


def named(shape: dict, arcs: list[np.ndarray]) -> tuple[str, float, float, float]:
    """A name, with the centroid and the root of the area of its largest part."""

    def measures(ring: np.ndarray) -> tuple[float, float, float]:
        cross = ring[:-1, 0] * ring[1:, 1] - ring[1:, 0] * ring[:-1, 1]
        east, north = cross @ (ring[:-1] + ring[1:]) / (3 * cross.sum() or 1)
        return east, north, abs(cross.sum() / 2) ** 0.5

    return shape["properties"]["name"], *max(map(measures, outer_rings(shape, arcs)), key=lambda m: m[2])


def main(united_states: str, world: str) -> None:
    (us, us_arcs), (abroad, arcs) = read(united_states), read(world)
    states, counties = us["states"]["geometries"], [c for c in us["counties"]["geometries"] if c.get("arcs")]
    countries = [shape for shape in abroad["countries"]["geometries"] if shape.get("id") not in LEFT_OUT]
    names = [named(shape, arcs) for shape in countries] + [named(s, us_arcs) for s in states + counties]
    np.savez_compressed(
        Path(__file__).with_name("outlines.npz"),
        step=STEP,
        **packed("countries", list(chain(*(outer_rings(shape, arcs) for shape in countries))), grain=10),
        **packed("states", list(chain(*(outer_rings(shape, us_arcs) for shape in states)))),
        **packed("counties", [np.unwrap(arc, period=360, axis=0) for arc in us_arcs]),
        names=np.array([name[0].encode() for name in names]),
        name_places=np.rint(np.array([name[1:] for name in names]).T * 100).astype(np.int32),
        name_is_county=np.arange(len(names)) >= len(names) - len(counties),
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
