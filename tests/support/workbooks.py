"""Writes .xlsx files from the XML of their cells, so that a test says exactly what is stored."""

import zipfile
from pathlib import Path
from typing import Any

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
FORMATS = [
    "General",
    "dd/mm/yyyy",
    "yyyy\\-mm\\-dd hh:mm",
    "h:mm AM/PM",
    "00000",
    "#,##0.00 &quot;days&quot;",
]
DATE, TIMESTAMP, TIME, ZIP_CODE, MONEY = range(1, 6)


def number(stored: object, style: int = 0) -> str:
    return f'<c s="{style}"><v>{stored}</v></c>'


def cell(value: object) -> str:
    """A string that starts with `<c` is a cell already."""
    if isinstance(value, str):
        return value if value.startswith("<c") else f'<c t="inlineStr"><is><t>{value}</t></is></c>'
    return "<c/>" if value is None else number(value)


def relations(*targets: tuple[str, str]) -> str:
    listed = (
        f'<Relationship Id="r{i}" Type="{OFFICE}/{kind}" Target="{to}"/>'
        for i, (kind, to) in enumerate(targets)
    )
    return f"<Relationships>{''.join(listed)}</Relationships>"


def write_workbook(
    path: Path,
    sheets: dict[str, list[Any]],
    strings: str = "",
    settings: str = "",
    merged: str = "",
    hidden: str = "",
) -> Path:
    """`sheets` gives the rows for each name, `merged` ranges in each, and `hidden` the name of one."""
    codes = "".join(f'<numFmt numFmtId="{164 + i}" formatCode="{code}"/>' for i, code in enumerate(FORMATS))
    styles = "".join(f'<xf numFmtId="{164 + i}"/>' for i in range(len(FORMATS)))
    listed = "".join(
        f'<sheet name="{name}" state="{"hidden" if name == hidden else "visible"}" r:id="r{i}"/>'
        for i, name in enumerate(sheets)
    )
    ranges = "".join(f'<mergeCell ref="{cells}"/>' for cells in merged.split())
    parts = {
        "_rels/.rels": relations(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f"<workbook><sheets>{listed}</sheets>{settings}</workbook>",
        "xl/_rels/workbook.xml.rels": relations(
            *(("worksheet", f"/xl/{i}.xml") for i in range(len(sheets))),
            ("styles", "styles.xml"),
            ("sharedStrings", "strings.xml"),
        ),
        "xl/styles.xml": f"<styleSheet><numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>",
        "xl/strings.xml": f"<sst>{strings}</sst>",
    }
    for i, rows in enumerate(sheets.values()):
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        parts[f"xl/{i}.xml"] = (
            f"<worksheet><sheetData>{data}</sheetData><mergeCells>{ranges}</mergeCells></worksheet>"
        )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, '<?xml version="1.0"?>\n' + text)
    return path
