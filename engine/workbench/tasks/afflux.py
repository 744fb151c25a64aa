"""The rise in water level upstream of an arch bridge: dh / y = f(J1, J3, Fr), by eight families."""

from ....sites.columns import Column
from ..afflux_formulas import COLUMNS, FORMULAS, complete, is_arch
from ..task import SITE, STUDY, Form, Task, family_candidates

TREES = ("decision_tree", "random_forest", "adaboost", "gradient_boosting", "xgboost")

TASK = Task(
    name="afflux",
    title="Afflux at arch bridges",
    target=Column("afflux", "length", "the measured rise in water level", ("backwater",), ("dh",), high=30),
    columns=(*COLUMNS, STUDY, SITE),
    inputs=("depth", "froude", "blockage", "upstream_blockage"),
    complete=complete,
    domain="arch bridges",
    applies=is_arch,
    forms={
        "dimensionless": Form(
            "dh/y",
            lambda r: r.depth,
            lambda r: {"J1": r.upstream_blockage, "J3": r.blockage, "Fr": r.froude},
            knee=0.02,
        )
    },
    equations=FORMULAS,
    candidates=family_candidates(("svr", *TREES, "gaussian_process_matern", "nearest_neighbours")),
)
