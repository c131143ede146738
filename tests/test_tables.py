import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vqarc.core.errors import UserError
from vqarc.core.tables import check_writable, read_table, write_table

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
        ("image,answer\na.jpg,caf\xe9\n".encode("latin-1"), "line 2: not UTF-8"),
        ("image,answer\n../secret.jpg,x\n", "line 2: .*inside the image folder"),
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
