"""What `vqarc ask` and `vqarc find` do and print. Bad input shows before any model loads."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from vqarc.answering.answer import Answer, Evidence
from vqarc.console import printable, say, spinner
from vqarc.errors import UserError, some_of
from vqarc.io.image_names import list_images
from vqarc.io.images import Picture
from vqarc.io.paragraphs import holds_paragraphs, read_paragraphs
from vqarc.io.tables import check_writable
from vqarc.text.questions import asking_fault, search_fault

if TYPE_CHECKING:
    from vqarc.collection.collection import Collection
    from vqarc.collection.results import Results

type Options = Mapping[str, Any]  # those of an `Answerer`


def ask(
    path: Path,
    question: str,
    choices: Sequence[str],
    options: Options,
    output: Path | None,
    as_json: bool,
) -> None:
    if fault := asking_fault(question, choices):
        raise UserError(fault)
    if path.is_dir() or holds_paragraphs(path):
        rows = _open(path, options, output).ask(question, choices, bool(options["focus"]))
        _tell(rows, (f"{row.image}: {_verdict(row)}" for row in rows), output, as_json)
        return
    if output:
        raise UserError("-o is for a collection, or --questions; one answer is printed")
    _ = Picture(path).size
    with spinner("Loading the models, and answering"):
        from vqarc.answering.answerer import Answerer

        answer = Answerer(**options).ask(path, question, choices)
    print(json.dumps(answer.to_dict()) if as_json else printable(_as_text(answer)))


def find(
    path: Path, query: str, top: int, options: Options, output: Path | None, as_json: bool
) -> None:
    if fault := search_fault(query, top):
        raise UserError(fault)
    collection = _open(path, options, output)
    with spinner("Searching"):
        hits = collection.find(query, top)
    lines = ([f"{hit.image} ({hit.score:.2f})", *map(_because, hit.evidence)] for hit in hits)
    _tell(hits, map("\n".join, lines), output, as_json)


def ask_table(path: Path, questions: Path, options: Options, output: Path | None) -> None:
    from vqarc.answering import batch
    from vqarc.answering.answerer import Answerer

    if output:
        check_writable(output, questions, options["kb"], path)
    files, given = list_images(path), {}
    if not files and holds_paragraphs(path):
        if options["focus"]:
            raise UserError(f"focus needs the pictures, and {path} has only paragraphs")
        paragraphs = read_paragraphs(path)
        files = {image: Path(image) for image in paragraphs}
        given = {str(files[image]): own.sentences for image, own in paragraphs.items()}
    with TemporaryDirectory() as scratch:
        jobs = batch.read_jobs(questions, path, files, Path(scratch))
        records = batch.answer_all(Answerer(**options), jobs, given, focus=not given)
    if output:
        batch.write_answers(output, records)
        say(f"Wrote {output}")
    else:
        print("\n".join(json.dumps(record, default=str) for record in records))
    if errors := dict.fromkeys(record["error"] for record in records if record["error"]):
        raise UserError(f"some questions have no answer: {some_of(errors)}")


def _open(path: Path, options: Options, output: Path | None) -> Collection:
    from vqarc.answering.answerer import Answerer
    from vqarc.collection.collection import Collection
    from vqarc.collection.results import check_savable

    check_savable(output, path, options["kb"])
    return Collection(path, Answerer(**options))


def _tell(results: Results, lines: Iterable[str], output: Path | None, as_json: bool) -> None:
    if output:
        results.save(output)
        say(f"Wrote {output}")
    for line in map(json.dumps, results.to_dicts()) if as_json else () if output else lines:
        print(printable(line))
    if as_json:
        say(results.summary())
    else:
        print(printable(results.summary()))


def _verdict(answer: Any) -> str:
    return f"{answer.answer} ({answer.confidence:.0%})" if answer.answer else "no answer"


def _because(sentence: Evidence) -> str:
    box = f"box {' '.join(f'{side:.0f}' for side in sentence.box)}" if sentence.box else None
    reply = f"reply of the {', '.join(sentence.witnesses)}" if sentence.witnesses else None
    origin = [reply, sentence.fact_id and f"fact {sentence.fact_id}", box]
    return f"  because: {sentence.text} [{'; '.join(filter(None, origin)) or sentence.kind}]"


def _as_text(answer: Answer) -> str:
    lines = [_verdict(answer), *map(_because, answer.evidence)] if answer.answer else []
    if answer.note:
        lines.append(f"  {answer.note}" if answer.answer else answer.note)
    likely = [other for other in answer.alternatives if other.confidence >= 0.01]
    if likely:
        lines.append(
            f"  {'or' if answer.answer else 'guesses'}: {', '.join(map(_verdict, likely))}"
        )
    return "\n".join(lines)
