"""The options for word order and segments."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from artm_engine.errors import SettingsError
from artm_engine.models.declaration import Declaration, uses
from artm_engine.schema import STRICT, validate

SEGMENTS_FILE, PAIRS_FILE = "segments.csv", "word-pairs.csv"
NGRAM_RECIPE = "ngrams"
MOST_SEGMENTS, WIDEST_WINDOW = 100_000, 1000


def _lower_case(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Method = Annotated[Literal["optimal", "tiling", "dominant"], BeforeValidator(_lower_case)]
SentenceModel = Annotated[Literal["twitter-lda", "senlda"], BeforeValidator(_lower_case)]


@dataclass(kw_only=True, repr=False, eq=False)
class SegmentSettings:
    __pydantic_config__ = STRICT

    segments: Annotated[
        Method | None,
        Field(
            description="Cut documents into segments: at the best cuts overall, by TopicTiling, "
            "or where the sentences' dominant topic changes."
        ),
    ] = None
    n_segments: Annotated[
        Annotated[int, Field(ge=1, le=MOST_SEGMENTS)] | None,
        Field(description="Segments in each document. By default the method finds how many."),
    ] = None
    segment_window: Annotated[
        Annotated[int, Field(ge=1, le=WIDEST_WINDOW)] | None,
        Field(description="Sentences that TopicTiling compares on each side of a possible cut."),
    ] = None
    segment_penalty: Annotated[
        Annotated[float, Field(gt=0, le=1000)] | None,
        Field(description="The cost of an optimal cut, 1 by default. Raise it for fewer segments."),
    ] = None
    true_segments: Annotated[
        str | None,
        Field(
            description="A column with the character offsets at which the true segments start, "
            "to score P_k and WindowDiff against."
        ),
    ] = None


@dataclass(kw_only=True, repr=False, eq=False)
class SequenceSettings(SegmentSettings):
    bigram_model: Annotated[
        bool, Field(description="Let each word depend on the word before it as well as on its topic.")
    ] = False
    sentence_model: Annotated[
        SentenceModel | None,
        Field(
            description="Give each sentence one topic, drawn from its document's topics (twitter-lda) "
            "or from the collection's (senlda)."
        ),
    ] = None
    message_author: Annotated[
        str | None,
        Field(description="A column of authors: each document is a message on one of its author's topics."),
    ] = None


def wants_segments(settings: SegmentSettings) -> bool:
    return any(getattr(settings, name) for name in SegmentSettings.__dataclass_fields__)


def method_of(settings: SegmentSettings) -> str:
    """The method that is named, or else the one that the other settings belong to."""
    method = settings.segments or ("tiling" if settings.segment_window else "optimal")
    for name, own in (("segment_window", "tiling"), ("segment_penalty", "optimal")):
        if getattr(settings, name) and method != own:
            raise SettingsError(f"{name} is for segments={own!r}, not {method!r}")
    return method


def segment_settings(usual: SegmentSettings, options: dict[str, Any]) -> SegmentSettings:
    """The `options` that are not None, over a model's own. Another method drops those of the model's."""
    given = {name: value for name, value in options.items() if value is not None}
    chosen, values = validate(SegmentSettings, given), {"n_segments": usual.n_segments}
    if given.keys() <= {"n_segments"} or method_of(chosen) == method_of(usual):
        values = {name: getattr(usual, name) for name in vars(chosen)}
    return validate(SegmentSettings, values | given)


def preprocessing_for(recipe: object) -> dict[str, Any]:
    """The settings of the text that a recipe stands for, unless the user has chosen `ngrams`."""
    return {"phrases": True, "phrase_modalities": True} if recipe == NGRAM_RECIPE else {}


def _asked(settings: Any) -> bool:
    return bool(
        wants_segments(settings)
        or settings.bigram_model
        or settings.sentence_model
        or settings.message_author
        or settings.recipe == NGRAM_RECIPE
        or uses(settings, "bigram_topics", "sentence_topics", "sparse_segments")
    )


DECLARATION = Declaration(
    "sequences",
    _asked,
    files=(SEGMENTS_FILE, PAIRS_FILE),
    fixed=("true_segments", "message_author"),
)
