"""`artm translate`."""

import argparse
import json
from typing import Any

from artm_flows.cli.flags import add_flags, add_model
from artm_flows.cli.terminal import plain
from artm_flows.plugins import import_plugins


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s MODEL WORD [options]"
    add_model(parser)
    parser.add_argument("word", metavar="WORD", help="In any form, and in any of the model's languages.")
    text = "The topic to translate in. Default: those that use the word most."
    parser.add_argument("--topic", type=int, metavar="ID", help=text)
    parser.add_argument("--language", metavar="NAME", help="The word's own, if several languages have it.")
    add_flags(parser, ["plugins"], show_defaults=False)
    parser.add_argument(
        "--json", dest="as_json", action="store_true", default=False, help="Print one object."
    )
    parser.set_defaults(action=_translate, plugins=[])


def _translate(reference: str, word: str, plugins: list[str], as_json: bool, **options: Any) -> None:
    from artm_flows.inference import open_model

    import_plugins(plugins)
    model = open_model(reference)
    table = model.translations(word, **options)
    if as_json:
        print(json.dumps({"translations": table.to_dicts()}))
        return
    if table.is_empty():
        print(plain(f"Neither a dictionary nor the parallel documents gave a translation of {word!r}."))
    names = dict(model.topics().select("id", "name").rows())
    for (language, label), own in table.group_by("language", "word", maintain_order=True):
        print(plain(f"{label} ({language})"))
        for (topic, share), rows in own.group_by("topic", "share", maintain_order=True):
            print(plain(f"  Topic {topic}: {names[topic]}; {share:.0%} of its uses"))
            for (into,), each in rows.group_by("into", maintain_order=True):
                listed = (f"{u} {p:.0%}" for u, p in each.select("translation", "probability").rows())
                print(plain(f"    {into}: {', '.join(listed)}"))
