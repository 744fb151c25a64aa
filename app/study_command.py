"""What `import-ras` and `hydraulics` share: their options, and what they print."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..sites.errors import as_typed
from .options import add_inventory_output_option, add_json_option
from .terminal import note, print_json, print_table, say

if TYPE_CHECKING:
    from ..sites.rivers.study import Study

_EVERYWHERE = {
    "d50": "median grain size, such as 2mm",
    "foundation_depth": "scour at which a foundation becomes unstable, such as 8ft",
    "degradation": "long-term lowering of the bed, such as 0ft",
    "nose": "round, circular, square or sharp",
    "debris": "insignificant, moderate or substantial",
    "channel_stability": "stable, if a study shows that the channel will not move",
}
_MOST_LINES = 24


def add_study_options(parser: argparse.ArgumentParser) -> None:
    add_inventory_output_option(parser)
    parser.add_argument(
        "--levels", metavar="FILE", type=Path, help="write each section's water surface to a .csv file"
    )
    parser.add_argument(
        "--no-pictures", action="store_true", help="leave out the page of profiles and sections"
    )
    parser.add_argument("--units", choices=["us", "si"], help="units of the figures that state none")
    add_json_option(parser)
    group = parser.add_argument_group(
        "bed material and foundations", "a figure given here holds wherever no table gives one"
    )
    group.add_argument(
        "--foundations", metavar="FILE", type=Path, help="a table with a row for each bridge or foundation"
    )
    for name, meaning in _EVERYWHERE.items():
        group.add_argument("--" + name.replace("_", "-"), metavar="X", help=meaning)


def study_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords that `ras_study` and `survey_study` both take."""
    from ..sites.rivers.details import DETAIL_COLUMNS
    from .one_pier import typed_table

    typed = {name: getattr(args, name) for name in _EVERYWHERE if getattr(args, name) is not None}
    defaults = [typed_table(typed, DETAIL_COLUMNS, args.units).records] if typed else []
    return {"units": args.units, "foundations": args.foundations, "defaults": defaults}


def _print_flows(study: "Study") -> None:
    from ..sites.display import Display

    flows = study.flows()
    flow, length, speed = map(Display(study.system).label, ("discharge", "length", "velocity"))
    shown = flows.head(_MOST_LINES)
    print_table(
        [
            "bridge",
            "flow",
            f"discharge ({flow})",
            f"water surface ({length})",
            f"fastest ({speed})",
            "flagged",
        ],
        [(*row[:-1], "yes" if row[-1] else "") for row in shown.itertuples()],
    )
    if len(flows) > len(shown):
        say(f"... and {len(flows) - len(shown):,} more.")


def finish(study: "Study", args: argparse.Namespace) -> None:
    """Write the study's files, and say what they hold and what to do next."""
    from ..engine.wording import count
    from .study_files import write_study

    files = write_study(study, args.output, args.levels, not args.no_pictures)
    counts, blank, flagged, gaps = study.counts(), study.lacking(), study.flagged(), study.differences()
    remarks = study.remarks()
    for remark in remarks[:_MOST_LINES]:
        note(remark)
    if len(remarks) > _MOST_LINES:
        note(f"... and {len(remarks) - _MOST_LINES:,} more, which --json and the page of pictures list.")
    if args.json:
        about = {
            "method": study.inventory["hydraulics_note"].iloc[0],
            "blank_columns": blank,
            "flagged": flagged,
        }
        others = {
            "left_out": study.left_out,
            "unreliable": study.unreliable,
            "notes": study.notes,
            "difference": gaps,
        }
        print_json({"output": args.output, "files": files, **counts, **about, **others})
        return
    _print_flows(study)
    say(
        f"\nWrote {args.output}: "
        + ", ".join(count(number, name[:-1]) for name, number in counts.items())
        + "."
    )
    if gaps:
        say(
            f"Against HEC-RAS, the water surfaces differ by {gaps['mean']:.3f} {gaps['unit']} on average and "
            f"{gaps['worst']:.3f} {gaps['unit']} at worst; the channel velocities by {gaps['velocity']:.1%} at worst."
        )
    if flagged:
        say(
            f"A named flood is flagged at {count(len(flagged), 'bridge')}: the column hydraulics_warning says why."
        )
    if "pictures" in files:
        say(f"Check the profiles and sections by eye: {files['pictures']}")
    if "return_period_yr" in blank:
        blank.remove("return_period_yr")
        how = "with --return-period 'PROFILE=100'" if "return_period" in args else "in the sheet Floods"
        say(f"A bridge is not cleared while none of its floods has a return period. Give one {how}.")
    if blank:
        say(f"Still blank: {', '.join(blank)}. Give what you know with --foundations FILE.")
    sections = f" --sections {as_typed(files['sections'])}" if "sections" in files else ""
    say(f"Then run: scourcast assess {as_typed(args.output)}{sections}")
