"""What idle connections cost a caller who is active."""

import socket
from contextlib import ExitStack
from statistics import median

from bench.contenders import DB_MCP
from bench.engines import workbench
from bench.race import MET, MISSED
from bench.scenarios import Asker, Effort
from bench.session import HttpSession

IDLE = 1000
MOST_COST = 0.10


def rate(asker: Asker, session: HttpSession, effort: Effort) -> float:
    calls = asker.ask(session, 1, 30_000, effort.seconds)
    return len(calls) / (max(call.answered for call in calls) - calls[0].sent)


def report(effort: Effort) -> bool:
    with workbench("sqlite") as bench, ExitStack() as stack:
        asker = Asker(DB_MCP, bench)
        quiet, crowded = stack.enter_context(asker.http()), stack.enter_context(asker.http())
        for _ in range(IDLE):
            stack.enter_context(socket.create_connection(("127.0.0.1", crowded.port)))
        rounds = [(rate(asker, quiet, effort), rate(asker, crowded, effort)) for _ in range(effort.rounds)]
        added = crowded.peak_memory() - quiet.peak_memory()
    alone, among = (median(rates) for rates in zip(*rounds, strict=True))
    cost = 1 - among / alone
    print(f"HTTP calls a second: {alone:,.0f} alone, {among:,.0f} beside {IDLE:,} idle connections.")
    met: bool = cost < MOST_COST
    print(f"They cost {cost:.1%} and {added:.0f} MiB. Under {MOST_COST:.0%}: {MET if met else MISSED}")
    return met
