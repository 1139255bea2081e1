"""`artm clean`."""

import argparse
import json
from dataclasses import asdict

from artm_flows.cleaning import USUAL_DAYS, clean, size
from artm_flows.cli.terminal import plain


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    text = f"Keep what was used in this many days. Default: {USUAL_DAYS}; 0 keeps nothing."
    parser.add_argument("--older-than", type=float, metavar="DAYS", help=text)
    parser.add_argument("--dry-run", action="store_true", help="List what would go, and remove nothing.")
    parser.add_argument("--json", dest="as_json", action="store_true", help="Print one object.")
    parser.set_defaults(action=_clean)


def _clean(*, older_than: float = USUAL_DAYS, dry_run: bool = False, as_json: bool = False) -> None:
    done = clean(older_than=older_than, dry_run=dry_run)
    if as_json:
        print(json.dumps(asdict(done), default=str))
        return
    for each in done.freed if dry_run else []:
        print(f"{size(each.bytes):>10}  {each.kind:<10}  {plain(each.path)}")
    if done.freed:
        total = size(sum(each.bytes for each in done.freed))
        print(f"{'Would free' if dry_run else 'Freed'} {total} in {len(done.freed):,} of the home's folders")
    else:
        print("Nothing to free" + (f" that is older than {older_than:g} days" if older_than else ""))
    for note in done.notes:
        print(plain(note))
