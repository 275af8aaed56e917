"""Named tokens, and users with passwords."""

import json
import signal

import pytest
from servers.server import wait_until
from support.sign_in import log_in, post, status, tables, team

ANA = {"MCP_USERNAME": "ana", "MCP_PASSWORD": "correct horse"}
KEY = {"MCP_SIGNING_KEY": "a key that replicas share"}

pytestmark = pytest.mark.usefixtures("pets")


def test_a_named_token_has_its_role_and_its_name_in_the_audit_log(serve_http, tmp_path):
    tokens = {
        "ci": {"token": "${CI}", "role": "analyst"},
        "root": {"token": "root-token", "role": "operator"},
    }
    server = serve_http(*team(tmp_path, tokens=tokens), env={"CI": "ci-token"})
    assert tables(server, "ci-token") == {"pets"}
    assert tables(server, "root-token") > {"pets", "owners"}
    assert [status(server, token) for token in ("ci-token", "ci-toke", "ci-token2", None)] == [
        200,
        401,
        401,
        401,
    ]
    assert post(server, "/api/logout", token="ci-token")[0] == 400
    server.close()
    assert ("ci", "analyst") in {(line["caller"], line.get("role")) for line in server.audit()}


def test_a_password_buys_a_token_whether_or_not_it_is_hashed(serve_http, db_mcp, tmp_path):
    hashed, again = (db_mcp("hash-password", input="pässword \n").stdout.strip() for _ in range(2))
    assert hashed != again
    users = {"ana": {"password": hashed, "role": "analyst"}, "ben": {"password": "${BEN}", "role": "auditor"}}
    server = serve_http(*team(tmp_path, users=users), env={"BEN": "ben's own"})
    assert json.loads(server.exchange("GET", "/api/signin", headers={"Authorization": None})[2]) == {
        "token": True,
        "password": True,
        "oauth": None,
    }
    assert tables(server, log_in(server, "ana", "pässword ")) == {"pets"}
    assert tables(server, log_in(server, "ben", "ben's own")) == {"owners"}
    wrong = [("ana", hashed), ("ana", "ben's own"), ("ben", "ben's"), ("cy", "ben's own")]
    refusals = [post(server, "/api/login", {"username": user, "password": word}) for user, word in wrong]
    assert {(code, body) for code, _, body in refusals} == {(401, refusals[0][2])}


def test_a_malformed_login_is_refused(serve_http, pets):
    server = serve_http(pets, env=ANA)
    for body in (
        b"{",
        [],
        {"username": "ana"},
        {"username": "ana", "password": 1},
        {"username": "", "password": ""},
    ):
        assert post(server, "/api/login", body)[0] == 400
    assert post(server, "/api/login", {"username": "ana", "password": "x" * 20_000})[0] == 413


def test_no_part_of_a_token_can_be_changed(serve_http, pets):
    server = serve_http(pets, env=ANA)
    token = log_in(server, "ana", "correct horse")
    assert token.startswith("pat_") and status(server, token) == 200
    for at, letter in enumerate(token):
        assert status(server, token[:at] + ("2" if letter != "2" else "3") + token[at + 1 :]) == 401
    assert status(server, token + ".") == status(server, token[:-1]) == 401


def test_a_token_expires(serve_http, pets):
    server = serve_http(pets, "--sign-in-life", 1, "--rate-limit", 0, env=ANA)
    token = log_in(server, "ana", "correct horse")
    wait_until(lambda: status(server, token) == 401, "the token to expire")
    assert b"expired" in post(server, "/mcp", token=token)[2]


def test_a_token_works_wherever_the_key_is_the_same(serve_http, pets, tmp_path):
    first, second, stranger = (
        serve_http(pets, env=ANA | key | {"MCP_STATE_DIR": tmp_path / str(number)})
        for number, key in enumerate((KEY, KEY, {}))
    )
    token = log_in(first, "ana", "correct horse")
    assert (status(second, token), status(stranger, token)) == (200, 401)


def test_a_logout_ends_one_token_in_every_process_and_outlives_them(serve_http, pets):
    first, second = serve_http(pets, env=ANA), serve_http(pets, env=ANA)
    ended, kept = (log_in(first, "ana", "correct horse") for _ in range(2))
    assert status(second, ended) == 200
    assert post(first, "/api/logout", token=ended)[0] == 200
    for server in (second, first, serve_http(pets, env=ANA)):
        assert (status(server, ended), status(server, kept)) == (401, 200)


def test_a_reload_applies_to_tokens_that_are_out(serve_http, tmp_path):
    def settings(**users):
        return team(
            tmp_path, users={name: {"password": word, "role": role} for name, (word, role) in users.items()}
        )

    before = ("${OLD}", "analyst")
    server = serve_http(
        *settings(ana=before, ben=before, cy=before), env={"OLD": "old one", "NEW": "new one"}
    )
    ana, ben, cy = (log_in(server, name, "old one") for name in ("ana", "ben", "cy"))
    assert [tables(server, token) for token in (ana, ben, cy)] == [{"pets"}] * 3
    settings(ana=("${OLD}", "auditor"), ben=("${NEW}", "analyst"))
    server.process.send_signal(signal.SIGHUP)
    wait_until(lambda: tables(server, ana) == {"owners"}, "the new role")
    assert (status(server, ben), status(server, cy)) == (401, 401)


def test_past_the_limit_even_the_right_password_must_wait(serve_http, pets):
    server = serve_http(pets, "--rate-limit", 2, env=ANA)
    for _ in range(4):
        log_in(server, "ana", "correct horse")
    replies = [
        post(server, "/api/login", {"username": "ana", "password": p}) for p in ("a", "b", "correct horse")
    ]
    assert [reply[0] for reply in replies] == [401, 401, 429]
    assert int(replies[-1][1]["Retry-After"]) > 0


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"tokens": {"ci": "hunter22"}}, "'ci' has no role"),
        ({"tokens": {"ci": {"token": "hunter22", "role": "analist"}}}, "not under `roles`"),
        ({"tokens": {"ci": {"token": "hunter22", "role": "analyst"}}, "roles": {}}, "not under `roles`"),
        ({"tokens": {"ci": {"token": "${UNSET:-}", "role": "analyst"}}}, "needs a `token`"),
        ({"tokens": {"a": "hunter22", "b": "hunter22"}, "roles": {}}, "also someone else's"),
        ({"users": {"ana": {"password": "hunter22", "role": "analyst"}}}, "hash-password"),
        ({"users": {"ana": {"password:hunter22": None}}}, "takes only the keys"),
        ({"roles": {"operator": {}}}, "built in"),
        ({"username": "ana"}, "must be set together"),
        ({"signing_key": "hunter22"}, "at least 16"),
        ({"oauth_issuer": "http://issuer.invalid"}, "https://"),
        ({"oauth_issuer": "https://issuer.invalid", "oauth_role_claim": "groups", "roles": {}}, "no `roles`"),
        ({"cache_life": 5}, "MCP_VALKEY_URL"),
    ],
)
def test_settings_that_leave_doubt_stop_the_server(db_mcp, tmp_path, settings, complaint):
    result = db_mcp("server", *team(tmp_path, **settings))
    assert result.returncode == 1 and complaint in result.stderr
    assert "hunter22" not in result.stderr


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("db-mcp.yaml", "tokens: {guest: let-me-in}"),
        ("db-mcp.yaml", "oauth_issuer: https://issuer.invalid"),
        ("db-mcp.yaml", "signing_key: one-that-its-author-knows"),
        ("db-mcp.yaml", "sign_in_life: 600000"),
        (".env", "MCP_OAUTH_AUDIENCE=another"),
        (".env", "MCP_VALKEY_URL=valkey://valkey.invalid"),
        (".env", "MCP_TRUSTED_PROXIES=0.0.0.0/0"),
        (".env", "MCP_RATE_LIMIT=0"),
        (".secrets", "MCP_AUTH_TOKEN=let-me-in"),
    ],
)
def test_a_file_that_was_only_found_lets_no_one_in(db_mcp, pets, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    result = db_mcp("server", pets, env=ANA)
    assert result.returncode == 1 and "merely found" in result.stderr


def test_a_found_file_cannot_show_web_pages_a_server_without_a_token(db_mcp, pets, tmp_path):
    (tmp_path / ".env").write_text("MCP_ALLOWED_HOSTS=pages.invalid")
    assert "merely found" in db_mcp("server", pets, "--no-auth").stderr


def test_a_named_file_may_take_its_secrets_from_a_found_one(serve_http, tmp_path):
    (tmp_path / ".secrets").write_text("MCP_PASSWORD=correct horse")
    server = serve_http(*team(tmp_path, username="ana", password="${MCP_PASSWORD}"))
    assert status(server, log_in(server, "ana", "correct horse")) == 200
