import numpy as np
import openpyxl
import pandas as pd

from scourcast.app.workbook import MAX_LETTERS, write_workbook


def test_cells_keep_their_kind(tmp_path):
    table = pd.DataFrame(
        {
            "name": ["=1+1", "007", "x" * 40_000, None],
            "figure": np.array([0.1, np.nan, np.inf, 2], np.float32),
            "status": pd.Categorical(["watch", None, "watch", "critical"]),
            "flag": True,
        }
    )
    write_workbook({"Piers": table, "Plan": table[:0]}, {"Source": "=piers.csv"}, tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert list(book["Piers"].values)[1:] == [
        ("=1+1", 0.1, "watch", True),
        ("007", None, None, True),
        ("x" * MAX_LETTERS, None, "watch", True),
        (None, 2, "critical", True),
    ]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    assert (book["Piers"].freeze_panes, book["Piers"].auto_filter.ref) == ("A2", "A1:D5")
    assert list(book["Plan"].values) == [tuple(table)] and book["About"]["B1"].alignment.wrap_text
