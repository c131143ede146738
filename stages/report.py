"""Write one self-contained page about all readers, and their scores as the papers' tables."""

from vqarc.core import layout, stage
from vqarc.core.console import say
from vqarc.core.files import read_json, write_text
from vqarc.core.params import Params
from vqarc.report.build import build_report
from vqarc.report.tables import paper_tables


def main(params: Params) -> None:
    write_text(layout.REPORT, build_report(params))
    metrics = {name: read_json(layout.results(name) / "metrics.json") for name in params.readers}
    tables = paper_tables(metrics)
    write_text(layout.TABLES, tables)
    say(tables)


if __name__ == "__main__":
    stage.run(main)
