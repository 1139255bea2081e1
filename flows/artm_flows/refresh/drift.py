"""A short account of what changed in a model, and of whether the change was accepted."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from artm_engine.text.documents import counted
from artm_flows.report import Report

if TYPE_CHECKING:
    from artm_engine.models.artm import ARTM

FILE = "drift.md"
TOPICS_LISTED = 10


def with_drift(report: Report, model: "ARTM", **verdict: Any) -> Report:
    """Add the drift to a report, and write it among the results."""
    changes, topics = model.changes_, {topic["id"]: topic for topic in report.shown_topics}

    def described(ids: list[int]) -> list[dict[str, Any]]:
        return [
            {
                "id": topic,
                "name": topics[topic]["name"],
                "words": topics[topic]["words"],
                "earlier_share": changes.earlier_shares.get(topic, 0.0),
                "recent_share": changes.recent_shares.get(topic, 0.0),
            }
            for topic in ids
            if topic in topics
        ]

    facts = {name: value for name, value in asdict(changes).items() if not name.endswith("_shares")}
    facts |= {kind: described(facts[kind]) for kind in ("emerging", "fading", "moved")}
    report = replace(report, drift=facts | {"gates": [], "retried": [], "left_out": []} | verdict)
    (report.out / FILE).write_text(markdown(report), "utf-8")
    return report


def markdown(report: Report) -> str:
    """Indented, so that no word or name is taken for Markdown."""
    return "# Drift\n\n" + "".join(f"    {' '.join(line.split())}\n" for line in lines(report))


def lines(report: Report) -> Iterator[str]:
    drift = report.drift
    if not drift:
        return
    if not report.registered:
        yield f"Model version {report.model_version}."
    elif report.promoted:
        yield f"{report.registered} (model version {report.model_version}) is the champion."
    else:
        stays = f"; the champion is still {report.champion}" if report.champion else ""
        yield f"{report.registered} (model version {report.model_version}) was not promoted{stays}."
    if drift["documents"] or drift["repeated"]:
        yield f"New documents: {drift['documents']:,}. Skipped as known: {drift['repeated']:,}."
    if drift["revised"]:
        yield (
            f"Skipped {counted(drift['revised'], 'document')} with a known id and a changed text. "
            "If ids start again each day, give --id a column that does not, or leave ids out."
        )
    if drift["n_new_words"]:
        yield f"New words: {drift['n_new_words']:,}, such as {', '.join(drift['new_words'][:10])}."
    for kind in ("emerging", "fading"):
        for topic in drift[kind][:TOPICS_LISTED]:
            shares = f"{topic['earlier_share']:.1%} of the tokens before, {topic['recent_share']:.1%} now"
            yield f"{kind.title()} topic {topic['id']} ({topic['name']}): {shares}."
        if len(drift[kind]) > TOPICS_LISTED:
            yield f"More {kind} topics: {_listed([topic['id'] for topic in drift[kind][TOPICS_LISTED:]])}."
    for topic in drift["moved"][:TOPICS_LISTED]:
        yield f"Topic {topic['id']} ({topic['name']}) now leads with {', '.join(topic['words'][:5])}."
    if drift["retired"]:
        yield f"Topics that were not found again: {_listed(drift['retired'])}."
    for gate in drift["gates"]:
        yield f"Gate '{gate['name']}' {'passed' if gate['passed'] else 'FAILED'}: {gate['detail']}."
    if drift["retried"]:
        yield f"With the documents that waited since version {_listed(drift['retried'])}."
    if drift["left_out"]:
        yield f"Without the documents of version {_listed(drift['left_out'])}, which failed again."
    if report.registered and not report.promoted and drift["documents"]:
        yield "Its documents are tried again with the next update; --promote always overrides the gates."


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers))
