"""The options of a model, declared once for Python, the experiment file and the command line."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator, PositiveInt

from artm_engine.budget import size_of
from artm_engine.models.authors import settings as authors
from artm_engine.models.correlations import settings as correlations
from artm_engine.models.effects import settings as effects
from artm_engine.models.guides import settings as guides
from artm_engine.models.hierarchy import settings as hierarchy
from artm_engine.models.languages import settings as languages
from artm_engine.models.links import settings as links
from artm_engine.models.sequences import settings as sequences
from artm_engine.models.short_texts import settings as short_texts
from artm_engine.models.supervision import settings as supervision
from artm_engine.models.timeline import settings as timeline
from artm_engine.models.vectors import settings as vectors
from artm_engine.schema import STRICT

USUAL_TOPICS, MAX_TOPICS = 20, 100_000
DECLARATIONS = tuple(
    each.DECLARATION
    for each in (
        guides,
        supervision,
        authors,
        correlations,
        languages,
        timeline,
        effects,
        links,
        hierarchy,
        short_texts,
        vectors,
        sequences,
    )
)


def _regularizer(description: Any) -> Any:
    # Imported late: it brings in numba, which showing the options does not need.
    from artm_engine.regularizers.catalogue import build

    return build(description)


def _scores(descriptions: list[Any]) -> list[Any]:
    from artm_engine.scores.catalogue import build_scores

    return build_scores(descriptions)


def _describe(part: Any) -> Any:
    return part.model_dump(mode="json") if hasattr(part, "model_dump") else part


def _not_zero(n_jobs: int) -> int:
    if not n_jobs:
        raise ValueError("0 threads cannot work; give a positive number, or -1 for all the cores")
    return n_jobs


def _size(value: Any) -> Any:
    """A bare number could mean bytes or gigabytes."""
    size_of(str(value))
    return value


def _no_other_word(value: Any) -> Any:
    """Pydantic would only say that the word is no integer."""
    if isinstance(value, str) and value.isalpha() and value != "auto":
        raise ValueError(f"{value!r:.40} is neither a number nor auto")
    return value


Auto = Annotated[Literal["auto"], Field(json_schema_extra={"enum": ["auto"]})]
TopicCount = Annotated[int, Field(ge=1, le=MAX_TOPICS)]
PseudoCount = Annotated[float, Field(ge=0, le=1e9)]
AnyRegularizer = Annotated[Any, PlainValidator(_regularizer), PlainSerializer(_describe)]
AnyScores = Annotated[list[Annotated[Any, PlainSerializer(_describe)]], AfterValidator(_scores)]


@dataclass(repr=False, eq=False)
class ModelSettings(
    sequences.SequenceSettings,
    vectors.VectorSettings,
    short_texts.ShortTextSettings,
    hierarchy.HierarchySettings,
    links.LinkSettings,
    effects.EffectSettings,
    timeline.TimeSettings,
    languages.LanguageSettings,
    correlations.CorrelationSettings,
    authors.AuthorSettings,
    supervision.SupervisionSettings,
    guides.GuideSettings,
):
    """A plain dataclass, so that `ARTM` inherits a constructor that stores its arguments unchanged.

    An option left at None is decided by the recipe.
    """

    __pydantic_config__ = STRICT

    n_topics: Annotated[TopicCount | Auto, BeforeValidator(_no_other_word)] | None = None
    """Number of subject topics, or auto to choose it. Default: 20, or more for labels and the like."""
    n_background: Annotated[int, Field(ge=0, le=MAX_TOPICS)] | None = None
    """Number of background topics, which take the common words. They come after the subject topics."""
    recipe: Literal[
        "default",
        "fast",
        "plsa",
        "lda",
        "sparse",
        "thetaless",
        "robust",
        "short-texts",
        "long-texts",
        "ngrams",
    ] = "default"
    """Named settings to start from."""
    regularizers: list[AnyRegularizer] | None = None
    """Regularizers, in place of the recipe's."""
    algorithm: Literal["collapsed", "em", "online", "gibbs"] | None = None
    """Collapsed EM, which finds the best topics; plain offline EM; online EM; or Gibbs-sampled LDA."""
    init: Literal["clusters", "kmeans", "random", "stages"] | None = None
    """How Φ starts: from trained and merged clusters, from k-means alone, at random, or on samples."""
    alpha: PseudoCount | None = None
    """Pseudo-count added to each topic of a document, unless a regularizer removes that topic."""
    beta: PseudoCount | Mapping[str, PseudoCount] | None = None
    """Pseudo-count added to each word of a topic, unless a regularizer removes it; one, or one a modality."""
    momentum: Annotated[float, Field(ge=0, lt=1)] | None = None
    """Share of the last change in the counts that is added again, to converge in fewer passes."""
    distinctness: Annotated[float, Field(ge=0, le=100)] | None = None
    """How far the delivered topics play down the words that they share. Training does not see it."""
    modality_weights: Mapping[str, Annotated[float, Field(ge=0, le=1e9)]] | None = None
    """Weight of each modality's tokens; 1 where none is given."""
    document_weights: Literal["length", "equal"] = "length"
    """Whether a document counts by its length, or all count the same."""
    max_passes: PositiveInt | None = None
    """Most passes over the collection."""
    tol: Annotated[float, Field(ge=0)] | None = None
    """Stop once a pass changes the perplexity by less than this share; 0 runs every pass."""
    document_passes: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """Updates of a document's θ in each pass."""
    reuse_theta: bool | None = None
    """Start each pass from the last one's Θ, not from uniform."""
    inference_passes: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """Updates of θ when the fitted model is given a document."""
    batch_size: PositiveInt | None = None
    """Documents between the updates of online EM."""
    learning_offset: Annotated[float, Field(gt=1)] = 4.0
    """Online update k has the weight (learning_offset + k)^-learning_decay."""
    learning_decay: Annotated[float, Field(gt=0, le=1)] = 0.6
    """How fast the weight of online updates falls."""
    scores: AnyScores | None = None
    """Scores to add to the standard ones, such as umass, cv or {kind: npmi, words: 100}."""
    score_every: PositiveInt | None = None
    """Passes between full sets of scores. By default the gaps widen; a plain `fit` scores only its end."""
    random_state: Annotated[int, Field(ge=0, lt=2**32)] | None = 0
    """Seed. The same seed gives the same model, whatever the number of threads."""
    n_jobs: Annotated[int, Field(le=4096), AfterValidator(_not_zero)] | None = None
    """Threads; all the cores by default."""
    device: Literal["cpu", "cuda"] = "cpu"
    """Where to train and infer: on the cpu, or with cuda on an NVIDIA GPU. A saved model does not keep it."""
    memory_budget: Annotated[str, BeforeValidator(_size)] | None = None
    """Most memory to use, such as 2GB; by default all that the machine or its container allows."""
    min_topics: TopicCount | None = None
    """Fewest topics that auto may choose; 2 by default."""
    max_topics: TopicCount | None = None
    """Most topics that auto may choose; 200 by default, or twice min_topics."""
