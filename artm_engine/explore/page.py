"""The explorer as one HTML file that asks for nothing outside itself."""

import base64
import hashlib
import html
import json
import re
from functools import cached_property
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, Self

from artm_engine.explore.collection import Collection
from artm_engine.explore.plots import Plots
from artm_engine.explore.settings import ExploreSettings
from artm_engine.explore.views import topic_map
from artm_engine.explore.views.atlas import Atlas
from artm_engine.explore.views.columns import title_column
from artm_engine.explore.views.numbers import short
from artm_engine.explore.views.training import training_view
from artm_engine.models.artm import ARTM
from artm_engine.models.settings import DECLARATIONS
from artm_engine.schema import validate

# The scripts share one scope, in this order.
SCRIPTS = (
    "dom data router charts parts map stream training overview "
    "relevance topic document word find results search"
)
STYLES = "base frame controls charts lists overview topic document search narrow"
_WEB = files("artm_engine.explore") / "web"
_SURROGATE = re.compile("[\ud800-\udfff]")


class Explorer:
    """A collection read through its topics. A notebook shows it; `save` writes it; `plots` draws figures."""

    def __init__(
        self, collection: Collection, settings: ExploreSettings | None = None, *, title: str | None = None
    ) -> None:
        self._atlas, self._title = Atlas(collection, settings), title
        self.plots = Plots(self._atlas)

    @classmethod
    def of(
        cls, model: ARTM, X: Any, *, excerpts: bool = True, title: str | None = None, **options: Any
    ) -> Self:
        """The explorer of any documents: `X` and `options` are those of `Collection.of`."""
        settings = validate(ExploreSettings, {"excerpts": excerpts})
        return cls(Collection.of(model, X, **options), settings, title=title)

    @cached_property
    def html(self) -> str:
        """The whole page, which needs no other file."""
        return _page(self._atlas, self._title, served=False)

    def save(self, path: str | Path) -> None:
        """Write the page as one HTML file."""
        Path(path).write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        # Only these two characters mean anything in a quoted attribute.
        page = self.html.replace("&", "&amp;").replace("'", "&#39;")
        return (
            "<iframe title='Topic explorer' sandbox='allow-scripts' "
            f"style='width:100%;height:820px;border:0' srcdoc='{page}'></iframe>"
        )


def explorer_html(
    collection: Collection,
    settings: ExploreSettings | None = None,
    *,
    served: bool = False,
    title: str | None = None,
) -> str:
    """The page. If it is `served`, it has the search view and asks its own server for other documents."""
    return _page(Atlas(collection, settings), title, served)


def _page(atlas: Atlas, title: str | None, served: bool) -> str:
    title = title or "Topic explorer"
    tabs = _tabs(atlas)
    own = [f"tabs/{name}" for name in tabs]
    script = "\n".join(
        ['"use strict";', *(_source(f"{name}.js") for name in (*SCRIPTS.split(), *own, "main"))]
    )
    styles = (f"{name}.css" for name in (*STYLES.split(), *own))
    style = "\n".join(_source(name) for name in styles if (_WEB / name).is_file())
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'" + ("; connect-src 'self'" if served else "")
    )
    values = _values(atlas) | {"title": title, "served": served, "tabs": tabs}
    data = json.dumps(values, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    # With no "<" in the data, nothing in it can end its element.
    parts = {"title": html.escape(title), "data": data.replace("<", "\\u003c")}
    page = Template(_source("page.html")).substitute(parts, policy=policy, style=style, script=script)
    return _SURROGATE.sub("\ufffd", page)


def _values(atlas: Atlas) -> dict[str, Any]:
    model, collection = atlas.model, atlas.collection
    return {
        "excerpts": atlas.settings.excerpts,
        "size": len(collection),
        "empty": int(collection.empty.sum()),
        "vocabulary": len(atlas.lexes[0].phi),
        "hidden": len(model.topic_ids_) - len(atlas.topics),
        "scores": {name: short(value, 6) for name, value in model.fitted_.progress.scores.items()},
        "topics": [topic | atlas.relations[topic["id"]] for topic in atlas.topics],
        "maps": [atlas.map(width) for width in topic_map.WIDTHS],
        "modalities": [atlas.tokens(lexis) for lexis in atlas.lexes],
        "titleColumn": title_column(collection.documents) if atlas.settings.excerpts else None,
        "columns": atlas.breakdowns,
        "unused": list(atlas.grouped[1].items())[:50],
        "training": training_view(model),
        "documents": atlas.documents,
    }


def _tabs(atlas: Atlas) -> dict[str, Any]:
    """The values of each extension that has something to show."""
    asked = (each.name for each in DECLARATIONS if each.asked(atlas.model.settings_))
    shown = (name for name in asked if (_WEB / f"tabs/{name}.js").is_file())
    values = {name: import_module(f"{__package__}.tabs.{name}").values(atlas) for name in shown}
    return {name: own for name, own in values.items() if own is not None}


def _source(name: str) -> str:
    return (_WEB / name).read_text("utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
