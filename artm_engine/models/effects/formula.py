"""A formula as users type it, taken apart without running any of it. Light to import.

formulaic evaluates what it is given as Python. So it gets `Formula.pieces` alone: operators, digits and
numbered stand-ins for the covariates, and never a character that the user chose.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from artm_engine.errors import SettingsError

LONGEST, MOST_TERMS, MOST_NESTED, MOST_DEGREES = 2000, 500, 10, 30
TRANSFORMS = {name: name for name in ("log", "log1p", "sqrt", "center", "scale", "poly", "bs")}
TRANSFORMS |= {"s": "bs", "c": "C", "factor": "C", "as.factor": "C"}
_QUOTED = r"""`[^`]+`|"[^"]+"|'[^']+'"""
_BARE = r"""[^-+*:^/(),~|=`"'\s](?:[^-+*:^/(),~|=`"]*[^-+*:^/(),~|=`"\s])?"""
_TOKEN = re.compile(rf"{_QUOTED}|{_BARE}|\*\*|\S")


class Covariate(NamedTuple):
    column: str
    transform: str | None = None
    argument: str | None = None
    """The reference value of `C`, or the degrees of `poly` and `bs`."""


@dataclass(frozen=True)
class Formula:
    pieces: tuple[str | Covariate, ...]

    @classmethod
    def read(cls, text: str) -> "Formula":
        if len(text) > LONGEST:
            raise SettingsError(f"the formula is longer than the limit of {LONGEST:,} characters")
        parser = _Parser(text)
        parser.take("~")
        parser.sum(0)
        if parser.tokens:
            hint = "nothing may come before '~'" if parser.tokens[-1] == "~" else None
            raise parser.unexpected(hint)
        formula = cls(tuple(parser.pieces))
        if not formula.covariates:
            raise SettingsError(f"the formula {text!r:.80} names no column")
        return formula

    @property
    def covariates(self) -> list[Covariate]:
        return list(dict.fromkeys(each for each in self.pieces if isinstance(each, Covariate)))


class _Parser:
    """Each rule gives the most terms that it may expand to, since a short formula can ask for millions."""

    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, _TOKEN.findall(text)[::-1]
        self.pieces: list[str | Covariate] = []

    def sum(self, depth: int) -> int:
        terms = 0 if self.tokens[-1:] == ["-"] else self.product(depth)
        while self.keep("+", "-"):
            terms = self.limited(terms + self.product(depth))
        return terms

    def product(self, depth: int) -> int:
        terms = self.power(depth)
        while operator := self.keep("*", ":", "/"):
            other = self.power(depth)
            terms = self.limited(terms * other + (terms + other) * (operator != ":"))
        return terms

    def power(self, depth: int) -> int:
        terms = self.atom(depth)
        if self.keep("^", "**"):
            if not (exponent := self.keep("2", "3")):
                raise self.unexpected("a power is 2 or 3")
            if terms == 1:
                raise SettingsError(f"in the formula {self.text!r:.80}, write a column's power as poly(x, 2)")
            return self.limited(terms ** int(exponent))
        return terms

    def atom(self, depth: int) -> int:
        if depth == 0 and self.keep("0", "1"):
            return 1
        if depth < MOST_NESTED and self.keep("("):
            terms = self.sum(depth + 1)
            if not self.keep(")"):
                raise self.unexpected()
            return terms
        name = self.name()
        self.pieces.append(self.call(name) if self.take("(") else Covariate(name))
        return 1

    def call(self, name: str) -> Covariate:
        if not (transform := TRANSFORMS.get(name.lower())):
            raise SettingsError(
                f"the formula calls {name!r:.40}, which is not one of log, log1p, sqrt, center, scale, poly, "
                "bs and C; put a column's name in backticks if it has brackets"
            )
        column, argument = self.name(), None
        if transform in ("C", "poly", "bs") and self.take(","):
            argument = self.name()
            if argument.lower() in ("ref", "df", "degree") and self.take("="):
                argument = self.name()
        if not self.take(")"):
            raise self.unexpected()
        if transform in ("poly", "bs"):
            least, usual = (1, "2") if transform == "poly" else (3, "5")
            if (argument := argument or usual) not in map(str, range(least, MOST_DEGREES + 1)):
                raise SettingsError(
                    f"{name} takes from {least} to {MOST_DEGREES} degrees, not {argument!r:.40}"
                )
        return Covariate(column, transform, argument)

    def name(self) -> str:
        token = self.tokens[-1] if self.tokens else ""
        if re.fullmatch(_QUOTED, token):
            return str(self.tokens.pop()[1:-1])
        if not re.fullmatch(_BARE, token):
            raise self.unexpected()
        return str(self.tokens.pop())

    def take(self, *wanted: str) -> str | None:
        return str(self.tokens.pop()) if self.tokens and self.tokens[-1] in wanted else None

    def keep(self, *wanted: str) -> str | None:
        if token := self.take(*wanted):
            self.pieces.append(token)
        return token

    def limited(self, terms: int) -> int:
        if terms > MOST_TERMS:
            raise SettingsError(f"the formula expands to more than the limit of {MOST_TERMS} terms")
        return terms

    def unexpected(self, hint: str | None = None) -> SettingsError:
        if self.tokens[-1:] == ["|"]:
            hint = "for groups of documents, name their column as the cluster"
        found = f"has an unexpected {self.tokens[-1]!r:.40}" if self.tokens else "ends too soon"
        hint = hint or "write it like '~ party + log(income)', with backticks round a name that has signs"
        return SettingsError(f"the formula {self.text!r:.80} {found}; {hint}")
