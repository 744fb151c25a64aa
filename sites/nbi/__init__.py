"""FHWA's National Bridge Inventory. Every layout is read into the items of the 1995 Coding Guide."""

from .codes import OWNERS, SCOUR_CODES, SCOUR_CRITICAL, owner_codes
from .matching import match_bridges, qualified_numbers
from .records import read_nbi
from .sources import looks_like_nbi

__all__ = [
    "OWNERS",
    "SCOUR_CODES",
    "SCOUR_CRITICAL",
    "looks_like_nbi",
    "match_bridges",
    "owner_codes",
    "qualified_numbers",
    "read_nbi",
]
