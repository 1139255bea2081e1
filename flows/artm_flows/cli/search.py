"""`artm search` and `artm index`."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from artm_engine.errors import SettingsError
from artm_flows.cli.flags import add_flags, add_model, reading_settings
from artm_flows.cli.terminal import plain
from artm_flows.plugins import import_plugins

if TYPE_CHECKING:
    from artm_engine.explore.search.results import Answer, Result

LONGEST_TITLE = 200


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    add_model(parser)
    if command == "index":
        parser.usage = "%(prog)s MODEL INPUT [options]"
        parser.epilog = "A document whose id is in the index replaces the earlier one."
        parser.add_argument("source", metavar="INPUT", type=Path, help="A data file or a folder.")
        add_flags(parser, ["plugins", "excerpts", "entities", *reading_settings()], show_defaults=False)
        parser.set_defaults(action=_index, plugins=[])
    else:
        parser.usage = "%(prog)s MODEL [QUERY] [options]"
        _add_query(parser)
        add_flags(parser, ["plugins", "entities"], show_defaults=False)
        parser.set_defaults(action=_search, plugins=[], filters=[])
    parser.add_argument(
        "--json", dest="as_json", action="store_true", default=False, help="Print one object."
    )


def _add_query(parser: argparse.ArgumentParser) -> None:
    text = "A few words or a page of text; - reads it from standard input."
    parser.add_argument("words", metavar="QUERY", nargs="*", default=[], help=text)
    for name, text in (
        ("like", "Find documents like this one. Repeat it for a set."),
        ("relevant", "A result that was what you wanted."),
        ("irrelevant", "A result that was not."),
    ):
        parser.add_argument(f"--{name}", action="append", metavar="ID", help=text)
    text = "COLUMN=VALUE, repeated for any of several values; COLUMN>=LOW; or COLUMN<=HIGH."
    parser.add_argument("--where", dest="filters", action="append", metavar="FILTER", help=text)
    text = "Keep to this topic's documents."
    parser.add_argument("--topic", dest="topics", action="append", type=int, metavar="ID", help=text)
    parser.add_argument("--limit", type=int, metavar="N", help="The most results to give. Default: 10.")
    text = "Rank by words and topics (the default), by topics alone, or by plain BM25."
    parser.add_argument("--ranking", choices=["both", "topics", "words"], help=text)


def _index(reference: str, source: Path, plugins: list[str], as_json: bool, **options: Any) -> None:
    from artm_engine.text.documents import counted
    from artm_flows.browsing.indexes import add_documents

    import_plugins(plugins)
    index, added = add_documents(reference, source, **options)
    if as_json:
        print(json.dumps(vars(added) | {"total": len(index), "index": str(index.folder)}))
        return
    details = {
        "earlier ones were replaced" if added.replaced > 1 else "earlier one was replaced": added.replaced,
        "more were there already": added.skipped,
        "had no word of the model's": added.empty,
    }
    summary = [f"Indexed {counted(added.documents, 'document')}"]
    summary += [f"{number:,} {what}" for what, number in details.items() if number]
    kept = "their text" if any(lot.segment.texts for lot in index.shelf.lots) else "their words"
    for line in (
        *added.notes,
        "; ".join(summary) + ".",
        f"{index.folder} holds {len(index):,}, with {kept}.",
    ):
        print(plain(line), file=sys.stderr)


def _search(
    reference: str,
    words: list[str],
    filters: list[str],
    plugins: list[str],
    as_json: bool,
    entities: str | None = None,
    **options: Any,
) -> None:
    from artm_engine.explore.search.query import MAX_QUERY_CHARACTERS
    from artm_flows.browsing.indexes import open_index

    import_plugins(plugins)
    query = " ".join(words)
    if query == "-":
        query = sys.stdin.buffer.read(4 * MAX_QUERY_CHARACTERS + 4).decode(errors="replace")
    answer = open_index(reference, entities=entities).search(query, filters=_filters(filters), **options)
    if as_json:
        print(json.dumps(answer.to_dict()))
    else:
        print("\n".join(map(plain, _lines(answer))).strip("\n"))


def _filters(conditions: list[str]) -> dict[str, Any]:
    filters: dict[str, Any] = {}
    for condition in conditions:
        name, equals, value = condition.partition("=")
        bound = {">": "min", "<": "max"}.get(name[-1:])
        name, value = (name[:-1] if bound else name).strip(), value.strip()
        if not (name and equals):
            raise SettingsError(f"--where {condition!r:.60}: write COLUMN=VALUE, COLUMN>=LOW or COLUMN<=HIGH")
        known = filters.setdefault(name, {} if bound else [])
        if isinstance(known, dict) != bool(bound):
            raise SettingsError(f"--where: give {name!r:.60} values or a range, not both")
        filters[name] = known | {bound: value} if bound else [*known, value]
    return filters


def _lines(answer: "Answer") -> Iterator[str]:
    yield from answer.notes
    for group in answer.groups:
        yield ""
        path = "".join(f"{each.name} ({each.id}) > " for each in group.path)
        yield group.name if group.topic is None else f"{path}Topic {group.topic}: {group.name}"
        for place in group.results:
            yield from _result(place + 1, answer.results[place])
    if answer.broader:
        yield ""
        yield "Broader topics, with --topic:"
        yield from (f"{topic.id:>5}  {topic.name}" for topic in answer.broader)
    if answer.adjacent:
        yield ""
        yield "Read next, with --topic:"
        yield from (f"{topic.id:>5}  {topic.name}" for topic in answer.adjacent)


def _result(rank: int, result: "Result") -> Iterator[str]:
    from artm_engine.explore.views.columns import clipped, title_among

    reasons = {
        "words": result.words,
        "related words": [] if result.words else result.related_words,
        "topics": [f"{topic.id} ({topic.share:.0%})" for topic in result.topics],
    }
    why = "; ".join(f"{kind} {', '.join(items)}" for kind, items in reasons.items() if items)
    yield f"{rank:>4}. {result.id}  {result.score:.3f}  {why}"
    if title := title_among(name for name, value in result.metadata.items() if isinstance(value, str)):
        yield f"      {clipped(' '.join(result.metadata[title].split()), LONGEST_TITLE)}"
    if result.snippet:
        yield f"      {result.snippet}"
