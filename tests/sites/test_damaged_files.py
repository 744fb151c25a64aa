"""Whatever a file holds, the reader gives a sound table or a clear error."""

import csv
import io
import random
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scourcast.sites import InputError, read_inventory
from scourcast.sites.bundled import FIELD_FILE
from scourcast.sites.inventory import INVENTORY_COLUMNS
from scourcast.sites.tables import read_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")

ROUNDS = 250
COLUMNS = INVENTORY_COLUMNS
SAMPLE = pd.read_csv(FIELD_FILE)[::200].drop(columns=["source", "timing"])
SNIPPETS = [
    b'"',
    b"'",
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"\xc3",
    b"#",
    b"-",
    b"e9",
    b"9" * 30,
    b"Total",
]


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        patch = rng.choice(
            [rng.choice(SNIPPETS), rng.choice(SNIPPETS), rng.randbytes(1), data[other : other + 40], b""]
        )
        data[at : at + rng.choice([0, 1, len(patch), len(patch), 20])] = patch
    return bytes(data[: rng.randrange(len(data) + 1)] if rng.random() < 0.1 else data)


def damaged_inside(data, rng):
    """A workbook whose archive is whole but whose XML is not."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        victim = rng.choice(
            [name for name in old.namelist() if name.startswith("xl/") and "theme" not in name]
        )
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), rng) if name == victim else old.read(name))
    return result.getvalue()


def is_read(source):
    try:
        table = read_table(source, COLUMNS)
    except InputError as error:
        assert 20 < len(str(error)) < 4000
        return False
    rows = table.records["source_row"]
    assert rows.is_monotonic_increasing and rows.is_unique and table.problems["source_row"].isin(rows).all()
    for column in COLUMNS:
        if column.numeric and column.name in table.records:
            values = table.records[column.name].dropna()
            assert np.isfinite(values).all() and values.between(column.low, column.high).all()
    return True


@pytest.mark.parametrize(
    ("write", "damage"),
    [
        (lambda file: SAMPLE.to_csv(file, index=False), damaged),
        (lambda file: SAMPLE.to_csv(file, sep=";", decimal=",", encoding="cp1252"), damaged),
        (lambda file: SAMPLE.to_csv(file, sep="\t", encoding="utf-16"), damaged),
        (lambda file: SAMPLE.to_parquet(file), damaged),
        (lambda file: SAMPLE.to_excel(file), damaged),
        (lambda file: SAMPLE.to_excel(file), damaged_inside),
    ],
)
def test_damaged_files(write, damage, tmp_path):
    write(whole := io.BytesIO())
    path, rng, outcomes = tmp_path / "piers", random.Random(1), set()
    for _ in range(ROUNDS):
        path.write_bytes(damage(whole.getvalue(), rng))
        outcomes.add(is_read(path))
    assert outcomes == {True, False}


def test_random_bytes(tmp_path):
    path, rng = tmp_path / "piers", random.Random(2)
    for start in [b"", b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"PAR1", b"\xff\xfe"] * 20:
        path.write_bytes(start + rng.randbytes(rng.choice([1, 10, 3000])))
        assert not is_read(path)


ANYTHING = (
    st.text("0123456789.,-+e :/'\"\nftm#", max_size=12)
    | st.text()
    | st.floats()
    | st.integers()
    | st.datetimes()
    | st.none()
)


@settings(max_examples=ROUNDS // 2)
@given(st.lists(st.lists(ANYTHING, min_size=6, max_size=6), min_size=1, max_size=4))
def test_any_cells(rows):
    is_read(
        pd.DataFrame(
            rows, columns=["pier_id", "width_m", "velocity_fps", "depth_m", "nose", "date"], dtype=object
        )
    )


@given(
    st.lists(st.tuples(st.text("ab,;\"' \t", max_size=8), st.integers(1, 9999)), min_size=1, max_size=8),
    st.sampled_from([",.", ";,", ";.", "\t,", "\t.", "|."]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_dialect_gives_the_figures_that_were_written(tmp_path_factory, rows, marks, quoting, encoding):
    frame = pd.DataFrame([(note, "é", cm / 100, 1.5, 2) for note, cm in rows])
    frame.columns = ["note", "pier_id", "width_m", "velocity_mps", "depth_m"]
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    frame.to_csv(path, index=False, sep=marks[0], decimal=marks[1], quoting=quoting, encoding=encoding)
    records = read_inventory(path).records
    assert records.iloc[:, 1:].to_numpy().tolist() == frame.iloc[:, 1:].to_numpy().tolist()
