"""Make the files in pipeline/vqarc/text/wordnet/ from WordNet 3.0's dict folder.

python tools/pack_wordnet.py /usr/share/wordnet
"""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import typer

TARGET = Path(__file__).parents[1] / "pipeline/vqarc/text/wordnet"


def records(path: Path) -> list[list[str]]:
    lines = path.read_text().splitlines()
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]


def main(source: Path) -> None:
    senses = {cells[0]: cells[-int(cells[2]) :] for cells in records(source / "index.noun")}
    synsets = []
    for offset, _, _, count, *rest in records(source / "data.noun"):
        end = 2 * int(count, 16)
        lemmas, pointers = rest[:end:2], rest[end + 1 :]
        links = zip(pointers[::4], pointers[1::4], strict=True)
        name = f"{lemmas[0].lower()}.n.{senses[lemmas[0].lower()].index(offset) + 1:02}"
        synsets.append((name, offset, lemmas, [to for kind, to in links if kind in ("@", "@i")]))
    synsets.sort()  # by name, as NLTK breaks ties between common ancestors
    rows = {offset: row for row, (_, offset, _, _) in enumerate(synsets)}
    columns = {
        "lemmas": [lemmas for _, _, lemmas, _ in synsets],
        "hypernyms": [[rows[offset] for offset in above] for *_, above in synsets],
    }
    options = {"compression": "zstd", "compression_level": 19, "use_dictionary": False}
    pq.write_table(pa.table(columns), TARGET / "nouns.parquet", **options)
    shutil.copyfile(source / "noun.exc", TARGET / "irregular.txt")
    with (source / "index.noun").open() as index:  # its first lines are the licence, numbered
        notice = [line.strip().partition(" ")[2] for line in index if line.startswith(" ")]
    (TARGET / "LICENSE").write_text("\n".join(notice) + "\n")


if __name__ == "__main__":
    typer.run(main)
