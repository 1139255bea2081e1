"""A .txt file with tabs is a table only under a header."""

import pytest

TEXTS = ["cats purr all day long, and sleep", "dogs bark at the moon at night", "birds sing at dawn in May"]


def rows(pattern):
    return [pattern.format(n, text=text) for n, text in enumerate(TEXTS * 2, 1)]


@pytest.mark.parametrize(
    "lines",
    [
        ["ham\tOk then", *rows("spam\t{text}"), *rows("ham\t{text}")],
        ["doc0\tHello", *rows("doc{}\t{text}")],
        ["9f3a1c\tThanks", *rows("a{}b7e2\t{text}")],
        ['"Wow\t1', *rows("{text}\t{}"), 'a "must"\t1'],
        ['0\t"Quoted" at the start', *rows("{}\t{text}")],
        ["Go.\tVa !", *rows("{text}\t{text}")],
        ["Pets\tthey need our care", *rows("{text}\t{text}")],
        ["cat\tdog\tbird", *rows("sea{}\tsky\tsand")],
        [*rows("{text}"), "Name\tAge", *rows("Ann\t{}") * 2],
        ["Name\tAge", *rows("Ann\t{}") * 2, *rows("{text}")],
    ],
)
def test_lines_with_tabs_stay_whole_documents(load, lines):
    found = load("a.txt", "\n".join(lines))
    assert found.texts == lines and found.ids == [str(n + 1) for n in range(len(lines))]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("head", "row"),
    [
        (["kind\tcomment"], "pets\t{text}"),
        (["\tkind\tcomment"], "{}\tpets\t{text}"),
        (["Survey of 2024", "", "Age\tWhat do your pets do all day?\tCat"], "{}\t{text}\t"),
        (["no\tcomment\tnote"], '{}\t{text}\t"two\nlines"'),
    ],
)
def test_a_header_makes_a_table(load, head, row, end):
    assert load("a.txt", end.join([*head, *rows(row)])).texts == TEXTS * 2
