"""The page with no model: schema, editor, table, downloads and uploads."""

import csv

import duckdb
from playwright.sync_api import expect
from support.workbooks import write_workbook


def test_it_is_useful_with_no_model(tab):
    expect(tab.page.get_by_text("Connect a model")).to_be_visible()
    expect(tab.button("Preview orders")).to_be_visible()
    tab.check_accessibility()
    tab.button("What was the revenue in each month of 2025?").click()
    expect(tab.chart).to_have_accessible_name("Line chart of revenue_usd by month")
    expect(tab.grid).to_have_attribute("aria-rowcount", "13")

    tab.page.get_by_role("searchbox").fill("coupon")
    expect(tab.page.get_by_text("SAVE10")).to_be_visible()
    expect(tab.button("Preview spotfx")).to_be_hidden()

    tab.run("SELECT count(*) FROM window_corr WHERE false")
    expect(tab.cells(1)).to_have_text(["0"])
    expect(tab.turn.locator(".stamps")).to_contain_text("yield_curves")
    tab.run("SELECT 41 + 1")
    expect(tab.cells(1)).to_have_text(["42"])


def test_the_editor_completes_names_and_keeps_a_bad_query(tab):
    expect(tab.button("Preview orders")).to_be_visible()
    tab.editor.click()
    for typed, name in (("SELECT * FROM custo", "customers"), (" ORDER BY signu", "signup_date")):
        tab.page.keyboard.type(typed)
        tab.page.get_by_role("option", name=name).first.click()
    expect(tab.editor).to_have_text("SELECT * FROM customers ORDER BY signup_date")
    tab.page.keyboard.press("Control+Enter")
    expect(tab.grid).to_have_attribute("aria-rowcount", "1201")

    for sql, message in (("DROP TABLE orders", "Refused"), ("SELECT nmae FROM customers", "nmae")):
        tab.run(sql)
        expect(tab.page.get_by_role("alert")).to_contain_text(message)
    tab.check_accessibility()
    tab.button("Preview products").click()
    expect(tab.editor).to_contain_text("products")
    tab.editor.press("ControlOrMeta+z")
    tab.page.reload()
    expect(tab.editor).to_have_text("SELECT nmae FROM customers")


def test_a_dead_source_is_named_and_stops_no_other(serve_http, new_tab, pets, tmp_path):
    tab = new_tab(serve_http(pets, f"gone=postgresql:///gone?host={tmp_path}")).open()
    expect(tab.page.get_by_text("unavailable", exact=True)).to_be_visible()
    tab.run("SELECT * FROM anything", source="gone")
    expect(tab.page.get_by_role("alert")).to_contain_text("gone")
    expect(tab.editor).to_have_text("SELECT * FROM anything")
    tab.check_accessibility()
    tab.button("Preview owners").click()
    expect(tab.cells(1).first).to_have_text("1")


def test_big_numbers_are_shown_sorted_and_copied_exactly(tab):
    ascending = ["-5", "9", "10", "9007199254740992", "9007199254740993"]
    given = ", ".join(f"({ascending[i]})" for i in (4, 2, 3, 0, 1))
    tab.run(f"SELECT n, 'x' AS t FROM (VALUES (NULL), {given}) v(n)", source="yield_curves")
    tab.button("Table").click()
    header = tab.page.get_by_role("columnheader").first
    header.click()
    expect(tab.cells(1)).to_have_text([*ascending, "NULL"])
    tab.page.keyboard.press("Enter")
    expect(header).to_have_attribute("aria-sort", "descending")
    expect(tab.cells(1)).to_have_text([*reversed(ascending), "NULL"])

    for key in ("ArrowDown", "Shift+ArrowDown", "Shift+ArrowRight", "ControlOrMeta+c"):
        tab.page.keyboard.press(key)
    assert tab.clipboard() == "9007199254740993\tx\n9007199254740992\tx"
    tab.cells(1).nth(2).drag_to(tab.cells(1).nth(4))
    tab.page.keyboard.press("ControlOrMeta+c")
    assert tab.clipboard() == "10\n9\n-5"


def test_of_100000_rows_only_those_in_view_are_drawn(tab):
    tab.run("SELECT 'row ' || i AS name FROM range(1, 100002) t(i)", source="yield_curves")
    expect(tab.turn.locator(".stamps")).to_contain_text("100,000 rowsTruncated")
    tab.grid.press("Control+End")
    expect(tab.cells(1).last).to_have_text("row 100000")
    expect(tab.cells(1).last).to_be_in_viewport()
    assert tab.cells(1).count() < 60


def test_hostile_cells_and_names_are_text_everywhere(tab):
    markup = "<img src=/elsewhere onerror=alert(1)>"
    cells = [markup, "=HYPERLINK(1)", "</text><script>alert(1)</script>", "__proto__", "long " * 300 + "end"]
    rows = ", ".join(f"('{cell}', {n + 1})" for n, cell in enumerate(cells))
    tab.run(f'SELECT * FROM (VALUES {rows}) v("{markup}", "=1+1")', source="yield_curves")
    expect(tab.cells(1).first).to_have_text(markup)
    expect(tab.cells(1).last).to_have_attribute("title", cells[-1])
    expect(tab.chart).to_contain_text("</text><script>")
    expect(tab.page.locator("main img, main script")).to_have_count(0)
    assert tab.download("Save chart as PNG").read_bytes().startswith(b"\x89PNG")
    tab.cells(1).last.dblclick()
    expect(tab.page.get_by_label("Full value")).to_have_value(cells[-1])
    tab.page.keyboard.press("Escape")

    tab.button("Copy").click()
    assert tab.clipboard().split("\n")[:3] == [f"{markup}\t'=1+1", f"{markup}\t1", "'=HYPERLINK(1)\t2"]
    tab.button("Download").click()
    assert "'=HYPERLINK(1)" in tab.download("CSV").read_text()
    assert not [url for url in tab.requests if "elsewhere" in url]


def test_a_download_is_whole_or_says_why_not(serve_http, demo, new_tab):
    tab = new_tab(serve_http(*demo, "--max-download-bytes", 200 * 1024)).open()
    tab.run("SELECT * FROM order_items, products")
    tab.choose("Row limit", "Up to 1,000 rows")
    tab.button("Download").click()
    expect(tab.page.get_by_text("The limit is 200 KiB")).to_be_visible()
    tab.button("CSV").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("--max-download-bytes")
    tab.page.keyboard.press("Escape")

    tab.run("SELECT order_id, status FROM orders")
    expect(tab.grid).to_have_attribute("aria-rowcount", "1001")
    tab.button("Download").click()
    tab.check_accessibility()
    lines = list(csv.reader(tab.download("CSV").read_text("utf-8-sig").splitlines()))
    assert (lines[0], len(lines)) == (["order_id", "status"], 7716)
    tab.button("Download").click()
    assert duckdb.read_parquet(str(tab.download("Parquet"))).shape == (7715, 2)


def test_a_dropped_or_chosen_file_becomes_a_source(tab, tmp_path):
    dropped = tab.page.evaluate_handle("""() => {
      const data = new DataTransfer();
      data.items.add(new File(["city,sold\\nOslo,3\\nLima,5\\n"], "Q3 Sales.csv"));
      return data;
    }""")
    tab.editor.dispatch_event("dragover", {"dataTransfer": dropped})
    expect(tab.page.get_by_text("Drop it to make it a source")).to_be_visible()
    tab.editor.dispatch_event("drop", {"dataTransfer": dropped})
    expect(tab.cells(1)).to_have_text(["Oslo", "Lima"])
    expect(tab.editor).to_have_text("SELECT * FROM q3_sales LIMIT 100")

    chooser = tab.page.locator("input[type=file]")
    duckdb.sql("SELECT 9007199254740993 AS n").write_parquet(str(tmp_path / "big.parquet"))
    chooser.set_input_files(tmp_path / "big.parquet")
    expect(tab.cells(1)).to_have_text(["9007199254740993"])

    chooser.set_input_files(write_workbook(tmp_path / "book.xlsx", {"Stock": [["n"], [7], [8]]}))
    expect(tab.cells(1)).to_have_text(["7", "8"])

    (tmp_path / "broken.parquet").write_text("no")
    chooser.set_input_files(tmp_path / "broken.parquet")
    expect(tab.page.get_by_role("dialog", name="broken.parquet was not added")).to_be_visible()
    tab.check_accessibility()
    tab.button("Close").click()
    tab.button("Remove q3_sales").click()
    expect(tab.button("Preview q3_sales")).to_be_hidden()


def test_a_result_that_was_kept_in_part_does_not_pass_for_the_whole(tab):
    tab.run("SELECT shipping_cents FROM orders, (SELECT 1 UNION SELECT 2)")
    expect(tab.turn.locator(".stamps")).to_contain_text("15,430 rows")
    tab.page.reload()
    expect(tab.turn.locator(".stamps")).to_contain_text(" of 15,430 rowsTruncated")
    expect(tab.page.locator(".figure")).to_contain_text("rows of a truncated result")

    tab.run("SELECT repeat('x', 30000) AS wide", source="yield_curves")
    expect(tab.turn.locator(".stamps")).to_contain_text("1 row")
    tab.page.reload()
    expect(tab.turn.locator(".stamps")).to_contain_text("0 of 1 row")
    expect(tab.page.get_by_text("The rows were left out here.")).to_be_visible()
    tab.button("Load the rest").click()
    expect(tab.cells(1)).to_have_count(1)
