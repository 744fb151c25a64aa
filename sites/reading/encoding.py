"""Which encoding a user's text file is in."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from ..errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # cp1252 comes last, since nearly any bytes spell something in it


def text_encoding(file: Path | bytes) -> str:
    """The first of `ENCODINGS` in which the whole file can be read."""
    data = file if isinstance(file, bytes) else file.read_bytes()
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not matches:
        raise InputError(
            "it is not UTF-8, UTF-16 or Western Windows text. Save it as UTF-8 (in Excel, CSV UTF-8)."
        )
    return min((match.encoding for match in matches), key=ENCODINGS.index)
