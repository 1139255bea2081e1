import re
from pathlib import Path

import pytest

from artm_engine.errors import ArtmError
from artm_engine.schema import adapter
from artm_flows import Experiment
from artm_flows.experiment import SECTIONS, options


def test_every_setting_of_the_engine_is_an_option_with_its_own_name_and_help():
    engine = [
        name
        for section in SECTIONS
        for name in adapter(Experiment.model_fields[section].annotation).json_schema()["properties"]
    ]
    own = [name for name in Experiment.model_fields if name not in SECTIONS]
    assert sorted(options()) == sorted(own + engine)
    assert all(option.help for option in options().values())


def test_paths_in_a_file_are_relative_to_it_and_overrides_to_the_current_folder(home, tmp_path):
    file = tmp_path / "study" / "run.yaml"
    file.parent.mkdir()
    (file.parent / "mine.py").write_text("")
    file.write_text(
        "input: data/a.csv\nout: first\nplugins: [mine.py]\ntopics: 7\nmodel: {seed: 3}\nmin_df: 2"
    )
    experiment = Experiment.load(file, out="second", n_topics="9")
    assert experiment.input == file.parent / "data" / "a.csv"
    assert experiment.plugins == (str(file.parent / "mine.py"),)
    assert experiment.out == Path("second").resolve()
    assert (experiment.model.n_topics, experiment.model.random_state) == (9, 3)
    assert experiment.preprocessing.min_df == 2


def test_from_model_is_relative_to_the_file_unless_it_is_a_name(tmp_path):
    (tmp_path / "earlier").mkdir()
    for given, expected in ("earlier", str(tmp_path.resolve() / "earlier")), ("news/3", "news/3"):
        (tmp_path / "run.yaml").write_text(f"input: a.csv\nfrom_model: {given}")
        assert Experiment.load(tmp_path / "run.yaml").refreshing.from_model == expected


def test_an_optional_argument_may_follow_a_flag(artm):
    assert "no saved model" in artm("search", "./absent", "--limit", 5, "boats", status=1).err


def test_an_experiment_survives_its_plain_form_and_overriding():
    first = Experiment.load(
        "a.csv", topics=5, text="body", regularizers=[{"kind": "decorrelate", "tau": 0.02}]
    )
    assert Experiment(**first.flat()).flat() == first.flat()
    assert Experiment.load(first, seed=4).flat() == first.flat() | {"random_state": 4}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("input: a.csv\ntopcs: 3", "unknown setting 'topcs'"),
        ("input: a.csv\ntopics: 0", "n_topics=0"),
        ("input: a.csv\ntopics: 2\nn_topics: 3", "'n_topics' is given twice"),
        ("input: a.csv\nmodel: 3", "model"),
        ("topics: 3", "'input' is required"),
        ("- a\n- b", "not an experiment file"),
        ("input: [a", "not valid YAML"),
        ("input: !!python/name:os.getcwd", "not valid YAML"),
        ("input: a.csv\nplugins: [absent.py]", "cannot import the plug-in"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, content, message):
    (tmp_path / "run.yaml").write_text(content)
    with pytest.raises(ArtmError, match=re.escape(message)) as caught:
        Experiment.load(tmp_path / "run.yaml")
    assert "\n" not in str(caught.value)
