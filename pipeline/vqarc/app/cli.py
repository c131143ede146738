"""The `vqarc` command. Each subcommand imports its code late, so that --help is instant."""

import json
import shlex
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vqarc.console import printable, reporting_errors, say
from vqarc.errors import UserError
from vqarc.startup import hurry

app = typer.Typer(
    help="Visual question answering as reading comprehension.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Run = Annotated[str | None, Option(help="A trained reader's name, or its model folder.")]
Facts = Annotated[Path | None, Option(help="Your own facts: a table of triples, or a text file.")]
Source = Annotated[str | None, Option(help="Caption source; by default the run's own, or dense.")]
Profile = Annotated[str | None, Option(help="The dense source's profile: quick, fast or best.")]
Focus = Annotated[
    bool | None, Option(help="Look again for each question; on, but off for a whole collection.")
]
Captioner = Annotated[
    str | None, Option(help="A vision model: on the hub, in a folder, or served.")
]
CaptionerUrl = Annotated[str | None, Option(help="The OpenAI-compatible server of --captioner.")]
Reader = Annotated[str | None, Option(help="A language model that reads the context.")]
ReaderUrl = Annotated[str | None, Option(help="The OpenAI-compatible server of --reader.")]
Results = Annotated[
    Path | None, Option("--output", "-o", help="A table, or a contact sheet in .html.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Output = Annotated[Path, Option("--output", "-o", help="A .parquet, .jsonl or .csv file.")]


@app.command()
def init(
    folder: Annotated[Path, Argument(help="Where the project goes.")],
    preset: Annotated[str | None, Option(help="A benchmark run, such as daquar-qanet.")] = None,
    data: Annotated[Path | None, Option(help="The benchmark's folder, or your own.")] = None,
    profile: Annotated[str, Option(help="fast, or best for every gain in accuracy.")] = "fast",
    squad: Annotated[Path | None, Option(help="SQuAD's folder, to pretrain on it here.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", help="A param, as in select.max_words=250. Repeat it.")
    ] = None,
) -> None:
    """Make a DVC project for the sample, a benchmark, or your own data."""
    from vqarc.app import project

    project.init(folder, preset, data, profile, squad, settings or ())
    say(f"Next: cd {shlex.quote(str(folder))} && dvc repro")


@app.command()
def upgrade(folder: Annotated[Path, Argument(help="The project.")] = Path()) -> None:
    """Give a project from an earlier release this release's stages and params."""
    from vqarc.app.upgrade import upgrade

    upgrade(folder)


@app.command()
def download(
    name: Annotated[str, Argument(help="A benchmark, such as daquar, fvqa or vqav2.")],
    output: Annotated[Path | None, Option("--output", "-o", help="By default, ./NAME.")] = None,
) -> None:
    """Fetch a benchmark from its official address. Its owners' terms apply."""
    from vqarc.datasets.download import ADDRESSES, download

    if name not in ADDRESSES:
        raise UserError(f"there is no dataset {name}; choose from {', '.join(ADDRESSES)}")
    download(ADDRESSES[name], output or Path(name))


@app.command()
def describe(
    folder: Annotated[Path, Argument(help="A folder of pictures.")],
    output: Output,
    source: Annotated[str, Option(help="dense, objects, module:Class, a+b, ...")] = "dense",
    profile: Annotated[
        str, Option(help="The dense source's profile: quick, fast or best.")
    ] = "fast",
    file: Annotated[Path | None, Option(help="What a source such as densecap reads.")] = None,
    captioner: Captioner = None,
    captioner_url: CaptionerUrl = None,
    precision: Annotated[str, Option(help="auto, int8, float32 or bfloat16.")] = "auto",
    ray: Annotated[str | None, Option(help="Run on Ray: local, or a cluster's address.")] = None,
    workers: Annotated[int, Option(help="How many of Ray's workers.")] = 2,
    allow_missing: Annotated[
        bool, Option("--allow-missing", help="Succeed despite broken pictures.")
    ] = False,
) -> None:
    """Write paragraphs for a folder of pictures."""
    from vqarc.captioning.sources import describe_images
    from vqarc.config.params import DescribeParams
    from vqarc.config.section import validate
    from vqarc.io.image_names import list_images
    from vqarc.io.paragraphs import write_paragraphs
    from vqarc.io.tables import check_writable

    settings = {
        "source": source,
        "profile": profile,
        "captioner": captioner,
        "captioner_url": captioner_url,
        "precision": precision,
        "ray": ray,
        "workers": workers,
    }
    params = validate(DescribeParams, settings | ({"file": str(file)} if file else {}), "describe")
    check_writable(output, file)
    if not (images := list_images(folder)):
        raise UserError(f"{folder} is not a folder with pictures")
    described = describe_images(images, params)
    if described.paragraphs:
        write_paragraphs(output, described.paragraphs, described.made_by)
        say(f"Wrote {output}: {len(described.paragraphs):,} of {len(images):,} described")
    described.report_failures(allow_missing, "--allow-missing")


@app.command()
def export(
    file: Annotated[Path, Argument(help="A paragraphs or focus file in Parquet.")], output: Output
) -> None:
    """Write a paragraphs or focus file in another format."""
    from vqarc.io import schemas
    from vqarc.io.tables import write_table

    write_table(output, schemas.read(file), schemas.made_by(file))
    say(f"Wrote {output}")


@app.command()
def find(
    collection: Annotated[Path, Argument(help="A folder of pictures, or a file of paragraphs.")],
    query: Annotated[str, Argument(help="What to look for, in quotes.")],
    top: Annotated[int, Option(min=1, help="At most so many pictures.")] = 10,
    kb: Facts = None,
    source: Source = None,
    profile: Profile = None,
    captioner: Captioner = None,
    captioner_url: CaptionerUrl = None,
    output: Results = None,
    as_json: AsJson = False,
) -> None:
    """Rank a collection's pictures by how well they fit some words."""
    from vqarc.app import asking

    options = {"kb": kb, "source": source, "profile": profile}
    options |= {"captioner": captioner, "captioner_url": captioner_url}
    asking.find(collection, query, top, options, output, as_json)


@app.command()
def ask(
    image: Annotated[Path, Argument(help="A picture, a folder of them, or a file of paragraphs.")],
    question: Annotated[str | None, Argument(help="The question, in quotes.")] = None,
    choice: Annotated[list[str] | None, Option(help="An allowed answer. Repeat it.")] = None,
    kb: Facts = None,
    run: Run = None,
    source: Source = None,
    profile: Profile = None,
    focus: Focus = None,
    captioner: Captioner = None,
    captioner_url: CaptionerUrl = None,
    reader: Reader = None,
    reader_url: ReaderUrl = None,
    questions: Annotated[Path | None, Option(help="A table with image and question.")] = None,
    output: Results = None,
    as_json: AsJson = False,
) -> None:
    """Answer a question about a picture, or about each of many, and show the evidence."""
    if (question is None) == (questions is None) or (questions and choice):
        raise UserError(
            'give IMAGE or COLLECTION, then "QUESTION" [--choice A] or --questions FILE'
        )
    from vqarc.app import asking

    options = {"run": run, "kb": kb, "source": source, "profile": profile, "focus": focus}
    options |= {"captioner": captioner, "captioner_url": captioner_url}
    options |= {"reader": reader, "reader_url": reader_url}
    if questions:
        asking.ask_table(image, questions, options, output)
    else:
        asking.ask(image, question or "", choice or [], options, output, as_json)


@app.command()
def evaluate(
    folder: Annotated[Path, Argument(help="Your own questions and pictures, or a benchmark's.")],
    output: Annotated[Path, Option("--output", "-o", help="A folder for the scores and report.")],
    dataset: Annotated[str, Option(help="vqav2, okvqa, aokvqa, pope, daquar, ...")] = "folder",
    images: Annotated[Path | None, Option(help="The pictures, if they lie elsewhere.")] = None,
    split: Annotated[str, Option(help="train, validation, test or all.")] = "test",
    limit: Annotated[int | None, Option(min=1, help="At most so many questions.")] = None,
    direct: Annotated[bool, Option("--direct", help="Ask the captioner itself instead.")] = False,
    kb: Facts = None,
    run: Run = None,
    source: Source = None,
    profile: Profile = None,
    focus: Focus = None,
    captioner: Captioner = None,
    captioner_url: CaptionerUrl = None,
    reader: Reader = None,
    reader_url: ReaderUrl = None,
    subset: Annotated[
        bool, Option("--subset", help="Leave out the questions whose picture is missing.")
    ] = False,
) -> None:
    """Score what `ask` would answer, on questions whose answers are known."""
    from vqarc.app.evaluate import evaluate
    from vqarc.config.params import DatasetParams
    from vqarc.config.section import validate

    for path in (folder, images or folder):
        if not path.is_dir():
            raise UserError(f"{path} is not a folder")
    output.mkdir(parents=True, exist_ok=True)
    where = {
        "name": dataset,
        "path": str(folder),
        "images": str(images or folder),
        "subset": subset,
    }
    options = {"run": run, "kb": kb, "source": source, "profile": profile, "focus": focus}
    options |= {"captioner": captioner, "captioner_url": captioner_url}
    options |= {"reader": reader, "reader_url": reader_url}
    evaluate(validate(DatasetParams, where, "--dataset"), split, limit, output, direct, options)


@app.command()
def serve(
    collection: Annotated[
        Path | None, Argument(help="A folder of pictures, or a file of paragraphs, to search.")
    ] = None,
    kb: Facts = None,
    run: Run = None,
    source: Source = None,
    profile: Profile = None,
    focus: Focus = None,
    captioner: Captioner = None,
    captioner_url: CaptionerUrl = None,
    reader: Reader = None,
    reader_url: ReaderUrl = None,
    port: Annotated[int, Option(min=1, max=65535)] = 7860,
) -> None:
    """Serve a page, on this machine only, for asking about pictures."""
    if not all(map(find_spec, ("fastapi", "python_multipart", "uvicorn"))):
        raise UserError("this needs the serve extra: pip install '.[serve]' in the vqarc checkout")
    from vqarc.answering.answerer import Answerer
    from vqarc.app.page.server import serve

    options = (run, kb, source, profile, focus, captioner, captioner_url, reader, reader_url)
    serve(Answerer(*options), collection, port, warm_up=not (captioner_url or reader_url))


@app.command()
def compare(
    sources: Annotated[list[str], Argument(help="Such as: objects dense dense,profile=best")],
    reader: Annotated[str | None, Option(help="By default, the first in params.yaml.")] = None,
    as_json: AsJson = False,
) -> None:
    """Put caption sources side by side on this project's dataset."""
    from rich.console import Console
    from rich.table import Table

    from vqarc.app.compare import compare

    rows = compare(sources, reader)
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    table = Table(show_header=False, box=None)
    for name in rows[0]:
        cells = ("" if row[name] is None else printable(str(row[name])) for row in rows)
        table.add_row(name.replace("_", " "), *cells)
    Console(markup=False).print(table)


def main() -> None:
    hurry()
    with reporting_errors():
        app()
