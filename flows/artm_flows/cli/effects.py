"""`artm effects`."""

import argparse
from pathlib import Path
from typing import Any

from artm_flows.cli.findings import add_output_flags, deliver
from artm_flows.cli.flags import add_flags, add_model, reading_settings
from artm_flows.plugins import import_plugins


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s MODEL INPUT [FORMULA] [options]"
    add_model(parser)
    parser.add_argument(
        "source", metavar="INPUT", type=Path, help="The documents, with the formula's columns."
    )
    parser.add_argument(
        "written", metavar="FORMULA", nargs="?", help="Such as '~ party + year'; by default, the model's."
    )
    parser.add_argument("--formula", "--effects", metavar="TEXT", help="The same, as a flag.")
    parser.add_argument(
        "--cluster",
        "--effects-cluster",
        metavar="COLUMN",
        help="The column of groups, such as authors, whose documents are alike; by default, the model's.",
    )
    parser.add_argument("--level", metavar="X", type=float, help="Of the intervals. Default: %(default)s.")
    add_output_flags(parser)
    add_flags(parser, ["plugins", "entities", "date_order", *reading_settings()], show_defaults=False)
    parser.set_defaults(action=_estimate, plugins=[], formula=None, cluster=None, level=0.95)


def _estimate(
    reference: str,
    source: Path,
    formula: str | None,
    cluster: str | None,
    level: float,
    plugins: list[str],
    written: str | None = None,
    **flags: Any,
) -> None:
    import polars as pl

    from artm_engine.models.effects.methods import effects_of
    from artm_engine.models.settings import ModelSettings
    from artm_engine.schema import validate
    from artm_flows.inference import open_model

    import_plugins(plugins)
    reading = {name: flags.pop(name) for name in ("entities", *reading_settings()) if name in flags}
    model = open_model(reference)
    if "date_order" in flags:
        model.settings_.date_order = validate(
            ModelSettings, {"date_order": flags.pop("date_order")}
        ).date_order
    corpus = model.encoder_.read(source.expanduser(), **reading)
    effects = effects_of(model, corpus, formula or written, cluster, level)
    totals = {"documents": effects.documents} | ({"clusters": effects.clusters} if effects.clusters else {})
    notes = [*corpus.notes, *effects.notes]
    if flags.get("as_json") or flags.get("out"):
        deliver({"effects": effects.table}, totals, notes, **flags)
    else:
        # An effect for one year or one dollar would be lost in three decimals.
        shown = effects.table.drop("std_error", "df", "p_value").with_columns(
            pl.col(pl.Float64).round_sig_figs(3).cast(pl.String)
        )
        deliver({"effects": shown}, totals, notes)
