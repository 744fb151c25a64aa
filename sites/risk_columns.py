"""The inventory's optional columns for foundation margin and risk."""

from .columns import Column

RISK_COLUMNS = (
    Column("foundation_depth", "length", "scour at which the foundation becomes unstable", high=200),
    Column("degradation", "length", "long-term lowering of the bed", high=100),
    Column("contraction_scour", "length", "contraction scour at this flow", high=100),
    Column("rock_depth", "length", "depth from the bed to rock that does not erode", high=1000),
    Column("discharge", "discharge", "river discharge of this flow", fallbacks=("Q", "flow"), high=400_000),
)
