"""One look for every plot: colour-blind-safe colours, and text that is never read as TeX."""

import base64
import io
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from threading import RLock
from typing import Any, BinaryIO, ParamSpec, TypeVar

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from .palette import BLUE, GREEN, GREY, INK, ORANGE, PALE, PURPLE, RED, SKY

COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "grid.color": PALE,
    "font.size": 9.5,
    "legend.frameon": False,
    "image.cmap": "viridis",
    "text.parse_math": False,
    "svg.hashsalt": "scourcast",
}
_LOCK = RLock()  # matplotlib's settings are global

P = ParamSpec("P")
T = TypeVar("T")


def styled(draw: Callable[P, T]) -> Callable[P, T]:
    """Decorate every function that draws: it runs in our style and leaves the caller's settings alone."""

    @wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        with _LOCK, mpl.rc_context(_STYLE):
            return draw(*args, **kwargs)

    return wrapper


def new_figure(width: float = 6.0, height: float = 4.0, **grid: Any) -> tuple[Figure, Any]:
    """A figure (in inches) and its axes; `grid` goes to `Figure.subplots`."""
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(**grid)


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def plain_log_ticks(axis: Any) -> None:
    """Label a logarithmic axis 0.1, 1, 10: matplotlib's own labels are TeX."""
    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 50 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


@styled
def save(figure: Figure, target: Path | BinaryIO) -> None:
    figure.savefig(target, format="png", dpi=130)


def data_uri(figure: Figure) -> str:
    """For the `src` of an image in a self-contained page."""
    image = io.BytesIO()
    save(figure, image)
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode('ascii')}"
