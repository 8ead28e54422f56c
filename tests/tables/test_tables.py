"""The file reader. Every table here is synthetic."""

import datetime
import io
import random
import zipfile

import numpy as np
import openpyxl
import pytest

from descent_lab import limits
from descent_lab.errors import InvalidInput
from descent_lab.tables.table import Choices, read_table

CLEAN = "hours,score,passed\n0.5,12,no\n1.75,-3,no\n3.25,1200,yes\n4,7,yes\n"
HEAD, *LINES = CLEAN.splitlines()
BODY = "\n".join(LINES) + "\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
VALUES = [[0.5, 1.75, 3.25, 4], [12, -3, 1200, 7], ["no", "no", "yes", "yes"]]
TABLE = dict(zip(HEAD.split(","), VALUES, strict=True))


def read(data, **choices):
    return read_table(data.encode() if isinstance(data, str) else data, Choices(**choices))


def columns(data, **choices):
    return {
        column["name"]: [None if value != value else value for value in column["values"]]
        for column in read(data, **choices)["columns"]
    }


def notes(data):
    return " ".join(read(data)["notes"])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


SHEET = [list(TABLE), *map(list, zip(*VALUES, strict=True))]

SAME_TABLE = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "quoted decimal commas": "".join(
        '"' + line.replace(";", '","') + '"\n' for line in EUROPEAN.splitlines()
    ),
    "aligned": "".join(f" {a:>8} {b:>9}\t{c}\n" for a, b, c in SHEET),
    "spaces after commas": CLEAN.replace(",", ", "),
    "markdown": "| hours | score | passed |\n|---|--:|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in LINES),
    "code fence": f"```csv\n{CLEAN}```\n",
    "separator line": "sep=;\n" + EUROPEAN,
    "title": "Term one marks\n" + CLEAN,
    "padded title": "Term one,,\n,,\n" + CLEAN,
    "title with a comma": "Marks, term one\n\n" + EUROPEAN,
    "title over spaces": "Term one marks\n\n" + CLEAN.replace(",", " "),
    "export details": "Course,Maths\nStudents,4\n\n" + CLEAN,
    "comments": f"# made, by, a, script\n{HEAD}\n# first term\n{BODY}",
    "numpy header": "# " + CLEAN.replace(",", " "),
    "groups": "Work,,Result\n" + CLEAN,
    "units": f"{HEAD}\n(h),(points),\n{BODY}",
    "dashes for units": f"{HEAD}\n-,-,\n{BODY}",
    "total": CLEAN + "Total,1216,\n",
    "footnote": CLEAN + "\nSource: the register\n",
    "repeated header": "\n".join([HEAD, *LINES[:2], "", HEAD, *LINES[2:]]),
    "empty rows": CLEAN.replace("no\n", "no\n\n,,\n  \n") + ",,\n" * 5,
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "typeset minus": CLEAN.replace("-", "−"),
    "accountant's minus": CLEAN.replace("-3", "(3)"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200"),
    "currency": CLEAN.replace("1200", "$1200").replace("-3", "-$3"),
    "respelt label": CLEAN.replace("7,yes", "7, Yes"),
    "workbook": workbook(marks=SHEET),
    "workbook with a cover": workbook(about=[["Term one"]], marks=[["Marks"], [], *SHEET]),
    "numbers as text": workbook(marks=[line.split(",") for line in CLEAN.splitlines()]),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")},
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_of_a_table_reads_alike(form):
    assert columns(SAME_TABLE[form]) == TABLE


@pytest.mark.parametrize("text", [CLEAN, EUROPEAN, EUROPEAN.replace(";", " ")])
def test_a_table_without_a_header_keeps_its_first_row(text):
    assert list(columns(text.split("\n", 1)[1]).values()) == VALUES


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("Größe", "cp1252"),
        ("élève", "cp1252"),
        ("Temp °C", "cp1252"),
        ("Łódź żółć", "cp1250"),
        ("Оценка студента", "cp1251"),
        ("東京 さくら", "cp932"),
        ("北京 成绩", "gb18030"),
        ("µ ✅", "utf-8"),
        ("Größe", "utf-16"),
    ],
)
def test_one_word_below_many_digits_shows_the_encoding(word, encoding):
    text = "x,name\n" + "1.25,a\n" * 40_000 + f"2,{word}\n"
    assert columns(text.encode(encoding))["name"][-1] == word


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,5;2,5\n3,5;4,5\n", {"column 1": [1.5, 3.5], "column 2": [2.5, 4.5]}),
        ("1,5 2,5\n3,5 4,5\n", {"column 1": [1.5, 3.5], "column 2": [2.5, 4.5]}),
        ("1,5\n3,4\n", {"column 1": [1, 3], "column 2": [5, 4]}),
        ("x,y\n1.234,+1\n2.345,-1\n", {"x": [1.234, 2.345], "y": [1, -1]}),
        ("x;y\n1,234;1\n0,345;2\n", {"x": [1.234, 0.345], "y": [1, 2]}),
        ("x\n1.5\n2e-3\n", {"x": [1.5, 0.002]}),
        ("name\nJo Ash\nAl Elm\n", {"name": ["Jo Ash", "Al Elm"]}),
        ("x,tags\n1,2;3;4\n5,6;7;8\n", {"x": [1, 5], "tags": ["2;3;4", "6;7;8"]}),
        ("Room 1\t5\nRoom 2\t6\n", {"column 1": ["Room 1", "Room 2"], "column 2": [5, 6]}),
        ("1\t2\n3\t\t4\n5\t6\n", {"column 1": [1, 3, 5], "column 2": [2, 4, 6]}),
        ("x,y\n1,NA\n?,a\n3,None\n", {"x": [1, None, 3], "y": [None, "a", "None"]}),
        ("x,y\nNA,NA\n1,2\n3,4\n", {"x": [None, 1, 3], "y": [None, 2, 4]}),
        ("x,y\n1,+\n2,-\n", {"x": [1, 2], "y": ["+", "-"]}),
        ("x,g\n1,AA\n2,Aa\n3,aa\n", {"x": [1, 2, 3], "g": ["AA", "Aa", "aa"]}),
        ("x,g\n1,good\n2,Average\n", {"x": [1, 2], "g": ["good", "Average"]}),
        ("x,y\n45%,1 kg\n5 %,2 kg\n", {"x": [45, 5], "y": [1, 2]}),
        ("x,y\n10²,1\n1_0,2\n", {"x": ["10²", "1_0"], "y": [1, 2]}),
        ("<b>x</b>,=y\n1,2\n", {"<b>x</b>": [1], "=y": [2]}),
        ("2024\nx,y\n1,5\n2,6\n", {"x": [1, 2], "y": [5, 6]}),
        ("Marks, spring 2024\nx,y\n1,5\n2,6\n", {"x": [1, 2], "y": [5, 6]}),
        ("n,x\na,absent\n" + "b,1\n" * 4, {"n": [*"abbbb"], "x": [None, 1, 1, 1, 1]}),
        ("leaf length  y\n1.5  2\n2.5  3\n", {"leaf length": [1.5, 2.5], "y": [2, 3]}),
        ("   a  b\n0  5  6\n1  7  8\n", {"column 1": [0, 1], "a": [5, 7], "b": [6, 8]}),
        ("x,x\n1,2\n", {"x": [1], "x (2)": [2]}),
        ('x,y\n1,"a,\nb"\n2,c\n', {"x": [1, 2], "y": ["a, b", "c"]}),
        ("x,y\n1,#a\n2,b\n", {"x": [1, 2], "y": ["#a", "b"]}),
        ('"x" "y"\n"1" 5 6\n"2" 7 8\n', {"column 1": [1, 2], "x": [5, 7], "y": [6, 8]}),
        ("town,2021,2022\nA,5,6\nB,7,9\n", {"town": ["A", "B"], "2021": [5, 7], "2022": [6, 9]}),
        ("sky,play\nsun,no\nsun,no\n", {"sky": ["sun", "sun"], "play": ["no", "no"]}),
        ("sun,no\nsun,no\n", {"column 1": ["sun", "sun"], "column 2": ["no", "no"]}),
    ],
)
def test_tables_that_invite_a_misreading(text, expected):
    assert columns(text) == expected


@pytest.mark.parametrize(
    ("text", "question", "choice", "expected"),
    [
        ("x;y\n5;1\n1,234;2\n", "1,234 in row 3 of column “x”", {"decimal": "comma"}, [5, 1.234]),
        ('x,y\n5,1\n"1,234",2\n', "1234 or 1.234", {"decimal": "point"}, [5, 1234]),
        ("x;y\n5;1\n1.234;2\n", "1.234 or 1234", {"decimal": "comma"}, [5, 1234]),
        ("x\n1,5\n2,5\n", "2,5 one number", {"separator": "none"}, [1.5, 2.5]),
    ],
)
def test_an_ambiguity_is_asked_about_and_an_option_settles_it(text, question, choice, expected):
    with pytest.raises(InvalidInput, match=question) as refusal:
        read(text)
    assert refusal.value.field in choice
    assert columns(text, **choice)["x"] == expected


def test_the_user_overrules_the_header_the_sheet_and_the_encoding():
    assert columns("1,2\n3,4\n", header=1) == {"1": [3], "2": [4]}
    assert columns("a,b\nc,d\n", header=0) == {"column 1": ["a", "c"], "column 2": ["b", "d"]}
    assert columns(workbook(big=SHEET, small=[["x"], [1]]), sheet="small") == {"x": [1]}
    assert columns("βάρος\n1\n".encode("cp1253"), encoding="cp1253") == {"βάρος": [1]}


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (SAME_TABLE["total"], "Left out 1 row without data: row 6 “Total”"),
        (SAME_TABLE["empty rows"], "Skipped 6 lines"),
        (SAME_TABLE["thousands commas"], "1,200 in row 4 of column “score” as 1200"),
        (SAME_TABLE["workbook with a cover"], "Read “marks”"),
        (BODY, "Row 1 looks like data"),
        (CLEAN.replace("-3", "NA"), "in 1 row: “score” (1)"),
        (CLEAN + "about 5,1,no\n", "“about 5” in row 6"),
        (CLEAN + "5k,1,no\n", "“5k” in row 6"),
        (CLEAN + "1e999,1,no\n", "“1e999” in row 6"),
        (CLEAN + "5,1\n", "Too few cells in 1 row (row 6)"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_whatever_is_left_out_or_decided_is_said(data, said):
    assert said in notes(data)


@pytest.mark.parametrize(
    ("text", "is_index"),
    [
        (",x\n0,5\n1,6\n", True),
        ("StudentID,x\n71,5\n34,6\n", True),
        ("hours,x\n1,5\n2,6\n", False),
        ("acid,x\n1,5\n2,6\n", False),
        ("group_id,x\n1,5\n1,6\n", False),
        ("".join(f"{n},{n % 3}.5,1\n" for n in range(1, 12)), True),
    ],
)
def test_an_index_column_is_marked(text, is_index):
    assert read(text)["columns"][0]["index"] is is_index


def test_a_workbook_keeps_its_own_types():
    rows = [["x", "day", "ok"], [1.234, datetime.date(2024, 3, 1), True], ["#DIV/0!", None, False]]
    expected = {"x": [1.234, None], "day": ["2024-03-01", None], "ok": ["TRUE", "FALSE"]}
    assert columns(workbook(data=rows)) == expected


def zipped(name, content):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return saved.getvalue()


REFUSED = {
    "is empty": " \n\n",
    "no rows of data": HEAD,
    "Row 3 has 4 cells, but row 1 names 3": CLEAN.replace("1.75", "1,75"),
    "Row 2 has 4 cells, but row 1 names 2": "x,y\n1,5,2,5\n3,5,4,5\n",
    "write NA": CLEAN.replace("-3,", "").replace(",", " "),
    "Row 2 has a quote": CLEAN.replace("12,no", '12,"no'),
    "second table seems to start in row 7": CLEAN + "\na,b,c\n1,2,no\n",
    "not a table": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "Save it as CSV": '[{"x": 1}, {"x": 2}]',
    "cannot be read as a workbook": workbook(data=SHEET)[:500],
    "another kind of file": zipped("marks.txt", CLEAN),
    "200,000 rows": "1\n" * (limits.ROWS + 1),
    "200 columns": "1," * limits.COLUMNS + "1",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_its_cause(message):
    with pytest.raises(InvalidInput, match=message):
        read(REFUSED[message])


def test_a_workbook_is_measured_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_WORKBOOK_BYTES", 1_000_000)
    with pytest.raises(InvalidInput, match="Unpacked"):
        read(zipped("xl/sharedStrings.xml", " " * 1_000_001))


def test_a_cell_in_a_sheets_far_corner_is_refused_without_a_crash():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(saved)
    with pytest.raises(InvalidInput, match="far outside"):
        read(saved.getvalue())


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("gap", ["NA", "n/a"], ids=["in bulk", "cell by cell"])
def test_random_numbers_come_back_exactly(separator, gap):
    generator = np.random.default_rng(0)
    numbers = generator.normal(size=(50, 4)) * 10.0 ** generator.integers(-9, 9, (50, 4))
    numbers[7] = np.nan
    text = "\n".join(separator.join(map(repr, row)) for row in numbers.tolist()).replace("nan", gap)
    found = read(text if separator == "," else text.replace(".", ","))["columns"]
    np.testing.assert_array_equal(np.transpose([column["values"] for column in found]), numbers)


def test_scrambled_text_gives_a_table_or_a_refusal():
    generator = random.Random(0)
    pieces = [*'\n\n\n,,;\t "#.-|é\0', "1", "2", "1,234", "0.5", "x", "NA", "Total", "5%", "# "]
    tables = 0
    for _ in range(3000):
        text = "".join(generator.choices(pieces, k=generator.randrange(25)))
        try:
            reply = read(text, header=generator.choice([None, None, 0, 2]))
        except InvalidInput:
            continue
        assert {len(column["values"]) for column in reply["columns"]} == {reply["rows"]}, text
        tables += 1
    assert tables > 1000
