"""Excel workbooks as sources."""

import gzip
import hashlib
import html
import zipfile

from support import workbooks as book
from support.shelf import CLEAN
from support.workbooks import number, write_workbook


def test_a_workbooks_cells_are_what_excel_shows(tmp_path, serve):
    strings = "<si><r><t>R&amp;</t></r><r><t>D_x000D_</t></r><rPh><t>guide</t></rPh></si>"
    rows = [
        ["Costs"],
        [],
        ["day", "at", "time", "zip", "net", "big", "ok", "name", "sum"],
        [
            *(number(45323, book.DATE), number(45323.4375, book.TIMESTAMP), number(0.75, book.TIME)),
            *(number(123, book.ZIP_CODE), number("19.899999999999999", book.MONEY), 2**53 + 1),
            *('<c t="b"><v>1</v></c>', '<c t="s"><v>0</v></c>', "<c><f>A1</f><v>0.30000000000000004</v></c>"),
        ],
        ['<c r="H5" t="str"><f>A1</f><v>made</v></c>', "<c><f>A1</f></c>"],
    ]
    sheets = {"Q1 Costs": rows, "Empty": [], "Bad": [["day"], ["01/02/2024"]]}
    server = serve(write_workbook(tmp_path / "book.XLSX", sheets, strings))
    tables = server.call("list_tables")["tables"]
    assert [(table["name"], table["kind"]) for table in tables] == [
        ("Bad", "unreadable file"),
        ("q1_costs", "table"),
    ]
    result = server.call("run_sql", sql='FROM "Q1 Costs"')
    assert result["rows"] == [
        [
            "2024-02-01",
            "2024-02-01T10:30:00",
            "18:00:00",
            "00123",
            "19.90",
            str(2**53 + 1),
            True,
            "R&D\r",
            "0.3",
        ],
        [*[None] * 7, "made", None],
    ]
    assert "Row 5: an error, or a formula with no saved result" in result["warnings"][0]["message"]
    assert "sheet 'Bad', row 2" in server.error("run_sql", sql="FROM bad")


def test_merged_labels_reach_their_rows_and_a_hidden_sheet_stands_aside(shelf, tmp_path):
    def difference(stored):
        return f'<c s="{book.MONEY}"><f>A1-B1</f><v>{stored}</v></c>'

    rows = [
        ["region", "fee", "sales", None],
        [None, None, "n", "net"],
        ["North", 5, 1, difference(1234.56 - 1234.55)],
        [None, None, 2, difference(0.1 + 0.2 - 0.3)],
        [None, 7, 3, number(19.99, book.MONEY)],
    ]
    sheets = {"Lists": [["n"], [1]], "Sales": rows}
    path = write_workbook(tmp_path / "t.xlsx", sheets, merged="A1:A2 B1:B2 C1:D1 A3:A4 B3:B4", hidden="Lists")
    result = shelf.read(path.read_bytes(), "t.xlsx")
    assert result["columns"] == ["region", "fee", "sales n", "sales net"]
    assert result["rows"] == [["North", 5, 1, "0.01"], ["North", None, 2, "0.00"], [None, 7, 3, "19.99"]]
    assert "merged across rows" in result["notes"][0]
    assert "hidden" in shelf.server.call("run_sql", sql="FROM t_lists")["notes"][0]


def test_a_workbooks_xml_may_be_long_but_not_broken(shelf, tmp_path):
    words = [f"<é&{i}>" * (30_000 if i == 7 else 1) for i in range(5000)]
    path = write_workbook(tmp_path / "t.xlsx", {"S": [["word"], *([html.escape(word)] for word in words)]})
    shelf.put(path.read_bytes(), "t.xlsx")
    assert shelf.server.rows("SELECT md5(string_agg(word, '' ORDER BY rowid)) FROM t") == [
        [hashlib.md5("".join(words).encode()).hexdigest()]
    ]
    write_workbook(path, {"S": [["word"], ["a & b"]]})
    assert "damaged (not well-formed" in shelf.error(path.read_bytes(), "t.xlsx")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", '<!DOCTYPE r [<!ENTITY a "b">]><r>&a;</r>')
    assert "it has a DTD" in shelf.error(path.read_bytes(), "t.xlsx")


def test_a_lone_sheet_has_the_files_name(shelf, tmp_path):
    sheets = {"Sheet1": [["day", "n"], [number(0, book.DATE), "<c><f>A1</f><v>0</v></c>"]]}
    settings = '<workbookPr date1904="1"/><calcPr fullCalcOnLoad="1"/>'
    content = write_workbook(tmp_path / "t.xlsx", sheets, settings=settings).read_bytes()
    assert shelf.read(content, "t.xlsx")["rows"] == [["1904-01-01", None]]
    assert "damaged" in shelf.error(content[:600], "t.xlsx")
    assert "Save it as" in shelf.error(b"\xd0\xcf\x11\xe0", "t.xls")
    assert "cut short" in shelf.error(gzip.compress(CLEAN.encode())[:-12], "t.csv.gz")
