"""Which format a file is in, by its first bytes."""

import re
from pathlib import Path

from ..errors import InputError

_READ = {b"PK\x03\x04": "zip", b"\xd0\xcf\x11\xe0": "xls", b"PAR1": "parquet"}
_EXPORT = "Save the table as CSV or .xlsx."
_START = rb"(?i)(\xef\xbb\xbf)?\s*"
_UNREAD = {
    rb"%PDF-": ("a PDF document", _EXPORT),
    rb"\x89HDF": ("an HDF5 or netCDF file", "If HEC-RAS wrote it, use scourcast import-ras."),
    rb"CDF[\x01\x02\x05]": ("a netCDF file", _EXPORT),
    rb"(Geom|Flow|Plan|Proj) Title=": ("a HEC-RAS file", "Make an inventory with scourcast import-ras."),
    rb"ZDSS": ("a HEC-DSS file", _EXPORT),
    rb"SQLite format 3": ("a SQLite or GeoPackage database", _EXPORT),
    rb"(?s).{4}Standard (Jet|ACE) DB": ("an Access database", _EXPORT),
    rb"\x00\x00\x27\x0a": ("a shapefile", _EXPORT),
    rb"[\x03\x83\x8b][\x00-\xff][\x01-\x0c][\x01-\x1f]": ("a dBase table", _EXPORT),
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ": ("a compressed archive", "Unpack it first."),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*": ("a picture", _EXPORT),
    rb"\{\\rtf": ("an RTF document", _EXPORT),
    _START + rb"<(!doctype html|html|head|meta|table)\b": ("a web page", _EXPORT),
    _START + rb"<(\?xml|kml)\b": ("an XML file", _EXPORT),
    _START + rb"(\[\s*)?\{\s*\"": ("a JSON file", _EXPORT),
}
_ZIPPED = {
    "mimetype": "an OpenDocument file",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "word/document.xml": "a Word document",
}


def file_format(path: Path) -> str:
    """One of zip, xls, parquet and text. A format that is known to hold no table of ours is refused by name."""
    if not path.is_file():
        raise InputError("it is not a file." if path.exists() else "there is no such file.")
    with path.open("rb") as file:
        start = file.read(256)
    for signature, (name, advice) in _UNREAD.items():
        if re.match(signature, start):
            raise InputError(f"it is {name}, which is not read here. {advice}")
    return _READ.get(start[:4], "text")


def check_workbook(parts: list[str]) -> None:
    """Refuse a zip archive with these parts, unless it is an .xlsx workbook."""
    if "xl/workbook.xml" not in parts:
        name = next((_ZIPPED[part] for part in parts if part in _ZIPPED), "a zip archive")
        raise InputError(f"it is {name}, which is not read here. {_EXPORT}")
