"""What repeated cross-sections say of a channel: where its bed is, how it moves, and how low it has been."""

from .lowest import LowestBed, lowest_bed
from .thalweg import Channels, Trend, channels

__all__ = ["Channels", "LowestBed", "Trend", "channels", "lowest_bed"]
