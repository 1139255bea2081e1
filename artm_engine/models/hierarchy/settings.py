from dataclasses import dataclass

from artm_engine.models.declaration import Declaration


@dataclass(kw_only=True, repr=False, eq=False)
class HierarchySettings:
    pass


DECLARATION = Declaration("hierarchy", lambda settings: False)
