"""Which files of DATA belong to which split, and why the others are left out."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.folders import NOT_TEXT, DataFile, files_of, unpack
from nlplab.engine.data.reader import Reader
from nlplab.engine.data.report import LEFT_OUT, SPLITS, FileUse
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_, Phrase, _, join_list

PAPERWORK = re.compile(r"(?<![a-z])(readme|licen[cs]e|copying|citation)(?![a-z])|^_about|^cc-by")
SUBMISSION = re.compile(r"(sample|gender)[\W_]*submission|submission[\W_]*(sample|example)")
METADATA = re.compile(r"(dataset[-_](infos?|dict|metadata)|state)\.json|thumbs\.db|desktop\.ini")
NAMED_SINGLY = 6  # of the files in a folder that are treated alike; more are counted


@dataclass(frozen=True)
class FileLayout:
    files: list[DataFile]  # every one
    splits: dict[str, list[DataFile]]


def find_layout(source: Source, reader: Reader[Any]) -> FileLayout:
    layout = FileLayout([], {})
    for part in source.parts() if reader.joins_data_sets else [source]:
        files, path = _files_for(part, reader), part.path()
        if [file.where for file in files] == [path]:  # named by the user, so it is read
            splits = {"train": reader.choose(files) or files}
        else:
            if reader.first_release and not reader.any_depth:
                files = [file for file in files if len(file.path.parts) == 1] or files
            files, chosen = _choose(files, reader)
            if not chosen:
                message = _("{path} holds no {kinds} file.{hint}")
                raise InputError(message.format(path=path, kinds=_kinds(reader), hint=_hint(files)))
            splits = _by_split(chosen, reader)
        layout.files.extend(files)
        for split, members in splits.items():
            layout.splits.setdefault(split, []).extend(members)
    return layout


def _files_for(source: Source, reader: Reader[Any]) -> list[DataFile]:
    """A run keeps its splits when its data set gains a file."""
    files = files_of(source, decode_names=not reader.first_release)
    if (data := catalogue().get(source.spec)) is None:
        return files
    if (had := reader.began_with) is not None:
        return [file for file in files if file.name not in data.later or str(file.path) in had]
    if not reader.other_data and (shortfall := data.shortfall()):
        reader.notes.append(shortfall)
    return files


def _kinds(reader: Reader[Any]) -> str:
    *others, last = [suffix for suffix in reader.suffixes if suffix][:6] or ["data"]
    return _("{others} or {last}", others=join_list(others), last=last) if others else last


def _hint(files: list[DataFile]) -> str:
    for file in files:
        if advice := NOT_TEXT.get(PurePosixPath(file.name).suffix):
            return " " + _("{file} is {what}.", file=file.path, what=_(advice))
    return ""


def _choose(files: list[DataFile], reader: Reader[Any]) -> tuple[list[DataFile], list[DataFile]]:
    """(every file, those to read). Archives are opened only if nothing lies unpacked."""
    candidates: dict[tuple[PurePosixPath, str], DataFile] = {}
    for file in files:
        if why := why_no_data(file):
            reader.left_out[file] = why
        elif (first := candidates.setdefault((file.path.parent, file.name), file)) is not file:
            if file.path.suffix.lower() == first.path.suffix.lower():  # a.txt and A.txt
                candidates[file.path, ""] = file
            else:
                reader.left_out[file] = Phrase("a packed copy of {path}", path=first.path.name)
    chosen = reader.choose(list(candidates.values()))
    archives = [file for file in files if file.is_archive and not why_no_data(file)]
    if chosen or not archives:
        return files, chosen
    decode_names = not reader.first_release
    members = [file for each in archives for file in unpack(each, each.path, decode_names)]
    return _choose([file for file in files if file not in archives] + members, reader)


def why_no_data(file: DataFile) -> str:
    if any(part.startswith((".", "__MACOSX", "~$")) for part in file.path.parts):
        return N_("hidden")
    is_prose = PurePosixPath(file.name).suffix in ("", ".txt", ".md", ".rst", ".html")
    if (is_prose and PAPERWORK.search(file.name)) or METADATA.fullmatch(file.name):
        return N_("about the data")
    if advice := NOT_TEXT.get(PurePosixPath(file.name).suffix):
        return advice
    if SUBMISSION.search(file.name):
        return N_("a form for submitting answers")
    if file.member is None and not os.path.isfile(file.where):  # noqa: PTH113 (it never raises)
        return N_("a link that is broken or repeated, or no file that can be opened")
    return ""


def _by_split(files: list[DataFile], reader: Reader[Any]) -> dict[str, list[DataFile]]:
    """Files that name no split are training data, unless others are named so."""
    # Folders around them all, such as an archive's own, name nothing.
    levels = zip(*(file.path.parts[:-1] for file in files), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    named: dict[str | None, list[DataFile]] = defaultdict(list)
    for file in files:
        named[reader.placed.get(file) or reader.split_of(file.path.parts[shared:])].append(file)
    unnamed = named.pop(None, [])
    if "train" in named:
        why = N_("its name gives no split; put train in it to use it")
        reader.left_out |= dict.fromkeys(unnamed, why)
    elif unnamed:
        named["train"] = unnamed
    return {split: _topmost(named[split], reader) for split in SPLITS if split in named}


def _topmost(files: list[DataFile], reader: Reader[Any]) -> list[DataFile]:
    """Beside train.csv, backup/train.csv is no more training data."""
    if reader.any_depth:
        return files
    top = min(files, key=lambda file: len(file.path.parts))
    deeper = [file for file in files if len(file.path.parts) > len(top.path.parts)]
    reader.left_out |= dict.fromkeys(deeper, Phrase("in a folder below {path}", path=top.path.name))
    return [file for file in files if len(file.path.parts) == len(top.path.parts)]


def account(
    layout: FileLayout, reader: Reader[Any], counts: Mapping[DataFile, int]
) -> list[FileUse]:
    """What became of every file. `counts` has the examples of those that were read."""
    uses = {file: split for split, files in layout.splits.items() for file in files}
    alike: dict[tuple[str, str, PurePosixPath], list[DataFile]] = defaultdict(list)
    for file in dict.fromkeys([*layout.files, *reader.companions]):
        main = reader.companions.get(file, file)
        if main in reader.left_out or main not in uses:
            other = N_("an archive, beside files that are unpacked") if file.is_archive else ""
            use, why = LEFT_OUT, reader.left_out.get(main, other or N_("not a kind that is read"))
        elif main is not file:
            partner = main.path.name if len(main.path.name) < 24 else Phrase("its partner")
            use, why = uses[main], Phrase("with {partner}", partner=partner)
        else:
            use, why = uses[file], "" if file in counts else N_("opened only by eval")
        alike[use, why, file.path.parent].append(file)
    found = []
    for (use, why, folder), files in alike.items():
        if len(files) <= NAMED_SINGLY or (use == LEFT_OUT and len(files) <= 4 * NAMED_SINGLY):
            found += [FileUse(str(file.path), use, why, counts.get(file)) for file in files]
            continue
        suffixes = {file.path.suffix for file in files}
        name = str(folder / f"*{suffixes.pop() if len(suffixes) == 1 else ''}")
        examples = sum(counts[file] for file in files) if files[0] in counts else None
        found.append(FileUse(name, use, why, examples, len(files)))
    return sorted(found, key=lambda each: ((*SPLITS, LEFT_OUT).index(each.use), each.name))
