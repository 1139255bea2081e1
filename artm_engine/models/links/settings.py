from dataclasses import dataclass

from artm_engine.models.declaration import Declaration


@dataclass(kw_only=True, repr=False, eq=False)
class LinkSettings:
    pass


DECLARATION = Declaration("links", lambda settings: False)
