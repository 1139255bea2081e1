"""One schema for the flags, the experiment file and Python."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator
from pydantic_core import to_jsonable_python

from artm_engine import schema
from artm_engine.errors import SettingsError
from artm_engine.explore.settings import ExploreSettings
from artm_engine.models.edits.settings import EditSettings
from artm_engine.models.judging.defaults import CONCEPT_THRESHOLD, MAX_SEEDS
from artm_engine.models.sequences.settings import preprocessing_for
from artm_engine.models.settings import ModelSettings
from artm_engine.text.days import Order
from artm_engine.text.read_settings import ReadSettings
from artm_engine.text.settings import TextSettings
from artm_flows.clusters.settings import ClusterSettings
from artm_flows.experiment.file import anchor, read_file
from artm_flows.experiment.json_schema import Option, described
from artm_flows.plugins import import_plugins
from artm_flows.refresh.settings import RefreshSettings
from artm_flows.remote_input import fetch, is_address
from artm_flows.sweeps.ranges import fill, has_ranges, syntax_shown
from artm_flows.sweeps.settings import SweepSettings

SECTIONS = ("reading", "preprocessing", "model", "editing", "exploring", "refreshing", "sweep", "cluster")
SHORT_NAMES = {"topics": "n_topics", "seed": "random_state"}


class Experiment(schema.Settings):
    """Everything that decides a run.

    The settings of the sections may be written at the top level: `Experiment(input=..., topics=50)`.
    """

    input: Path
    """The documents: a data file, a folder, an archive or a glob pattern."""
    input_address: str | None = None
    """Where the input is copied from before each run. An input such as s3://bucket/texts is moved here."""
    out: Path | None = None
    """Folder for the model and its tables; by default a new one in the home."""
    holdout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    """Share of the documents that is held out for scoring, before training finishes on all of them."""
    holdout_by: str | None = None
    """A column, such as the author, whose equal values are held out together."""
    holdout_latest: str | None = None
    """A column of dates or numbers: the documents that come last by it are the ones held out."""
    seeds: Annotated[int, Field(ge=1, le=MAX_SEEDS)] = 1
    """Fit this many seeds, report how stable each topic is, and deliver their consensus."""
    concepts: Path | None = None
    """A CSV file with the columns 'concept' and 'words', to match the topics against."""
    concept_labels: str | None = None
    """A column of the documents whose values are concepts to match the topics against."""
    concept_threshold: Annotated[float, Field(gt=0, le=1)] = CONCEPT_THRESHOLD
    """The similarity from which a topic matches a concept."""
    plugins: tuple[str, ...] = ()
    """Modules or .py files to import, for your own regularizers and scores."""
    name: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """The run's name in Prefect and MLflow; by default the input, any number of topics and the seed."""
    project: Annotated[str, Field(min_length=1, max_length=200)] | None = None
    """The MLflow experiment that holds the run; by default the input's name."""
    register_as: Annotated[str, Field(pattern=r"^\w[\w. -]*$", max_length=200)] | None = None
    """Add the model to MLflow's registry, as a new version of this name."""

    reading: ReadSettings = Field(default_factory=ReadSettings)
    preprocessing: TextSettings = Field(default_factory=TextSettings)
    model: ModelSettings = Field(default_factory=ModelSettings)
    editing: EditSettings = Field(default_factory=EditSettings)
    exploring: ExploreSettings = Field(default_factory=ExploreSettings)
    refreshing: RefreshSettings = Field(default_factory=RefreshSettings)
    sweep: SweepSettings = Field(default_factory=SweepSettings)
    cluster: ClusterSettings = Field(default_factory=ClusterSettings)

    @model_validator(mode="before")
    @classmethod
    def _sort_into_sections(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        nested: dict[str, Any] = {}
        ranges: dict[str, Any] = {}
        flat = _flatten(values)
        if is_address(flat.get("input")):
            flat["input_address"] = flat["input"]
        if not flat.get("ngrams"):
            flat |= preprocessing_for(flat.get("recipe"))
        for name, value in flat.items():
            section = options()[name].section if name in options() else None
            if section == "model" and has_ranges(value, name):
                ranges[name] = value
            elif name == "regularizers":
                # With no range to pick from, this only drops `optional: false`.
                nested.setdefault("model", {})[name] = fill(value, name, lambda *_: None)
            else:
                (nested.setdefault(section, {}) if section else nested)[name] = value
        if not isinstance(sweep := nested.setdefault("sweep", {}), dict):
            return nested
        if isinstance(space := sweep.get("space") or {}, Mapping):
            space = {SHORT_NAMES.get(name, name): each for name, each in space.items()} | ranges
            # Trials are stored as JSON, and Python may give regularizers or NumPy's numbers among the ranges.
            sweep["space"] = to_jsonable_python(space, fallback=_plain)
        if sweep.get("search_topics") is None:
            sweep["search_topics"] = flat.get("n_topics") is None or "n_topics" in ranges
        return nested

    @model_validator(mode="after")
    def _one_kind_of_concepts(self) -> Self:
        if self.concepts and self.concept_labels:
            raise ValueError("give concepts or concept_labels, not both")
        return self

    @classmethod
    def load(cls, source: "str | os.PathLike[str] | Experiment", /, **overrides: Any) -> Self:
        """From a data path, an experiment file or another experiment, with absolute paths.

        Imports the plug-ins, since the settings may name what they define.
        """
        paths = {name for name, option in options().items() if option.is_path}
        if isinstance(source, Experiment):
            values = _flatten(dict(source))
        elif is_address(source):
            values = {"input_address": source}
        elif (path := Path(source).expanduser()).suffix.lower() in (".yaml", ".yml") and not path.is_dir():
            values = anchor(_addressed(_flatten(read_file(path))), path.parent, paths)
        else:
            values = {"input": path}
        overrides = _addressed(_flatten(overrides))
        if "input" in overrides:
            values.pop("input_address", None)
        if isinstance(space := values.get("space"), Mapping):
            values["space"] = {k: v for k, v in space.items() if SHORT_NAMES.get(k, k) not in overrides}
        if "n_topics" in overrides:
            values["search_topics"] = None
        values = anchor(values | overrides, Path(), paths)
        if address := values.get("input_address"):
            values["input"] = fetch(address)
        import_plugins(schema.validate(_Plugins, {"plugins": values.get("plugins", ())}).plugins)
        of_model = (name for name, option in options().items() if option.section == "model")
        with syntax_shown({name: values.get(name) for name in of_model}):
            return schema.validate(cls, values)

    def require_fixed(self) -> None:
        if self.sweep.space:
            raise SettingsError(f"{next(iter(self.sweep.space))} has a range, which only `artm sweep` takes")

    def require_unregistered(self) -> None:
        if self.register_as:
            raise SettingsError("register_as needs MLflow, so it cannot go with --no-track")

    @property
    def split_rule(self) -> tuple[int, str | None, str | None, Order | None]:
        """The arguments of `Corpus.split` after the share."""
        return self.model.random_state or 0, self.holdout_by, self.holdout_latest, self.model.date_order

    def flat(self) -> dict[str, Any]:
        """Plain values by setting, as in an experiment file."""
        return _flatten(self.model_dump(mode="json"))

    def changed(self) -> dict[str, Any]:
        """Those of `flat` that differ from the defaults."""
        usual = Experiment(input=Path()).flat()
        return {name: value for name, value in self.flat().items() if value != usual[name]}

    @property
    def input_root(self) -> Path:
        """The input; for a pattern, the folder that it starts from."""
        from artm_engine.text.inventory import is_pattern

        return next(path for path in (self.input, *self.input.parents) if not is_pattern(path))

    @property
    def dataset(self) -> str:
        """The name of `input_root`, without its extensions."""
        name = self.input_root.name.encode(errors="replace").decode()
        return name.lstrip(".").partition(".")[0] or "documents"

    @property
    def title(self) -> str:
        seed = f"{self.seeds} seeds from" if self.seeds > 1 else "seed"
        topics = f"{self.model.n_topics} topics, " if self.model.n_topics else ""
        return self.name or f"{self.dataset}, {topics}{seed} {self.model.random_state}"


class _Plugins(schema.Settings):
    plugins: tuple[str, ...]


@cache
def options() -> dict[str, Option]:
    """Every setting by name. One that is added to a section's class appears here, and so everywhere."""
    return described(Experiment.model_json_schema(), SECTIONS)


def _addressed(values: dict[str, Any]) -> dict[str, Any]:
    """A path would lose the address's double slash."""
    if is_address(values.get("input")):
        values["input_address"] = values.pop("input")
    return values


def _plain(value: Any) -> Any:
    if not (hasattr(value, "tolist") or isinstance(value, range)):
        raise ValueError(f"{value!r:.60} cannot be part of a range")
    return list(value) if isinstance(value, range) else value.tolist()


def _flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if name in SECTIONS and isinstance(value, Mapping):
            part = _flatten(value)
        elif name in SECTIONS and isinstance(value, schema.Settings | ModelSettings):
            part = {key: getattr(value, key) for key, option in options().items() if option.section == name}
        else:
            part = {SHORT_NAMES.get(name, name): value}
        if twice := flat.keys() & part.keys():
            raise SettingsError(f"the setting '{min(twice)}' is given twice")
        flat |= part
    return flat
