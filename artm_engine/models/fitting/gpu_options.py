"""The settings that `device="cuda"` refuses."""

from dataclasses import MISSING, fields

from artm_engine.corpus.encoder import Encoder
from artm_engine.em.cuda.finding import find_card
from artm_engine.em.cuda.limits import check_regularizers, check_width, refuse
from artm_engine.em.remote.crew import current_cluster
from artm_engine.errors import SettingsError
from artm_engine.models.fitting.recipes import RECIPES
from artm_engine.models.settings import DECLARATIONS, ModelSettings
from artm_engine.models.short_texts.recipe import SHORT_TEXTS

SHORT_TEXTS_NOTE = (
    "These are short texts, but their recipe does not run on the GPU, so they were fitted as long texts are. "
    "With device=cpu the topics may be better."
)
# The recipe `ngrams` asks for an extension, but only adds modalities.
JUDGED_BY_PARTS = "regularizers", "recipe"


def check_device(settings: ModelSettings, encoder: Encoder | None = None, on_cluster: bool = False) -> None:
    """Refuse what the device lacks, and a device that is not there. The settings need not be resolved."""
    if settings.device != "cuda":
        return
    if on_cluster or current_cluster():
        raise SettingsError("device=cuda uses this machine's GPU alone; leave out workers and scheduler")
    if settings.algorithm in ("online", "gibbs"):
        refuse(f"algorithm={settings.algorithm}")
    if name := _extension_setting(settings):
        refuse(f"the setting {name}")
    if settings.bilingual_dictionary:
        refuse("the setting bilingual_dictionary")
    if encoder and encoder.languages:
        refuse("a model of several languages")
    if settings.recipe == SHORT_TEXTS:
        refuse(f"recipe={SHORT_TEXTS}")
    if settings.regularizers is not None:
        check_regularizers(settings.regularizers)
    else:
        try:
            check_regularizers(RECIPES[settings.recipe].get("regularizers", ()))
        except SettingsError as error:
            raise SettingsError(f"recipe={settings.recipe}: {error}") from None
    most = settings.max_topics if settings.n_topics == "auto" else settings.n_topics
    check_width((most or 0) + (settings.n_background or 0))
    find_card()


def _extension_setting(settings: ModelSettings) -> str | None:
    """The first that by itself asks for an extension. Languages are asked for by every model."""
    unasked = [each for each in DECLARATIONS if not each.asked(ModelSettings())]
    for field in fields(ModelSettings):
        value = getattr(settings, field.name)
        if field.name not in JUDGED_BY_PARTS and (field.default is MISSING or value != field.default):
            alone = ModelSettings(**{field.name: value})
            if any(each.asked(alone) for each in unasked):
                return field.name
    return None
