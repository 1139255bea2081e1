from dataclasses import dataclass

from artm_engine.models.declaration import Declaration


@dataclass(kw_only=True, repr=False, eq=False)
class ShortTextSettings:
    pass


DECLARATION = Declaration("short_texts", lambda settings: False)
