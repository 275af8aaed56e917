"""Signing in and out."""

import pytest
from playwright.sync_api import expect
from support import harness
from support.sign_in import post, team

USERS = {"ana": {"password": "${WORD}", "role": "analyst"}, "ben": {"password": "${WORD}", "role": "auditor"}}


def log_in(tab, name, password="correct horse"):
    tab.page.get_by_label("Username").fill(name)
    tab.page.get_by_label("Password").fill(password)
    tab.button("Sign in").click()


def test_a_token_is_asked_for_unless_the_address_has_a_good_one(serve_http, pets, new_tab):
    tab = new_tab(serve_http(pets)).open("wrong")
    expect(tab.page.get_by_role("alert")).to_be_visible()
    assert tab.page.url == f"{tab.origin}/"
    tab.page.get_by_label("Access token").fill(f" {harness.TOKEN} ")
    tab.page.keyboard.press("Enter")
    expect(tab.button("Preview pets")).to_be_visible()
    tab.button("Sign out operator").click()
    expect(tab.page.get_by_label("Access token")).to_be_focused()
    tab.open()
    expect(tab.page.get_by_role("dialog")).to_be_hidden()
    expect(tab.button("Preview pets")).to_be_visible()


@pytest.mark.usefixtures("pets")
def test_an_ended_session_loses_nothing_and_people_are_kept_apart(serve_http, new_tab, tmp_path):
    server = serve_http(*team(tmp_path, users=USERS), env={"WORD": "correct horse"})
    tab = new_tab(server).open(None)
    log_in(tab, "ana", "wrong")
    expect(tab.page.get_by_role("alert")).to_be_visible()
    tab.check_accessibility()
    log_in(tab, "ana")
    tab.button("Preview pets").click()
    expect(tab.grid).to_be_visible()

    def end_session():
        assert post(server, "/api/logout", token=tab.page.evaluate("sessionStorage['db-mcp/token']"))[0] < 300
        tab.type_query("SELECT name FROM pets -- mine")
        tab.button("Run").click()
        expect(tab.page.get_by_text("Your session has ended")).to_be_visible()

    end_session()
    log_in(tab, "ana")
    expect(tab.page.get_by_role("dialog")).to_be_hidden()
    expect(tab.editor).to_have_text("SELECT name FROM pets -- mine")
    expect(tab.grid).to_be_visible()

    end_session()
    log_in(tab, "ben")
    expect(tab.button("Preview owners")).to_be_visible()
    tab.button("History").click()
    expect(tab.editor).to_have_text("SELECT …")
    expect(tab.page.get_by_text("FROM pets")).to_have_count(0)
    expect(tab.grid).to_be_hidden()


@pytest.mark.parametrize(("choice", "kept"), [("Keep", True), ("Delete", False)])
def test_signing_out_offers_to_delete_what_the_browser_holds(serve_http, pets, new_tab, choice, kept):
    tab = new_tab(serve_http(pets)).open()
    tab.run("SELECT name FROM pets")
    expect(tab.grid).to_be_visible()
    tab.button("Sign out operator").click()
    tab.check_accessibility()
    tab.button(f"{choice} them and sign out").click()
    expect(tab.page.get_by_label("Access token")).to_be_focused()
    stored = tab.page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}])")
    assert ("Ada" in stored, "FROM pets" in stored) == (kept, kept)


def test_a_query_that_ends_while_signing_out_is_not_stored(serve_http, pets, new_tab):
    tab = new_tab(serve_http(pets)).open()
    tab.run("SELECT name FROM pets")
    expect(tab.grid).to_be_visible()
    held = []
    tab.page.route("**/api/{logout,tools/*}", lambda route: held.append(route))
    tab.button("Run").click()
    tab.button("Sign out operator").click()
    tab.button("Delete them and sign out").click()
    while len(held) < 2:
        tab.page.wait_for_timeout(20)
    for route in held:
        route.continue_()
        tab.page.wait_for_timeout(300)
    expect(tab.page.get_by_label("Access token")).to_be_focused()
    assert "FROM pets" not in tab.page.evaluate("JSON.stringify({...localStorage})")


def test_a_name_like_the_operators_is_its_own(serve_http, pets, new_tab):
    tab = new_tab(serve_http(pets))
    tab.page.route(
        "**/api/me",
        lambda route: route.fulfill(json=route.fetch().json() | {"name": "http://id.example/ana"}),
    )
    expect(tab.open().button("Sign out http://id.example/ana")).to_be_visible()


def second_tab(tab):
    page = tab.context.new_page()
    page.goto(f"{tab.origin}/#token={harness.TOKEN}")
    return page


def test_each_tab_keeps_its_own_text_and_conversation(chat):
    tab = chat("One.", "Two.")
    tab.ask("First?")
    expect(tab.turn).to_contain_text("One.")
    tab.type_query("SELECT 'mine'")

    other = second_tab(tab)
    other.get_by_role("button", name="New conversation").click()
    other.get_by_role("textbox", name="Query").fill("SELECT 'theirs'")
    other.get_by_role("textbox", name="Question").fill("Second?")
    other.keyboard.press("Enter")
    expect(other.get_by_role("article")).to_contain_text("Two.")

    tab.page.reload()
    expect(tab.editor).to_have_text("SELECT 'mine'")
    expect(tab.turn).to_contain_text("One.")


def test_with_storage_full_a_tab_loses_nothing_to_another(chat):
    tab = chat("One.", "Two.")
    tab.ask("First?")
    expect(tab.turn).to_contain_text("One.")
    tab.page.evaluate("""() => {
      for (let size = 1 << 23, n = 0; size > 0; n++)
        try { localStorage.setItem(n, "x".repeat(size)) } catch { size >>= 1 }
    }""")
    tab.button("New conversation").click()
    tab.ask("Second?" * 100)
    expect(tab.turn).to_contain_text("Two.")
    expect(tab.page.get_by_text("no room to keep this conversation")).to_be_visible()
    tab.question.fill("Third?" * 600)

    other = second_tab(tab)
    for page in (tab.page, other):
        page.get_by_role("button", name="History", exact=True).click()
    other.get_by_role("button", name="Delete this conversation").evaluate(
        "button => { window.confirm = () => true; button.click() }"
    )
    expect(tab.page.get_by_role("button", name="First?")).to_be_hidden()
    expect(tab.turn).to_contain_text("Two.")
    tab.page.reload()
    expect(tab.question).to_have_value("Third?" * 600)
