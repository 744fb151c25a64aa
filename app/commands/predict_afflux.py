"""`scourcast predict afflux`, which has options of its own."""

from ..task_prediction import add_afflux_arguments as add_arguments
from ..task_prediction import run_afflux as run

__all__ = ["add_arguments", "run"]
