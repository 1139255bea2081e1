"""The judging functions import from `artm_engine.models.NAME` too."""

from pkgutil import resolve_name

import pytest


@pytest.mark.parametrize(
    "name",
    [
        "concepts:match_concepts",
        "consensus:fit_consensus",
        "intrusion_answers:score_intrusion",
        "intrusion_tasks:intrusion_tasks",
        "matching:match_topics",
        "stability:stability",
    ],
)
def test_a_short_name_is_the_same_code(name):
    short, full = (resolve_name(f"artm_engine.models.{folder}{name}") for folder in ("", "judging."))
    assert short.__code__ == full.__code__
