"""What a lab would make of some data, without training on it.

The app asks `python -m nlplab.engine.preview`: unlike a thread, a process that is reading a large
file delays no key, and can be dropped when the user picks something else.
"""

import codecs
import pickle
import sys
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.report import DataReport, Guess
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import USER_ERRORS, ColumnError, EncodingError
from nlplab.engine.labs import entry, find_lab
from nlplab.engine.messages import _
from nlplab.engine.settings import build, describe

ENCODINGS = ("utf-8", "gb18030", "big5", "utf-16", "cp1252", "cp1251", "shift_jis", "euc-kr")


@dataclass(frozen=True)
class Unreadable:
    """Why there is no report yet, with what there is to choose, and a table to choose by."""

    cause: str
    advice: str = ""
    setting: str = ""  # the one to look at first
    guesses: list[Guess] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def preview(lab_name: str, source: Source, settings: Mapping[str, object]) -> DataReport:
    """Unlike training, this opens the test files too, to count their examples."""
    lab = find_lab(lab_name)
    reader = entry(lab.reader)(build(lab.settings, settings))
    return Intake(source, reader).splits(with_test=True).report


def try_preview(
    lab_name: str, source: Source, settings: Mapping[str, object]
) -> DataReport | Unreadable:
    def brief(message: object) -> str:
        """The user has just chosen the file, and knows where it is."""
        return str(message).replace(source.spec, source.name)

    try:
        return preview(lab_name, source, settings)
    except EncodingError as error:
        cause = brief(error.summary)
        advice = _("Pick the encoding that reads well below.")
        return Unreadable(
            cause, advice, "encoding", [], [_("encoding"), _("text")], readings(error.sample)
        )
    except ColumnError as error:
        columns = [each for each in describe(find_lab(lab_name).settings).values() if each.column]
        guesses = [Guess(each.name, "", error.names) for each in columns]
        rows = [[cell[:200] for cell in row] for row in error.rows]
        first = next((each.name for each in columns if each.option in str(error)), "")
        cause = _("{cause}.", cause=brief(error.cause))
        return Unreadable(cause, _("Pick above."), first, guesses, error.names, rows)
    except USER_ERRORS as error:
        return Unreadable(brief(error))


def readings(sample: bytes) -> list[list[str]]:
    """The sample in each encoding that allows it. Which is right, only its reader can tell."""
    found = []
    for encoding in ENCODINGS:
        with suppress(UnicodeError):
            text = codecs.getincrementaldecoder(encoding)().decode(sample)  # it may end mid-letter
            found.append([encoding, " ".join(text.split())])
    return found


def main() -> None:
    """Arguments and answer are pickled; both ends are ours."""
    with redirect_stdout(sys.stderr):
        answer = try_preview(*pickle.load(sys.stdin.buffer))
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    from nlplab.engine import preview as imported  # so that `Unreadable` has its real name

    imported.main()
