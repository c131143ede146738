import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vqarc.errors import UserError
from vqarc.io.tables import check_writable, read_table, write_table

EXPECTED = [("a.jpg", "None"), ("b.jpg", "007"), ("c.jpg", "red, green")]
CLEAN = 'image,answer\na.jpg,None\nb.jpg,007\nc.jpg,"red, green"\n'


def read(tmp_path, content, name="table.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(row.image(), row.required("answer")) for row in read_table(path, ["image", "answer"])]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "image;answer\na.jpg;None\nb.jpg;007\nc.jpg;red, green",
        "Answer\t IMAGE \nNone\ta.jpg\n007\tb.jpg\nred, green\tc.jpg\n",
        "My questions, 2026\n\n" + CLEAN.replace("\nb", "\n\n,\nb"),
        'note,image,answer,\nx,a.jpg,None,\n,b.jpg,007\ny, c.jpg, "red, green",\n',
        CLEAN.replace("\nb", "\nimage,answer\nb"),
        CLEAN.replace("image", "file_name"),
        CLEAN.encode("utf-16"),
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_numbers_in_json_and_parquet_stay_text(tmp_path):
    lines = '{"Image": "a.jpg", "answer": 2}\n\n{"image": "b.jpg", "answer": 2.50}\n'
    assert read(tmp_path, lines, "t.JSONL") == [("a.jpg", "2"), ("b.jpg", "2.50")]
    pq.write_table(pa.table({"IMAGE": ["a.jpg"], "answer": [2.0]}), tmp_path / "t.parquet")
    assert [row.text("answer") for row in read_table(tmp_path / "t.parquet", ["image"])] == ["2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("image,answer\na.jpg,red, green\n", "line 2: more cells"),
        ('image,answer\na.jpg,"red\nb.jpg,x\n', "line 2: a quote"),
        ("title\nimage,answer\na.jpg,\n", "line 3: answer is empty"),
        ("image,reply\n", "no header line with the columns image, answer"),
        ("image,answer,Answer\n", "two columns are named answer"),
        ('image,answer\na.jpg,"red\nb.jpg,x\nc.jpg,24"\n', "line 2: .*swallows"),
        ("image,answer\na.jpg," + "x" * 5001, "line 2: answer is over the limit"),
    ],
)
def test_faults_name_the_line_and_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=f"table.csv.*{message}"):
        read(tmp_path, content)


def test_formulas_stay_text_in_a_spreadsheet_and_come_back_unchanged(tmp_path):
    texts = ["=1+1", "@x", "'=quoted", "'plain"]
    write_table(tmp_path / "out.csv", pa.table({"text": texts}), {})
    assert (tmp_path / "out.csv").read_text().split()[1:] == ["'=1+1", "'@x", "''=quoted", "'plain"]
    assert [row.text("text") for row in read_table(tmp_path / "out.csv", ["text"])] == texts


def test_numbers_with_either_decimal_mark(tmp_path):
    (tmp_path / "t.csv").write_text("a;b\n0,5;NA\n1.300;2.5\n1.300;2,5\n")
    commas, points, mixed = read_table(tmp_path / "t.csv", ["a"])
    assert (commas.number("a"), commas.number("b"), points.number("a")) == (0.5, None, 1.3)
    with pytest.raises(UserError, match=r"line 4: .*decimals or thousands"):
        mixed.number("a")


def test_an_input_is_never_the_output(tmp_path):
    with pytest.raises(UserError, match="would be overwritten"):
        check_writable(tmp_path / "a.csv", None, tmp_path / "x/../a.csv")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8", "utf-8-sig"])
def test_excels_encodings(tmp_path, encoding):
    content = "image,answer\r\na.jpg,Zoë\u2019s €2\r\n".encode(encoding)
    assert read(tmp_path, content) == [("a.jpg", "Zoë\u2019s €2")]


def test_a_workbook_and_a_json_list(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Mine"], [], ["Image", "Answer"], [7, 2], [], ["b.jpg", datetime.time(7, 30)]]
    sheet = book.create_sheet("Second")
    for row in rows:
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    content = (tmp_path / "t.xlsx").read_bytes()
    assert read(tmp_path, content, "t.xlsx") == [("7", "2"), ("b.jpg", "07:30")]
    assert read(tmp_path, '[\n{"image_id": 7, "answer": "x"}]', "t.json") == [("7", "x")]


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (['"Open', "x", '5"'], ['"Open', "x", '5"']),
        (['"Open" sign', "x"], ['"Open" sign', "x"]),
        (['"""Open"" sign"', '"two\nlines"'], ['"Open" sign', "two lines"]),
    ],
)
def test_quotes_in_a_tsv_file(tmp_path, cells, meant):
    content = "image\tanswer\n" + "".join(f"a.jpg\t{cell}\n" for cell in cells)
    assert [answer for _, answer in read(tmp_path, content, "t.tsv")] == meant


def test_float32_is_read_as_it_prints(tmp_path):
    choices = pa.array([[0.1, 2.7]], pa.list_(pa.float32()))
    table = pa.table({"answer": pa.array([2.7], pa.float32()), "choices": choices})
    pq.write_table(table, tmp_path / "t.parquet")
    (row,) = read_table(tmp_path / "t.parquet", ["answer"])
    assert (row.text("answer"), row.choices()) == ("2.7", ["0.1", "2.7"])
