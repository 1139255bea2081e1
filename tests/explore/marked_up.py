"""A collection with markup in every place where users' text gets in, and with three scripts."""

import json
import random
import re
from functools import cache

import polars as pl

from artm_engine import ARTM, Corpus
from artm_engine.explore.collection import Collection
from tests.models.themes import THEMES

MARKUP = '</script><!--<img src=x onerror="window.hit=1"><script>window.hit=1</script>\'&amp; $x_{$'
SUBJECTS = [*THEMES.values(), "股票 银行 市场 基金 投资 利率 贷款 公司"]
PHRASES = ["Cape Horn", "string quartet", "apple tree", "Новый год", "证券交易"]
SECRET = "whispered only here"


def _text(row):
    pick = random.Random(row)
    words = pick.choices(SUBJECTS[row % 5].split(), k=24) + pick.choices(SUBJECTS[row % 3].split(), k=2)
    return f"🙂👩‍🌾 {', '.join(words)}. {PHRASES[row % 5]}. {MARKUP if row < 5 else ''} {SECRET * (row == 0)}"


FRAME = pl.DataFrame(
    {
        "id": [f"{MARKUP}{row}" if row < 5 else f"d{row}" for row in range(101)],
        "text": [*map(_text, range(100)), ""],
        "title": [f"Report {row % 7} from afar{MARKUP * (row < 5)}" for row in range(101)],
        "year": [2000 + row // 10 for row in range(101)],
        "desk": [[MARKUP, "музыка", "farm", "__proto__", "财经"][row % 5] for row in range(101)],
        MARKUP: [row % 23 / 2 for row in range(101)],
        "tags": [*([f"tag{row % 5}"] + [MARKUP] * (row % 5 == 0) for row in range(100)), []],
    }
)


@cache
def collection():
    """Shared, so not to be changed. Its ids are not its columns, and one topic is hidden."""
    corpus = Corpus.from_texts(FRAME, modalities=["tags"])
    decorrelate = {"kind": "decorrelate", "tau": 0.01, "start": 2, "ramp": 4}
    model = ARTM(7, n_background=1, regularizers=[decorrelate], max_passes=12, tol=0, n_jobs=1).fit(corpus)
    theta = model.transform(corpus)[:, :7]
    owners = [int(theta[subject:100:5].sum(axis=0).argmax()) for subject in range(5)]
    spare, hidden = sorted(set(range(7)) - set(owners))[:2]
    model.merge_topics([owners[1], spare], corpus)
    model.hide_topics(hidden)
    model.rename_topic(owners[0], MARKUP)
    return Collection.of(model, corpus, texts=FRAME)


def values_in(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.DOTALL)[1])
