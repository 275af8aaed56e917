"""The `ui://` resource as the server gives it, under the official host bridge."""

import base64
import subprocess

from playwright.sync_api import expect
from support.browser import WEB


def bundled_host():
    return subprocess.run(
        [WEB / "node_modules/.bin/rolldown", WEB / "tests/host.js", "--format", "iife"],
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def test_a_host_shows_a_result_as_table_and_chart(serve_http, demo, new_tab):
    server = serve_http(*demo)
    tools = {tool["name"]: tool for tool in server.request("tools/list")["result"]["tools"]}
    read = server.request("resources/read", {"uri": tools["run_sql"]["_meta"]["ui"]["resourceUri"]})
    tab = new_tab(server)
    page = tab.page
    page.route("**/host", lambda route: route.fulfill(body="<!doctype html><body>", content_type="text/html"))
    page.goto(f"{tab.origin}/host")
    page.add_script_tag(content=bundled_host())
    page.evaluate("html => host(html)", read["result"]["contents"][0]["text"])
    app = page.frames[1]

    def call(**arguments):
        reply = server.request("tools/call", {"name": "run_sql", "arguments": arguments})["result"]
        page.evaluate("input => bridge.sendToolInput(input)", {"arguments": arguments})
        page.evaluate("reply => bridge.sendToolResult(reply)", reply)

    expect(app.get_by_text("Running the query")).to_be_visible()
    call(sql="SELECT '<b>' || channel AS c, count(*) AS n FROM orders GROUP BY 1 ORDER BY 1", database="shop")
    expect(app.get_by_role("img", name="Bar chart of n by c").locator("rect")).to_have_count(3)
    expect(app.locator(".stamps")).to_have_text("3 rowsshop")
    expect(app.locator(".stamps")).to_be_in_viewport(ratio=1)
    app.get_by_role("columnheader").last.click()
    expect(app.locator("[role=gridcell][aria-colindex='1']")).to_have_text(["<b>phone", "<b>app", "<b>web"])
    app.get_by_role("button", name="Copy", exact=True).click()
    assert tab.clipboard().startswith("c\tn\n<b>phone\t")
    app.get_by_role("button", name="Save chart as PNG").click()
    assert base64.b64decode(page.wait_for_function("window.downloaded?.blob").json_value())[:4] == b"\x89PNG"
    tab.check_accessibility(app)

    page.evaluate("bridge.setHostContext({theme: 'dark', displayMode: 'inline'})")
    expect(app.locator("html")).to_have_css("color-scheme", "dark")
    tab.check_accessibility(app)
    call(sql="DELETE FROM orders")
    expect(app.get_by_role("alert")).to_contain_text("Refused")
