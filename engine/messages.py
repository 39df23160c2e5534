"""The interface's language. The English stands in the code, and gettext finds its translation.

A process has one language, settled by its first message. `nlplab solve` loads this file, and
asks for no message unless it fails, so whatever takes a millisecond is imported late.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from gettext import GNUTranslations
    from pathlib import Path
    from typing import TypeVar

    T = TypeVar("T")

DOMAIN = "nlplab"
ENGLISH, CHINESE = "en", "zh"
LOCALE_VARIABLES = ("LC_ALL", "LC_MESSAGES", "LANG")  # the first that is set decides

_language = ""
_catalogue: GNUTranslations | None = None


class Phrase(str):
    """English with values put in, as JSON needs it, which `_` can still translate.

    A value that is a Phrase is translated with it. Any other is the user's, and stays.
    """

    message: str
    values: dict[str, object]

    def __new__(cls, message: str, /, **values: object) -> Phrase:
        phrase = super().__new__(cls, message.format(**values) if values else message)
        phrase.message, phrase.values = message, values
        return phrase


def _(message: str, /, **values: object) -> str:
    """The message in the user's language, with `values` put in as by `str.format`."""
    if isinstance(message, Phrase):
        values = {name: translate_phrase(value) for name, value in message.values.items()}
        message = message.message
    catalogue = _open_catalogue()
    text = catalogue.gettext(message) if catalogue and message else message
    return text.format(**values) if values else text


def N_(message: str) -> str:
    """Mark a message and leave it English: it is a name too, or is translated when it is shown."""
    return message


def ngettext(one: str, several: str, count: int, /, **values: object) -> str:
    """A message that depends on a number, which it may show as `{count}`."""
    if catalogue := _open_catalogue():
        text = catalogue.ngettext(one, several, count)
    else:
        text = one if count == 1 else several
    return text.format(count=count, **values)


def pgettext(context: str, message: str, /, **values: object) -> str:
    """For a word with several translations: a tree's head is not an attention head."""
    catalogue = _open_catalogue()
    text = catalogue.pgettext(context, message) if catalogue else message
    return text.format(**values) if values else text


def translate_phrase(value: T) -> T | str:
    """For what may be ours or the user's: only a Phrase is translated."""
    return _(value) if isinstance(value, Phrase) else value


def join_list(names: Iterable[str]) -> str:
    return pgettext("list", ", ").join(names)


def join_and(names: Iterable[str]) -> str:
    return pgettext("list", " and ").join(names)


def join_or(names: Iterable[str]) -> str:
    return pgettext("list", " or ").join(names)


def join_sentences(*sentences: str) -> str:
    """Chinese puts no space after its full stop."""
    return ("" if language() == CHINESE else " ").join(sentences)


def translate_paragraphs(text: str) -> str:
    return "\n\n".join(map(_, paragraphs(text)))


def paragraphs(text: str) -> list[str]:
    """Each paragraph of a long text is a message, so that an edit outdates only its own."""
    return text.strip("\n").split("\n\n")


def language() -> str:
    """By NLPLAB_LANG, else the choice made in the app, else the locale."""
    global _language
    if not _language:
        locale = next(filter(None, map(os.environ.get, LOCALE_VARIABLES)), "")
        asked = os.environ.get("NLPLAB_LANG") or _remembered_language() or locale
        _language = CHINESE if asked.strip().lower().startswith(CHINESE) else ENGLISH
    return _language


def remember_language(code: str) -> None:
    path = _choice_file()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(code, "ascii")


def locale_folder() -> Path:
    from nlplab.assets import ASSETS

    return ASSETS / "locale"


def _choice_file() -> Path:
    from nlplab.engine.home import home_folder

    return home_folder() / "language"


def _remembered_language() -> str:
    try:
        return _choice_file().read_text("ascii")
    except (OSError, ValueError):
        return ""


def _open_catalogue() -> GNUTranslations | None:
    global _catalogue
    if _catalogue is None and language() != ENGLISH:
        from gettext import translation

        _catalogue = translation(DOMAIN, locale_folder(), [language()])
    return _catalogue
