"""`scourcast import-ras`: a HEC-RAS 1D steady plan in, an inventory out."""

import argparse
from pathlib import Path

from ...sites.errors import as_typed
from ..options import add_inventory_output_option, add_json_option
from ..terminal import print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "plan", metavar="PLAN.hdf", type=Path, help="a plan's output, such as Project.p01.hdf"
    )
    add_inventory_output_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from ...sites.ras import METHOD, import_ras
    from ..inventory_file import write_inventory

    piers = import_ras(args.plan)
    write_inventory(piers, args.output, [args.plan])
    counts = {
        "bridges": piers["bridge_id"].nunique(),
        "piers": len(piers.groupby(["bridge_id", "pier_id"])),
        "profiles": piers["profile"].nunique(),
        "records": len(piers),
    }
    blank = [header for header in piers if piers[header].isna().any()]
    if args.json:
        print_json({"output": args.output, **counts, "method": METHOD, "blank_columns": blank})
        return 0
    say(
        f"Wrote {args.output}: "
        + ", ".join(f"{count} {name[:-1] if count == 1 else name}" for name, count in counts.items())
        + "."
    )
    say(f"Every pier is given {METHOD}.")
    say(f"The plan does not hold these, so fill in what you know: {', '.join(blank)}.")
    say(f"Then run: scourcast assess {as_typed(args.output)}")
    return 0
