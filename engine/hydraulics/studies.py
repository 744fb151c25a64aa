"""One way in for a HEC-RAS model or a survey, whichever a file turns out to be."""

import re
import zipfile
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from ...sites.ras import ras_study
from ...sites.rivers.ras_project import kind_of
from ...sites.rivers.ras_zip import holds_project
from ...sites.rivers.study import Study
from .surveys import survey_study

_TELLING_SHEETS = {"sections", "supports"}


def _sheet_names(path: Path) -> list[str]:
    try:
        if not zipfile.is_zipfile(path):
            return CalamineWorkbook.from_path(path).sheet_names if path.suffix.lower() == ".xls" else []
        with zipfile.ZipFile(path) as archive, archive.open("xl/workbook.xml") as book:  # no cell is unpacked
            return re.findall(r'sheet [^>]*?name="([^"]*)"', book.read(2**20).decode(errors="replace"))
    except (OSError, KeyError, RuntimeError, zipfile.BadZipFile, CalamineError):
        return []


def river_format(path: Path) -> str | None:
    """`survey`, `HEC-RAS`, or None for any other file. It is quick, and raises nothing."""
    if path.is_dir() or {name.strip().casefold() for name in _sheet_names(path)} >= _TELLING_SHEETS:
        return "survey"
    return "HEC-RAS" if kind_of(path) or path.suffix.lower() == ".hdf" or holds_project(path) else None


def read_study(path: str | Path, **options: Any) -> Study:
    """`survey_study` or `ras_study`. Both take `units`, `foundations` and `defaults`."""
    return (survey_study if river_format(Path(path)) == "survey" else ras_study)(path, **options)  # type: ignore[operator]
