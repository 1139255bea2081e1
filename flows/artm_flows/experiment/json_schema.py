"""Settings as their JSON schema describes them, from which flags and forms are made."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Option:
    """A setting as its JSON schema describes it. `forms` are the branches of its type, null aside."""

    section: str | None
    help: str
    default: Any
    forms: list[dict[str, Any]]

    @property
    def is_path(self) -> bool:
        return any(form.get("format") == "path" for form in self.forms)


def described(whole: dict[str, Any], sections: Container[str]) -> dict[str, Option]:
    """The schema's settings by name, with those of its `sections` in their place."""

    def resolve(field: dict[str, Any]) -> dict[str, Any]:
        target: dict[str, Any] = (
            whole["$defs"][field["$ref"].rpartition("/")[2]] if "$ref" in field else field
        )
        return target

    def describe(section: str | None, field: dict[str, Any]) -> Option:
        forms = [resolve(form) for form in field.get("anyOf", [field]) if form.get("type") != "null"]
        return Option(section, field.get("description", ""), field.get("default"), forms)

    found: dict[str, Option] = {}
    for name, field in whole["properties"].items():
        if name in sections:
            found |= {key: describe(name, each) for key, each in resolve(field)["properties"].items()}
        else:
            found[name] = describe(None, field)
    return found
