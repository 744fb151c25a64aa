"""The pier table as GeoJSON (RFC 7946), for a GIS."""

from pathlib import Path

import pandas as pd

from ..sites.conditions import Floats

_BATCH = 20_000


def write_geojson(table: pd.DataFrame, longitude: Floats, latitude: Floats, path: Path) -> None:
    """A point for each row. A row without a position is kept, with a null geometry."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write('{"type":"FeatureCollection","features":[')
        for first in range(0, len(table), _BATCH):
            rows = slice(first, first + _BATCH)
            properties = (
                table.iloc[rows].to_json(orient="records", lines=True, double_precision=12).splitlines()
            )
            points = zip(longitude[rows].tolist(), latitude[rows].tolist(), properties, strict=True)
            for number, (east, north, row) in enumerate(points, first):
                geometry = "null" if pd.isna(east) else f'{{"type":"Point","coordinates":[{east},{north}]}}'
                file.write(
                    f'{"," if number else ""}\n{{"type":"Feature","geometry":{geometry},"properties":{row}}}'
                )
        file.write("\n]}\n")
