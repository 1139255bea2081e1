"""Users see and give ids, whatever the columns are."""

import numpy as np
import pytest

from artm_engine import ARTM
from artm_engine.errors import SettingsError
from artm_engine.models.edits.columns import Column, columns_of, follow_columns, with_columns
from artm_engine.models.judging.concepts import match_concepts, match_labels
from artm_engine.models.judging.intrusion_tasks import intrusion_tasks
from artm_engine.models.judging.matching import match_topics
from artm_engine.models.judging.stability import stability
from artm_engine.regularizers import SmoothPhi, SmoothTheta
from tests.models.themes import LABELS, TEXTS, THEMES, fit

NEW_IDS = {2: 40, 0: 7, 3: 21, 1: 2}


def change(model, columns):
    earlier = model.fitted_
    model.fitted_ = with_columns(earlier, columns)
    follow_columns(model, earlier, model.fitted_)
    return model


def shuffled(*more):
    return change(fit(), [*(Column(new, (old,)) for old, new in NEW_IDS.items()), *more])


def test_reordering_moves_every_number_with_its_topic():
    plain, model = fit(), shuffled()
    np.testing.assert_allclose(model.transform(TEXTS), plain.transform(TEXTS)[:, list(NEW_IDS)], atol=1e-6)
    assert model.scores_ == pytest.approx(plain.scores_)
    assert model.topic_scores()["npmi"].to_list() == plain.topic_scores()["npmi"][list(NEW_IDS)].to_list()
    assert model.fitted_.roster.new_ids(2) == [41, 42]


def test_health_and_notes_give_ids():
    counts = fit().fitted_.state.n_wt[:, 2]
    model = shuffled(Column(33, counts=counts / 2), Column(9, counts=0 * counts))
    assert model.health().filter(id=33).select("reason", "resembles").row(0) == ("it repeats topic 40", 40)
    assert "no words left: 9." in model.notes_[0] and "duplicate: 33." in model.notes_[1]


def test_matching_stability_concepts_and_intrusion_give_ids():
    plain, model = fit(), shuffled()
    assert dict(match_topics(plain, model).select("topic", "other_topic").rows()) == NEW_IDS
    assert dict(match_topics(model, plain).select("other_topic", "topic").rows()) == NEW_IDS
    assert stability([model, plain]).topics["id"].to_list() == model.topic_ids_
    lists = {name: words.split() for name, words in THEMES.items()}
    for match in lambda each: match_concepts(each, lists), lambda each: match_labels(each, TEXTS, LABELS):
        assert match(model).table["topic"].to_list() == [NEW_IDS[t] for t in match(plain).table["topic"]]
    model.hide_topics(21)
    words = dict(model.topics().select("id", "words").rows())
    key = intrusion_tasks(model).key
    assert set(key["topic"]) == {40, 7, 2}
    for task in key.to_dicts():
        assert words[task["topic"]][0] in task.values()


def test_a_regularizer_names_topics_by_id_in_training_and_inference():
    model = shuffled().set_params(regularizers=[SmoothTheta(tau=1, topics=[2])]).resume(TEXTS, 1)
    assert model.transform(TEXTS).min(axis=0).argmax() == model.topic_ids_.index(2)
    assert model.topics()["share"].arg_max() == model.topic_ids_.index(2)
    with pytest.raises(SettingsError, match="names topic 3, which has retired"):
        model.set_params(regularizers=[SmoothTheta(topics=[3])]).resume(TEXTS, 1)


def test_a_regularizer_follows_its_topic_to_its_heirs(tmp_path):
    model = ARTM(4, regularizers=[SmoothPhi(topics=[3]), SmoothTheta(topics=[1])], init="clusters").fit(TEXTS)
    model.save(tmp_path)
    model = ARTM.load(tmp_path)
    model.edit(TEXTS, merge=[0, 3], split=0)
    assert [each.topics for each in model.settings_.regularizers] == [(4, 5), (1,)]
    change(model, columns_of(model.fitted_)[1:]).resume(TEXTS, 1)
    assert [each.kind for each in model.settings_.regularizers] == ["smooth_phi"]
