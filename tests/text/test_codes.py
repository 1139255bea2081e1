import numpy as np

from artm_engine.text.scanning.codes import CodeTable, codes_of
from artm_engine.text.scanning.scanner import scan


def test_a_growing_table_numbers_as_a_dict_does():
    rng, table, known = np.random.default_rng(0), CodeTable(), {}
    for size in (0, 1, 3, 700, 5, 9000):
        words = [f"w{n}" for n in rng.integers(0, 4 * size + 1, size)]
        new = [word for word in dict.fromkeys(words) if word not in known]
        numbers, firsts = table.number(codes_of(words))
        assert numbers.tolist() == [known.setdefault(word, len(known)) for word in words]
        assert firsts.tolist() == list(map(words.index, new))


def test_a_word_has_one_code_whatever_follows_it():
    found = scan(["red red, red. don't e-mail C++ 北京大学 U.S. red", "red\ndon't, C++"])
    assert found.distinct.codes.tolist() == codes_of(found.forms).tolist()
    assert len(set(found.forms)) == len(found.forms)


def test_a_text_of_very_short_words_loses_none():
    assert scan(["a b " * 500]).uses.tolist() == [500, 500]
