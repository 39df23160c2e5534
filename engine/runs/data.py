"""A run and its data: the splits that it trains on, and the examples that `eval` scores."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic

from nlplab.engine.data.intake import Intake, Splits
from nlplab.engine.data.reader import E, Reader
from nlplab.engine.data.record import Record
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_, Phrase, _
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import Run

UNCERTAIN = _(
    "This run began with no record of its data, and the files may have changed since: which "
    "examples it was trained on cannot be known."
)


WHOLE_SPLITS = {"dev": Phrase("dev split"), "test": Phrase("test split")}
OF_SPLIT = {"dev": N_("dev {unit}"), "test": N_("test {unit}")}


def training_splits(run: Run, reader: Reader[E]) -> Splits[E]:
    """Record what a new run trains on. Refuse to go on with other data than a run began with."""
    intake = Intake(run.config().source, reader)
    if not run.checkpoints():
        splits = intake.splits()
        Record.of(splits, reader).write(run.data_path)
        return splits
    splits, record, change = _read_again(run, intake)
    if change:
        raise InputError(_("{change} Put it back as it was, or train a new run.", change=change))
    if not record.certain:
        splits.report.warnings.append(UNCERTAIN)
    elif not run.data_path.exists():
        record.write(run.data_path)
    return splits


def unchanged_splits(run: Run, reader: Reader[E]) -> Splits[E]:
    """The very splits that the run trained with, or a refusal."""
    splits, _, change = _read_again(run, Intake(run.config().source, reader))
    if change:
        raise InputError(change)
    return splits


def copy_record(run: Run, copy: Run) -> None:
    if run.data_path.exists():
        Record.read(run.data_path).write(copy.data_path)


def _read_again(run: Run, intake: Intake[E]) -> tuple[Splits[E], Record, str]:
    """The run's data as it is now, the record of what it was, and a sentence on any change."""
    stored = Record.read(run.data_path) if run.data_path.exists() else None
    intake.reader.first_release = stored is None or stored.first_release
    intake.reader.began_with = [file.name for file in stored.report.files] if stored else []
    splits = intake.splits()
    now = Record.of(splits, intake.reader)
    if stored:
        how = stored.change_to(now)
    else:  # release 0.1 kept no record: the files' dates must vouch for them, or a lab's checksum
        same = _untouched(run, intake) or _matches_checkpoint(run, splits, intake.reader)
        stored = replace(now, first_release=True, certain=bool(same))
        how = _("its checksum differs") if same is False else ""
    message = _("The data changed since training began ({source}; {how}).")
    change = message.format(source=intake.source.name, how=how)
    return splits, stored, change if how else ""


def _matches_checkpoint(run: Run, splits: Splits[E], reader: Reader[E]) -> bool | None:
    meta = Model.of(run, 0).load().meta
    return reader.matches_first_release(splits.train, meta) if "fingerprint" in meta else None


def _untouched(run: Run, intake: Intake[E]) -> bool:
    path = None if intake.source.published else intake.source.path()
    if path is None:
        return True
    read = [*intake.parts, *intake.reader.companions]
    on_disk = [path, *(file.where for file in read if file.member is None)]
    return max(each.stat().st_mtime for each in on_disk) <= _began(run)


def _began(run: Run) -> float:
    """When its training began: for a fork, that of its parent. 0 if the parent is gone."""
    config = run.config()
    if not config.parent:
        return config.created
    parent = Run(run.folder.parent / config.parent.rpartition("@")[0])
    with suppress(InputError):
        if parent.config().created < config.created:  # or it is a later run of that name
            return _began(parent)
    return 0.0


@dataclass(frozen=True)
class Scored(Generic[E]):
    source: Source
    examples: list[E]
    what: str  # "test split", "held-out sentences"
    notes: list[str]
    trained_on: int | None  # how many of the examples; None if that cannot be known
    parts: dict[str, list[E]]  # the same examples, by file

    @property
    def about(self) -> str:
        return Phrase("{data}, {what}", data=self.source.english_label, what=self.what)


def scored_examples(
    model: Model, source: Source | None, new_reader: Callable[[], Reader[E]], test: bool = True
) -> Scored[E]:
    """What `eval` scores: of a folder, the test split, else the dev split; of a file that is
    named, all of it; of the model's own data, what was held out. Without `test`, only dev.

    A training example is never called held out.
    """
    if source is None and model.folder is None:
        raise InputError(
            _("{model} was not trained here, so it needs data to be scored on.", model=model.name)
        )
    own = model.run.config().source if model.folder else None
    if source is None or (own and source.is_same(own) and not source.is_file):
        return _own_examples(model.run, new_reader(), test)
    intake = Intake(source, new_reader())
    intake.reader.other_data = True
    given = list(intake.layout.splits)
    wanted = ("test", "dev") if test else ("dev",)
    split = next((split for split in wanted if intake.read(split)), given[0])
    whole = len(given) == 1 or split == "train"
    examples = intake.require(split)  # first, since reading may settle the unit
    what = (
        Phrase("all its {unit}", unit=Phrase(intake.reader.unit)) if whole else WHOLE_SPLITS[split]
    )
    record = _record(model.run, new_reader) if model.folder else None
    return _checked(intake, examples, what, record, [], keep_all=whole)


def _record(run: Run, new_reader: Callable[[], Reader[E]]) -> Record | None:
    if run.data_path.exists():
        return Record.read(run.data_path)
    with suppress(InputError):  # its data need not be on this machine
        return _read_again(run, Intake(run.config().source, new_reader()))[1]
    return None


def _own_examples(run: Run, reader: Reader[E], test: bool) -> Scored[E]:
    intake = Intake(run.config().source, reader)
    if (path := Path(intake.source.spec)).is_absolute() and not path.exists():
        message = _(
            "{run} was trained on {path}, which is no longer there. Say what to score it on with "
            "--data."
        )
        raise InputError(message.format(run=run.name, path=path))
    splits, record, change = _read_again(run, intake)
    notes = [change] if change else []
    reader.notes.clear()  # those on the training files were given when it trained
    reader.skipped.clear()
    if test and (examples := intake.read("test")):
        return _checked(intake, examples, WHOLE_SPLITS["test"], record, notes)
    wanted = ("test", "dev") if test else ("dev",)
    split = next((split for split in wanted if split in record.report.counts), "train")
    if split == "train":
        what = Phrase("the training {unit}", unit=Phrase(reader.unit))
        return _checked(intake, splits.train, what, record, notes, keep_all=True)
    if split not in record.report.held_out and (examples := intake.read(split)):
        return _checked(intake, examples, WHOLE_SPLITS[split], record, notes)
    if change and record.certain:  # an edited training example has a new key: trust only old ones
        pool = [example for each in splits.examples.values() for example in each]
        examples = [example for example in pool if record.has(split, reader.key(example))]
        if not examples:
            message = _("{change} None of the {unit} that were held out is left.")
            raise InputError(message.format(change=change, unit=_(reader.unit)))
        message = _("Scored {count:,} of the {total:,} held out.")
        notes.append(message.format(count=len(examples), total=record.report.counts[split]))
    else:
        examples = splits.examples[split]
    what = Phrase(reader.unit)
    if len(record.report.held_out) > 1:
        what = Phrase(OF_SPLIT[split], unit=what)
    elif not record.certain:
        what = Phrase(OF_SPLIT["dev"], unit=what)
    if not record.certain:
        what = Phrase("{what} that it may have been trained on", what=what)
    return _checked(intake, examples, what, record, notes, held_out=record.certain)


def _checked(
    intake: Intake[E],
    examples: list[E],
    what: str,
    record: Record | None,
    notes: list[str],
    keep_all: bool = False,
    held_out: bool = False,
) -> Scored[E]:
    """Leave out what the model was trained on, or say how much of it there is.

    Published splits stay whole, so that scores compare; so do those of release 0.1's runs.
    """
    source, reader = intake.source, intake.reader
    fresh = [
        example
        for example in examples
        if not (record and record.has("train", reader.key(example)))
        or (reader.may_repeat(example) and not keep_all)
    ]
    seen = len(examples) - len(fresh)
    keep_all = keep_all or source.published or bool(record and record.first_release)
    if seen and fresh and not keep_all:
        message = _("Left out {count:,} {unit} that the model was trained on.")
        notes.append(message.format(count=seen, unit=_(reader.unit)))
        examples, seen = fresh, 0
    if seen:
        message = _("The model was trained on {seen:,} of these {total:,} {unit} ({share:.1%}).")
        total, unit = len(examples), _(reader.unit)
        notes.append(message.format(seen=seen, total=total, unit=unit, share=seen / total))
        what = Phrase("{what}, {seen:,} of them trained on", what=what, seen=seen)
    elif held_out:
        what = Phrase("held-out {what}", what=what)
    if record is None:
        notes.append(_("Whether the model was trained on any of these is not known."))
    elif not record.certain:
        notes.append(UNCERTAIN)
    scored = set(map(id, examples))
    parts = {
        str(file.path): members
        for file, part in intake.parts.items()
        if (members := [example for example in part if id(example) in scored])
    }
    notes += intake.remarks()
    known = record is not None and record.certain
    return Scored(source, examples, what, notes, seen if known else None, parts or {"": examples})
