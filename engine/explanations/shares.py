"""Why one cell of a result dataset has its scour, in the inventory's units."""

from typing import Any

import numpy as np
import xarray as xr

from ...sites.conditions import Conditions
from ...sites.errors import InputError
from ..decisions.bare_piers import bare_pier_hec18
from ..models.pier import PierModel
from ..results.digest import conditions_at, display_of, labels
from ..results.variables import VARIABLES
from .pier import explain_pier


def count_debris(results: xr.Dataset, record: int) -> None:
    """Put HEC-18's figure for a pier's record, as a margin takes it, in place of the plain equation's."""
    cells = [conditions_at(results, record, scenario) for scenario in range(results.sizes["scenario"])]
    scour = bare_pier_hec18(Conditions(*map(np.concatenate, zip(*cells, strict=True))))
    results.variables["equation_scour"].values[record, :, labels(results, "equation").index("hec18")] = scour


def beyond_data(results: xr.Dataset, record: int, scenario: int, model: PierModel) -> dict[str, list[float]]:
    """The inputs outside the model's training data, each with the range of that data, as shown."""
    conditions = conditions_at(results, record, scenario)
    return {
        name: [display_of(results).value(limit, VARIABLES[name].dimension) for limit in (low, high)]
        for name, (low, high) in model.ranges.items()
        if not low <= getattr(conditions, name)[0] <= high
    }


def explained(results: xr.Dataset, record: int, scenario: int, model: PierModel) -> dict[str, Any]:
    """The model's typical scour and what each input adds to it, largest first, as shown."""
    if not model.estimates_as(results.attrs["model"]):
        raise InputError(
            f"Model {results.attrs['model']} gave these results: model {model.fingerprint} cannot explain them."
        )
    explanation, display = explain_pier(model, conditions_at(results, record, scenario)), display_of(results)
    shares = dict(sorted(explanation.contributions.items(), key=lambda share: -abs(share[1])))
    scour, pier = explanation.scour, results.variables["pier_index"].values[record]
    if "history_shift" in results and (shift := results.variables["history_shift"].values[pier]):
        scour = model.predict(conditions_at(results, record, scenario)).adjusted(shift, 1.0).scour[0]
        shares["measurements_here"] = scour - explanation.scour
    if (kept := results.variables["scour"].values[record, scenario] - scour) > 1e-6:
        shares["milder_scenario"] = kept  # the flood passes through it, and the hole does not refill
    contributions = {name: display.value(share) for name, share in shares.items()}
    return {"base": display.value(explanation.base), "contributions": contributions, "unit": display.label()}
