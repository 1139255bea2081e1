import numpy as np
import polars as pl
import pytest

from artm_engine import ARTM
from artm_engine.corpus.graphs.sphere import read_points
from artm_engine.regularizers.graphs.geography import Geography
from tests.models.links.papers import CITIES, CORPUS, FIELDS, OPTIONS, TABLE, agreement


@pytest.mark.parametrize(
    "columns",
    [
        {"lat": [-33.5, None], "lon": [-70.25, 3.0]},
        {"Lat": ["-33,500", ""], "Lon": ["-70,250", "n/a"]},
        {"longitude": [289.75, None], "latitude": [-33.5, None]},
        {"lat": ["33°30′S", None], "lon": ["w 70° 15' 0\"", None]},
        {"at": ["-33.5, -70.25", ""]},
        {"at": ["(-33,5; −70,25)", None]},
        {"at": ["-33.5 -70.25", None]},
        {"at": [[-33.5, -70.25], []]},
    ],
)
def test_coordinates_are_read_as_people_write_them(columns):
    points = read_points(pl.DataFrame(columns), list(columns))
    assert np.allclose(points, [[-33.5, -70.25], [np.nan, np.nan]], equal_nan=True)


def test_documents_at_one_point_are_summed_and_never_paired():
    points = np.repeat([[10.0, 20.0], [-40.0, 20.0]], 50_000, axis=0)
    graph = Geography(radius=10).around(points)
    assert graph.weights.nnz == 2
    assert (graph.degree == 49_999).all()


def test_areas_are_where_the_topics_are_even_across_the_date_line():
    model = ARTM(**OPTIONS, coordinates=["lat", "lon"], place_strength=1).fit(CORPUS, holdout=0.3)
    centres = model.topic_areas(CORPUS).sort("lon").select("lat", "lon").to_numpy()
    assert np.abs(centres - sorted(CITIES.values(), key=lambda point: point[1])).max() < 2
    assert model.scores_["place_auc"] > 0.65


def test_an_update_places_new_documents_among_old_ones():
    model = ARTM(**OPTIONS, coordinates="lat,lon", place_strength=1).fit(TABLE[:168]).update(TABLE[168:])
    assert agreement(model.transform(TABLE[168:].select("id", "text")), FIELDS[168:]) == 1


def test_geotags_take_coordinates_from_a_file_that_is_then_not_needed(tmp_path):
    (file := tmp_path / "places.csv").write_text("Place;Latitude;Longitude\nOSLO;59,9;10,8\nLima;-12;-77\n")
    ARTM(**OPTIONS, geotags="city", geotags_file=file).fit(TABLE[:150]).save(tmp_path / "model")
    file.unlink()
    model = ARTM.load(tmp_path / "model").update(TABLE[150:])
    assert "Found no coordinates for 1 geotag: 'Suva'." in model.notes_
    places = model.topics_by_place(TABLE)
    assert places[:, :4].rows() == [
        ("Lima", -12, -77, 60),
        ("Oslo", 59.9, 10.8, 60),
        ("Suva", None, None, 60),
    ]
    assert np.allclose(places.row(1)[4:], model.transform(TABLE)[FIELDS == 1].mean(axis=0), atol=1e-3)


def test_geotags_with_one_name_and_other_coordinates_are_apart():
    tags = [[{"name": "Springfield", "lat": 40 + int(field), "lon": -90}] for field in FIELDS]
    records = [{"text": text, "tags": own} for text, own in zip(TABLE["text"], tags, strict=True)]
    places = ARTM(**OPTIONS, geotags="tags").fit(records).topics_by_place(records)
    assert places.select("place", "lat").rows() == [("Springfield", lat) for lat in (40, 41, 42)]
