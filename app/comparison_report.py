"""A comparison of models as the user sees it: a page, tables in files, and a summary in the terminal."""

from pathlib import Path

import pandas as pd

from ..engine.plots.style import data_uri
from ..engine.plots.workbench import draw
from ..engine.results.spreadsheets import write_csv
from ..engine.workbench.comparison import Comparison
from ..engine.workbench.ranking import rank_table
from ..engine.workbench.samples import count_reasons
from ..engine.workbench.stored import save_model
from ..sites.display import Display
from .pages import render
from .terminal import print_table, say

REPORT, LEFT_OUT = "comparison.html", "left_out.csv"


def _display(comparison: Comparison) -> Display:
    return Display(comparison.samples.unit_system)


def write_comparison(comparison: Comparison, folder: Path) -> None:
    """The winning model, the report, and the rows that were left out."""
    save_model(comparison.model, folder)
    display, left_out = _display(comparison), comparison.samples.left_out
    if len(left_out):
        write_csv(left_out, folder / LEFT_OUT)
    page = render(
        "comparison.html",
        comparison=comparison,
        display=display,
        labels={candidate.name: candidate.label for candidate in comparison.candidates},
        shown_only=[candidate.name for candidate in comparison.candidates if not candidate.eligible],
        ranks=rank_table(comparison.scoring.scores).sort_values("rank", kind="stable"),
        left_out=count_reasons(left_out),
        findings=findings(comparison),
        images={name: data_uri(figure) for name, figure in draw(comparison, display).items()},
    )
    (folder / REPORT).write_text(page, encoding="utf-8")


def findings(comparison: Comparison) -> list[str]:
    """What to expect of the winner, from folds that each chose and calibrated a winner of their own."""
    display, sentences = _display(comparison), []
    for scoring in comparison.scorings:
        own = scoring.procedure
        sentence = f"On held-out {scoring.held_out}, expect an RMSE of {display.value(own['rmse']):.3g} "
        sentence += f"{display.label()} (R² {own['r2']:.2f})"
        equations = scoring.scores["rmse"][scoring.scores.index.isin(list(comparison.task.equations))]
        if len(equations):
            lowest = equations.min()
            sentence += f": {'better' if own['rmse'] < lowest else 'no better'} than the best equation, "
            sentence += f"{equations.idxmin()}, at {display.value(lowest):.3g} {display.label()}"
        sentences.append(sentence + ".")
    strictest = comparison.scorings[-1]
    if pd.notna(coverage := strictest.procedure["coverage"]):
        sentences.append(
            f"The 95% interval held {coverage:.0%} of measurements in held-out {strictest.held_out}."
        )
    return sentences


def print_comparison(comparison: Comparison) -> None:
    display, scoring, best = _display(comparison), comparison.scoring, comparison.model.name
    say(f"{comparison.task.title}: {len(comparison.measured):,} rows, scored on held-out {scoring.held_out}.")
    for reason, rows in list(count_reasons(comparison.samples.left_out).items())[:5]:
        say(f"  Left out {rows:,}: {reason}.")
    if comparison.samples.ignored:
        say(f"  Columns that the comparison ignores: {', '.join(comparison.samples.ignored)}.")
    say()
    scores = scoring.scores
    columns = {
        f"RMSE ({display.label()})": display.value(scores["rmse"]),
        f"MAE ({display.label()})": display.value(scores["mae"]),
        "R²": scores["r2"],
        "MAPE (%)": scores["mape"].round().astype("Int64").astype(object),
    }
    for other in comparison.scorings[1:]:
        columns[f"RMSE by study ({display.label()})"] = display.value(other.scores["rmse"])
    table = pd.DataFrame(columns, scores.index).rename(index={best: f"{best} *"})
    print_table(["model or equation", *columns], table.itertuples(), digits=3)
    say(f"\n* Kept: {best}, for the lowest error while tuning.")
    for sentence in findings(comparison):
        say(sentence)
