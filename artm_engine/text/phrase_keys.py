"""A phrase as the keys of its words, which are the same in every inflection."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from artm_engine.errors import InputError
from artm_engine.text import languages
from artm_engine.text.normaliser import Normaliser
from artm_engine.text.scanning.joints import PUNCTUATION, find_joints
from artm_engine.text.scanning.points import Points
from artm_engine.text.settings import TextSettings
from artm_engine.text.spelling import fold
from artm_engine.text.tokenizers import split

# A word's key is its token. That of a word which is dropped when it stands alone starts with DROPPED.
Gram = tuple[str, ...]
DROPPED = " "
PAUSE = ""

# The function words that can be inside a term, and the articles that can follow them there.
LINKS = {
    "english": ("of on for", "the"),
    "russian": ("по", ""),
    "ukrainian": ("з", ""),
    "french": ("de du des à", "la"),
    "spanish": ("de del", "la las los"),
    "catalan": ("de del dels", "la les"),
    "portuguese": ("de do da dos das", ""),
    "italian": ("di del della dei delle degli", ""),
    "german": ("von für", ""),
    "dutch": ("van voor", "de het"),
}


class Keys:
    """Called with a word as it is written, gives its key."""

    def __init__(self, settings: TextSettings) -> None:
        self._settings = settings
        self._kept = Normaliser(settings)
        self._any = Normaliser(settings.model_copy(update={"drop_function_words": False, "stop_words": ()}))

    def __call__(self, form: str) -> str:
        word = self._kept(form)
        return word[0] if word else self.dropped(form)

    def dropped(self, form: str) -> str:
        """The key of a word that is known to be dropped."""
        word = None if form[:1].isdigit() else self._any(form)
        return DROPPED + (word[0] if word else fold(form))

    def links(self) -> tuple[set[str], set[str]]:
        """The keys of the linking words and of the articles."""
        names = (name for names in languages.by_script(self._settings.language).values() for name in names)
        listed = [LINKS[name] for name in names if name in LINKS]
        links, articles = ({self(word) for each in listed for word in each[k].split()} for k in range(2))
        return set(filter(is_dropped, links)), set(filter(is_dropped, articles))

    def grams(self, phrases: Sequence[str]) -> list[Gram]:
        """Each phrase's keys, with a PAUSE where it has punctuation inside."""
        texts = Points(phrases)
        found = split(texts, self._settings.tokenizer)
        keys, joints = list(map(self, found.forms)), find_joints(texts, found)
        pieces = [
            (PAUSE, keys[form]) if joint == PUNCTUATION else (keys[form],)
            for form, joint in zip(found.form_ids.tolist(), joints.tolist(), strict=True)
        ]
        return [sum(pieces[start:stop], ()) for start, stop in pairwise(found.indptr.tolist())]


def is_dropped(key: str) -> bool:
    return key.startswith(DROPPED)


def token_of(gram: Gram) -> str:
    return " ".join(key.removeprefix(DROPPED) for key in gram if key != PAUSE)


def length_of(gram: Gram) -> int:
    """The n of an n-gram: its words that would be kept alone, and at least two."""
    return max(2, sum(key != PAUSE and not is_dropped(key) for key in gram))


def listed_phrases(settings: TextSettings) -> list[str]:
    """The user's phrases, inline and from the file."""
    lines = [*settings.phrase_list, *(_lines(settings.phrase_file) if settings.phrase_file else [])]
    return [" ".join(line.split()) for line in lines if line.strip()]


def _lines(path: Path) -> list[str]:
    try:
        data = path.expanduser().read_bytes()
        text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read the phrase_file {path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise InputError(f"the phrase_file {path} is not UTF-8 text; save it as that") from None
    return [line for line in text.splitlines() if not line.startswith("# ")]
