"""The class that every score of topics extends, built-in or not."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from artm_engine.corpus.corpus import Corpus
from artm_engine.registry import Registered

Direction = Literal["maximize", "minimize"]


class Score(Registered):
    """Subclass it, set `direction`, declare any options as fields, and define one hook or both.

    `each_topic(view)` gives a number for every topic of a `TopicView`, and `overall(view)` one for the model.
    Without `overall`, the model gets the mean over its living subject topics.
    """

    kinds: ClassVar[dict[str, type[Any]]] = {}
    hook_names = "each_topic", "overall"
    example = "{kind: npmi, words: 100}"
    direction: ClassVar[Direction]

    name: Annotated[str, Field(pattern=r"^\w+$", max_length=100)] | None = None
    """What to report it as, in place of a name made from its kind and options."""

    @property
    def label(self) -> str:
        return self.name or "_".join([self.kind, *self.qualifiers()])

    def qualifiers(self) -> list[str]:
        """The parts of the label that tell this score from others of its kind."""
        return []

    def check(self, corpus: Corpus) -> None:
        """Raise before training if these documents cannot be scored."""
