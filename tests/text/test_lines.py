import textwrap

import pytest

from artm_engine.text.scanning.lines import with_line_ends
from artm_engine.text.scanning.points import Points
from artm_engine.text.scanning.scanner import scan

PROSE = [
    "The river runs past the old harbour and out to the sea beyond the northern islands.",
    "Few boats from Bergen go that far in the winter, when the nights are long and the ice is thick.",
]
TURNS = ["so where do we start", "with the river and all of the boats that are on it", "fine", "go on then"]
CASES = [
    *((end.join(TURNS), TURNS) for end in ("\n", "\r\n", "\r", " \n\t", "<br>")),
    ("\n".join(["the boat is in the harbour"] * 3), ["the boat is in the harbour"] * 3),
    (
        "ну что?\nда вот 😀\nедем завтра утром на море\nнет",
        ["ну что", "да вот", "едем завтра утром на море", "нет"],
    ),
    ("\n".join(["River news", *PROSE]), ["River news", *PROSE]),
    *((textwrap.fill(" ".join(PROSE), width), PROSE) for width in (30, 50, 72)),
    (textwrap.fill(PROSE[1], 50), PROSE[1:]),
    ("It is late.\nSee\nthe map\n, please.", ["It is late", "See the map please"]),
    ("", []),
    ("\n", []),
]


def sizes(texts):
    found = scan(texts)
    numbers = with_line_ends(Points(texts), found).tolist()
    each = (numbers[a:b] for a, b in zip(found.indptr, found.indptr[1:], strict=False))
    return [[own.count(s) for s in range(max(own, default=-1) + 1)] for own in each]


@pytest.mark.parametrize(("text", "sentences"), CASES)
def test_a_line_ends_a_sentence_unless_prose_is_wrapped(text, sentences):
    assert sizes([text]) == [[len(each.split()) for each in sentences]]


def test_a_text_does_not_depend_on_its_neighbours():
    texts = [text for text, _ in CASES]
    assert sizes(texts) == sizes(texts[::-1])[::-1] == [sizes([text])[0] for text in texts]
