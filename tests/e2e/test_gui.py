"""`db-mcp gui`, with programs in the browsers' place that note how they were started."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from servers.server import wait_until
from support.harness import BIN, PATIENCE, TOKEN, clean_environment

linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, browsers are not found on PATH")


@pytest.fixture
def gui(tmp_path):
    """`gui(WORD..., browsers={PROGRAM: exit status})` returns the address that it printed."""
    started = []

    def start(program, *arguments, browsers=None):
        for name, status in (browsers or {}).items():
            (tmp_path / name).write_text(f'#!/bin/sh\necho "$@" > {name}.started\nexit {status}\n')
            (tmp_path / name).chmod(0o755)
        display = {"DISPLAY": ":0"} if browsers else {"SSH_CONNECTION": "remote"}
        env = clean_environment(tmp_path, PATH=tmp_path, MCP_AUTH_TOKEN=TOKEN, **display)
        command = [BIN / program, *arguments]
        started.append(subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True))
        return urlsplit(re.search(r"http://\S+", started[-1].stdout.readline())[0])

    yield start
    for process in started:
        with process:
            process.terminate()
        assert process.returncode == 0


def get(address, target, token=""):
    with closing(http.client.HTTPConnection(address.netloc, timeout=PATIENCE)) as connection:
        connection.request("GET", target, headers={"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        return response.headers, response.read()


def arguments_of(folder, browser):
    noted = folder / f"{browser}.started"
    return wait_until(lambda: noted.exists() and noted.read_text().strip(), f"{browser} to be started")


@pytest.mark.parametrize("command", ["db-mcp gui", "db-mcp client --gui --db", "db-mcp-gui"])
def test_without_a_display_it_prints_an_address_that_is_signed_in(gui, pets, command):
    address = gui(*command.split(), pets, "--port", "0")
    token = address.fragment.removeprefix("token=")
    assert token != TOKEN
    assert json.loads(get(address, "/api/schema", token)[1])["name"] == "pets"


def test_a_port_that_is_taken_is_left_unless_it_was_asked_for(gui, db_mcp, pets, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        (tmp_path / "db-mcp.yaml").write_text(f"port: {port}\nhost: 0.0.0.0\n")
        address = gui("db-mcp", "gui")
        assert (address.hostname, address.port != port) == ("127.0.0.1", True)
        assert "Cannot listen" in db_mcp("gui", pets, "--port", port).stderr


@linux
def test_an_app_window_gets_a_ticket_that_works_once(gui, tmp_path):
    address = gui("db-mcp", "gui", "--port", "0", browsers={"chromium": 0, "xdg-open": 0})
    arguments = arguments_of(tmp_path, "chromium")
    assert TOKEN not in arguments
    assert address.fragment.removeprefix("token=") not in arguments
    target = arguments.removeprefix(f"--app=http://{address.netloc}")
    locations = [get(address, each)[0]["Location"] for each in (target + "0", target, target)]
    assert locations == ["/", f"/#{address.fragment}", "/"]
    assert not (tmp_path / "xdg-open.started").exists()


@linux
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
@pytest.mark.parametrize("closing_early", [False, True])
def test_another_user_cannot_redeem_the_ticket(gui, tmp_path, closing_early):
    address = gui("db-mcp", "gui", "--port", "0", browsers={"chromium": 0})
    target = arguments_of(tmp_path, "chromium").removeprefix(f"--app=http://{address.netloc}")
    os.seteuid(65534)
    try:
        theirs = socket.socket()
    finally:
        os.seteuid(0)
    with theirs, socket.create_connection((address.hostname, address.port)) as ours:
        theirs.settimeout(PATIENCE)
        theirs.bind(("127.0.0.2", ours.getsockname()[1]))  # The same two ports as a connection of ours.
        theirs.connect(ours.getpeername())
        request = f"GET {target} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n"
        theirs.sendall(request.encode(), socket.MSG_MORE if closing_early else 0)
        if closing_early:
            theirs.shutdown(socket.SHUT_WR)
        with closing(http.client.HTTPResponse(theirs)) as reply:
            reply.begin()
            assert reply.headers["Location"] == "/"
    assert get(address, target)[0]["Location"] == f"/#{address.fragment}"


@linux
def test_the_default_browser_stands_in_for_one_that_cannot_start(gui, tmp_path):
    address = gui("db-mcp", "gui", "--port", "0", browsers={"chromium": 1, "xdg-open": 0})
    assert arguments_of(tmp_path, "xdg-open").startswith(f"http://{address.netloc}/open?")
