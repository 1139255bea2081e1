import numpy as np

from artm_engine.regularizers.graphs.geography import Geography, GeographyPhi
from artm_engine.regularizers.graphs.links import ITopic, ITopicPhi, Links, NetPlsa, NetPlsaPhi
from tests.regularizers.objectives import Case, small_corpus

# With a repeated link and a self-loop.
CITES = [[1, 2], [0], [3, 3], [], [4, 0], [6], [7], [], [2, 9], [10], [], [5]]
TEAMS = [["a"], ["a", "b"], ["b"], ["c"], ["c", "a"], ["d"], ["d"], [], ["b"], ["a"], ["c"], ["d", "b"]]
MENTIONS = [["b"], ["c"], [], ["d"], [], ["a"], ["a"], ["a"], [], [], ["b"], []]
SPOTS = np.array([[10, 179], [11, -179.5], [12, 178], [9, 177.5]])
AT = np.array([0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 0, 1])
RADIUS = 300


def corpus():
    tags = [f'[{{"name": "p{p}", "lat": {SPOTS[p, 0]}, "lon": {SPOTS[p, 1]}}}]' for p in AT]
    return small_corpus(
        cites=CITES, team=TEAMS, mentions=MENTIONS, lat=SPOTS[AT, 0], lon=SPOTS[AT, 1], tag=tags
    )


def counts(lists, names):
    return np.array([[own.count(name) for name in names] for own in lists], float)


def without_loops(w):
    return w - np.diag(np.diag(w))


MEMBERS = counts(TEAMS, "abcd").T
BY_DOCUMENT = without_loops(counts(CITES, range(12)))
BY_TEAM = without_loops(MEMBERS @ counts(MENTIONS, "abcd"))
SHARED = np.triu(MEMBERS @ MEMBERS.T, 1)


def nearness(points):
    lat, lon = np.radians(points).T
    half = np.sin((lat - lat[:, None]) / 2) ** 2
    half += np.cos(lat) * np.cos(lat[:, None]) * np.sin((lon - lon[:, None]) / 2) ** 2
    return np.triu(np.exp(-((2 * 6371 * np.arcsin(np.sqrt(half)) / RADIUS) ** 2)), 1)


def of_documents(phi, theta, held):
    return theta


def of_teams(phi, theta, held):
    return MEMBERS @ theta / MEMBERS.sum(axis=1, keepdims=True)


def of_tokens(modality, order=str):
    def topics(phi, theta, held):
        words = held.corpus.vocabulary.modalities[modality]
        n_vt, tokens = held.n_wt[words], list(held.corpus.vocabulary.tokens[words])
        p = phi[words] * n_vt.sum(axis=0) / n_vt.sum(axis=1, keepdims=True)
        return p[np.argsort(list(map(order, tokens)))]

    return topics


def covariance(w, topics):
    return lambda *given: (w * (topics(*given) @ topics(*given).T)).sum()


def quadratic(w, topics):
    def objective(*given):
        p = topics(*given)
        return -(w * ((p[:, None] - p) ** 2).sum(axis=2)).sum() / 2

    return objective


def divergence(w, topics):
    def objective(phi, theta, held):
        return (w @ topics(held.phi, held.theta, held) * np.log(topics(phi, theta, held))).sum() / 2

    return objective


DOCUMENTS = {"column": "cites", "relative": False}
GROUPS = {"column": "mentions", "vertices": "team", "relative": False}
PLACES = {"radius": RADIUS, "relative": False}
IDS, TEAM = of_tokens("id", int), of_tokens("team")

CASES = [
    Case(regularizer, objective, corpus)
    for regularizer, objective in [
        (Links(tau=20, **DOCUMENTS), covariance(BY_DOCUMENT, of_documents)),
        (Links(tau=20, **GROUPS), covariance(BY_TEAM, of_teams)),
        (NetPlsa(tau=20, **DOCUMENTS), quadratic(BY_DOCUMENT, of_documents)),
        (NetPlsa(tau=40, **GROUPS), quadratic(BY_TEAM, of_teams)),
        (NetPlsa(tau=60, vertices="team", relative=False), quadratic(SHARED, of_teams)),
        (ITopic(tau=9, **DOCUMENTS), divergence(BY_DOCUMENT + BY_DOCUMENT.T, of_documents)),
        (ITopic(tau=9, directed=True, **DOCUMENTS), divergence(BY_DOCUMENT, of_documents)),
        (ITopic(tau=9, directed=True, **GROUPS), divergence(BY_TEAM, of_teams)),
        (NetPlsaPhi(tau=3, **DOCUMENTS), quadratic(BY_DOCUMENT, IDS)),
        (NetPlsaPhi(tau=5, **GROUPS), quadratic(BY_TEAM, TEAM)),
        (ITopicPhi(tau=3, directed=True, **DOCUMENTS), divergence(BY_DOCUMENT, IDS)),
        (ITopicPhi(tau=3, **GROUPS), divergence(BY_TEAM + BY_TEAM.T, TEAM)),
        (
            Geography(tau=8, coordinates=["lat", "lon"], **PLACES),
            quadratic(nearness(SPOTS[AT]), of_documents),
        ),
        (GeographyPhi(tau=9, geotags="tag", **PLACES), quadratic(nearness(SPOTS), of_tokens("tag"))),
    ]
]
