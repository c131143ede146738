"""Write one self-contained page about all readers."""

from vqarc.core import layout, stage
from vqarc.core.files import write_text
from vqarc.core.params import Params
from vqarc.report.build import build_report


def main(params: Params) -> None:
    write_text(layout.REPORT, build_report(params))


if __name__ == "__main__":
    stage.run(main)
