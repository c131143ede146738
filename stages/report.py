"""Write one self-contained page about all readers, and their scores as the papers' tables."""

from vqarc.app.report.build import build_report
from vqarc.app.report.tables import paper_tables
from vqarc.config import stage
from vqarc.config.params import Params
from vqarc.console import say
from vqarc.io import layout
from vqarc.io.files import read_json, write_text


def main(params: Params) -> None:
    write_text(layout.REPORT, build_report(params))
    metrics = {name: read_json(layout.results(name) / "metrics.json") for name in params.readers}
    tables = paper_tables(metrics)
    write_text(layout.TABLES, tables)
    say(tables)


if __name__ == "__main__":
    stage.run(main)
