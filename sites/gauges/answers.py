"""A JSON answer of either service, from a file or from the network."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..errors import InputError
from . import noaa, usgs
from .readings import Readings


@contextmanager
def understood(name: object) -> Iterator[None]:
    """Name the document in any error, and refuse one that is not laid out as the services' are."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name} {error}.") from None
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        raise InputError(f"{name} is not laid out as USGS's and NOAA's answers are.") from None


def read_answer(document: dict[str, Any], name: object, gauge: str = "") -> Readings:
    """`name` is for messages, and `gauge` for the answers that do not say whose they are."""
    with understood(name):
        return usgs.read_page(document) if "features" in document else noaa.read_answer(document, gauge)


def whole(document: dict[str, Any], name: object) -> dict[str, Any]:
    """The document, unless it is one page of several."""
    with understood(name):
        if usgs.link(document, "next"):
            raise InputError("is one page of a longer answer. Download it again with limit=50000")
    return document
