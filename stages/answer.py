"""Answer the folder's questions, if it has any, with the shipped reader."""

from pathlib import Path
from tempfile import TemporaryDirectory

from vqarc.answering import batch
from vqarc.answering.answerer import Answerer
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.console import say
from vqarc.datasets.folder import facts_file, tables_in
from vqarc.io import layout
from vqarc.io.ingested import load_manifest
from vqarc.io.paragraphs import load_paragraphs


def main(params: Params) -> None:
    folder, focus = Path(params.dataset.path), params.focus
    files = {image: Path(file or "") for image, file in load_manifest(layout.IMAGES).items()}
    given = {str(files[i]): own for i, own in load_paragraphs(layout.PARAGRAPHS).items()}
    answerer = Answerer(
        kb=facts_file(folder),
        focus=focus.source != "none",
        captioner=focus.captioner,
        captioner_url=focus.captioner_url,
    )
    with TemporaryDirectory() as scratch:
        jobs = [
            job
            for table in tables_in(folder)
            for job in batch.read_jobs(table, folder, files, Path(scratch))
        ]
        batch.write_answers(layout.ANSWERS, batch.answer_all(answerer, jobs, given))
    say(f"Wrote {len(jobs):,} answers to {layout.ANSWERS}")


if __name__ == "__main__":
    stage.run(main)
