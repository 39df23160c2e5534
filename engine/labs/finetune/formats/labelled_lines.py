"""Lines that carry their label with no cell of its own, as fastText's and TREC's do."""

import re

from nlplab.engine.data.tables import Table

FASTTEXT = re.compile(r"(?<!\S)__label__([^\s,]+)(?: ?,(?= ))?")
LAYOUTS = (
    re.compile(r"(?P<label>-?\d{1,2}|[A-Z]+:[a-z]+) +(?P<text>[^,;|\s].*)"),  # `1 Good`; TREC
    re.compile(r"(?P<text>.*[.!?])@(?P<label>[a-z]+)"),  # Financial PhraseBank
)
SAMPLE = 200  # lines


def labelled_lines(text: str, source: object) -> Table | None:
    """A table of texts and labels, if the lines are so. With tabs, it is a table already."""
    sample = [line.strip() for line in text.split("\n", SAMPLE)[:SAMPLE] if line.strip()]
    if 2 * sum("\t" in line for line in sample) >= len(sample):
        return None
    is_fasttext = 2 * sum(bool(FASTTEXT.search(line)) for line in sample) > len(sample)
    layout = next((each for each in LAYOUTS if _fits(each, sample)), None)
    if not (is_fasttext or layout):
        return None
    rows, lines = [], []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line:
            continue
        lines.append(number)
        if layout and not is_fasttext:
            found = layout.fullmatch(line)
            rows.append([found["text"].strip(), found["label"]] if found else [line, ""])
        else:
            labels = dict.fromkeys(FASTTEXT.findall(line))
            rows.append([FASTTEXT.sub("", line).strip(), ", ".join(labels)])
    return Table(source, ["text", "label"], rows, lines)


def _fits(layout: re.Pattern[str], lines: list[str]) -> bool:
    """Labels recur, as the numbers of a numbered list do not."""
    labels = [found["label"] for line in lines if (found := layout.fullmatch(line))]
    if any(sum(mark in line for line in lines) > 0.95 * len(lines) for mark in ",;|"):
        return False  # a table, whose first cell may be a date
    return len(labels) > 0.95 * len(lines) and 2 * len(set(labels)) <= len(labels)
