#!/usr/bin/env python3
"""A middleware for db-mcp that refuses, picks a source, redacts and annotates. See docs/middleware.md.

db-mcp server live=shop.sqlite replica=copy.sqlite --middleware "python3 examples/middleware.py"
"""

import json
import os
import re
import sys
from typing import Any

EMAIL = re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]+)+")
QUERY_SOURCE = os.environ.get("QUERY_SOURCE")


def masked(value: Any) -> Any:
    if isinstance(value, str):
        return EMAIL.sub("<email>", value)
    if isinstance(value, list):
        return [masked(item) for item in value]
    if isinstance(value, dict):
        return {key: masked(item) for key, item in value.items()}
    return value


def on_request(message: dict[str, Any]) -> dict[str, Any]:
    if message["tool"] == "write_sql" and "-- ticket" not in message["arguments"].get("sql", ""):
        return {"refuse": "A write needs a comment that names its ticket: -- ticket 123"}
    if message["tool"] == "run_sql" and QUERY_SOURCE:
        return {"database": QUERY_SOURCE}
    return {}


def on_result(message: dict[str, Any]) -> dict[str, Any]:
    if "error" in message:
        return {"error": masked(message["error"])}
    result = masked(message["result"])
    if result == message["result"]:
        return {}
    return {"result": result, "notes": ["Email addresses are masked."]}


for line in sys.stdin.buffer:
    message = json.loads(line)
    answer = on_request(message) if message["phase"] == "request" else on_result(message)
    print(json.dumps({"id": message["id"]} | answer), flush=True)
