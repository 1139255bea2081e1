"""The figures show the page's numbers, and users' text stays text in them."""

import io

import pytest
from matplotlib.text import Text

from artm_engine import ARTM
from artm_engine.errors import SettingsError
from artm_engine.explore.page import Explorer
from tests.explore.marked_up import MARKUP, collection, values_in
from tests.models.themes import TEXTS

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")


@pytest.fixture(scope="module")
def explorer():
    return Explorer(collection())


@pytest.fixture(scope="module")
def topic(explorer):
    return next(each for each in values_in(explorer.html)["topics"] if each["name"] == MARKUP)


def test_dollars_are_not_read_as_mathematics():
    model, name = ARTM(2, max_passes=2, n_jobs=1).fit(TEXTS), r"$\no_{$"
    model.rename_topic(0, name)
    rows = [{"text": text, name: [name, "b"][d % 2], "year": 2000 + d % 9} for d, text in enumerate(TEXTS)]
    plots = Explorer.of(model, rows).plots
    for figure in plots.map(), plots.spectrum(), plots.words(0), plots.by(0, name), plots.over_time(0):
        figure.savefig(io.BytesIO(), format="svg")
        assert any(name in text.get_text() for text in figure.findobj(Text))


def test_the_figures_have_the_pages_numbers(explorer, topic):
    values, plots = values_in(explorer.html), explorer.plots
    assert [bar.get_width() for bar in plots.spectrum().axes[0].patches] == [
        t["share"] for t in values["topics"]
    ]
    assert len(plots.map().axes[0].patches) == len(values["maps"][0]["ids"])
    labels = [label.get_text() for label in plots.words(topic["id"], relevance=1).axes[0].get_yticklabels()]
    assert labels[:8] == topic["words"][:8]
    years = values["columns"][0]["topics"][str(topic["id"])]
    assert plots.by(topic["id"], "year").axes[0].lines[0].get_ydata().tolist() == years["mean"]
    series = [*values["training"]["scores"], *values["training"]["trajectory"]]
    assert [list(axes.lines[0].get_ydata()) for axes in plots.training().axes] == [
        s["values"] for s in series
    ]
    assert plots.words(topic["id"], modality="tags")._repr_png_().startswith(b"\x89PNG")


def test_a_wrong_argument_gets_one_line(explorer, topic):
    plots, [hidden] = explorer.plots, collection().model.edits_["hidden"]
    for call, message in [
        (lambda: plots.words(hidden), "there is no topic"),
        (lambda: plots.words(topic["id"], relevance=2), "from 0 to 1"),
        (lambda: plots.words(topic["id"], modality="x"), "there are: 'text', 'phrases', 'tags'"),
        (lambda: plots.by(topic["id"], "x"), "there is no usable column 'x'"),
        (lambda: plots.over_time(column="desk"), "there are: 'year'"),
        (lambda: Explorer.of(collection().model, TEXTS).plots.over_time(), "no column of dates"),
    ]:
        with pytest.raises(SettingsError, match=message):
            call()
