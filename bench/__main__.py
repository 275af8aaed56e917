"""The command line of ./dev bench."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from servers.server import NotInstalled

from bench import checks, corpus, crowd, federation, files, page, recall, replicas, soak, tokens
from bench.engines import ENGINES, workbench
from bench.race import race
from bench.scenarios import SCENARIOS, Effort


def parser(program: str, purpose: str, engines: list[str], keys: list[str]) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(program, description=f"{purpose} Exits with 1 on any miss.")
    result.add_argument("--engine", nargs="+", choices=engines, default=engines, help="default: all")
    result.add_argument("--only", nargs="+", choices=keys, default=keys, help="default: all")
    return result


def check_corpus(arguments: list[str]) -> bool:
    options = parser(
        "./dev bench corpus",
        "Runs public query sets through db-mcp.",
        sorted({check.engine for check in corpus.CHECKS}),
        sorted({check.key for check in corpus.CHECKS}),
    )
    options.add_argument("folder", type=Path, help="holds the query sets; see docs/performance.md")
    chosen = options.parse_args(arguments)
    if not chosen.folder.is_dir():
        options.error(f"{chosen.folder.resolve()} is not a folder")
    wanted = [check for check in corpus.CHECKS if check.engine in chosen.engine and check.key in chosen.only]
    return corpus.report(chosen.folder.resolve(), wanted)


def measure_context(arguments: list[str]) -> bool:
    options = argparse.ArgumentParser(
        "./dev bench context",
        description="Measures the recall and speed of get_context. Exits with 1 on any miss.",
    )
    options.add_argument("folder", type=Path, help="holds text-to-sql.tar.xz; see docs/context.md")
    options.add_argument("--only", nargs="+", choices=recall.KEYS, default=recall.KEYS, help="default: all")
    options.add_argument("--misses", action="store_true", help="list the questions that do not count")
    chosen = options.parse_args(arguments)
    archive = chosen.folder.resolve() / "text-to-sql.tar.xz"
    if not archive.is_file():
        options.error(f"{archive} is missing")
    return recall.report(archive, chosen.only, chosen.misses)


def time_checks(arguments: list[str]) -> bool:
    options = argparse.ArgumentParser("./dev bench checks", description=checks.__doc__)
    options.add_argument("folder", type=Path, help="holds text-to-sql.tar.xz; see docs/warnings.md")
    archive = options.parse_args(arguments).folder.resolve() / "text-to-sql.tar.xz"
    if not archive.is_file():
        options.error(f"{archive} is missing")
    return checks.report(archive)


def time_tokens(arguments: list[str]) -> bool:
    options = argparse.ArgumentParser(
        "./dev bench tokens", description="Measures what token checks cost. Exits with 1 on any miss."
    )
    options.add_argument("--rounds", type=int, default=25, help="default: 25")
    return tokens.report(Effort(rounds=options.parse_args(arguments).rounds, seconds=0.4))


def time_page(arguments: list[str]) -> bool:
    argparse.ArgumentParser(
        "./dev bench page", description="Times the page's start and its scrolling. Exits with 1 on any miss."
    ).parse_args(arguments)
    return page.report()


def time_files(arguments: list[str]) -> bool:
    options = argparse.ArgumentParser(
        "./dev bench files", description="Times queries on generated files. Exits with 1 on any miss."
    )
    options.add_argument("--only", nargs="+", choices=files.KEYS, default=files.KEYS, help="default: all")
    options.add_argument("--quick", action="store_true", help="small files, only to see that everything runs")
    chosen = options.parse_args(arguments)
    return files.report(chosen.only, chosen.quick)


def time_crowd(arguments: list[str]) -> bool:
    argparse.ArgumentParser("./dev bench crowd", description=crowd.__doc__).parse_args(arguments)
    return crowd.report(Effort(rounds=25, seconds=0.3))


def upset_replicas(arguments: list[str]) -> bool:
    options = argparse.ArgumentParser("./dev bench replicas", description=replicas.__doc__)
    options.add_argument("--seconds", type=float, default=60, help="default: 60")
    return replicas.report(options.parse_args(arguments).seconds)


def soak_server(arguments: list[str]) -> bool:
    options = argparse.ArgumentParser("./dev bench soak", description=soak.__doc__)
    options.add_argument("--calls", type=int, default=1_000_000, help="default: 1000000")
    return soak.report(options.parse_args(arguments).calls)


def time_refusals(arguments: list[str]) -> bool:
    argparse.ArgumentParser(
        "./dev bench limits", description="Checks that input past each limit is refused within a second."
    ).parse_args(arguments)
    command = [sys.executable, "-m", "pytest", "tests/e2e/test_limits.py"]
    return subprocess.run(command, env=os.environ | {"DBMCP_REFUSAL_SECONDS": "1"}).returncode == 0


def check_federation(arguments: list[str]) -> bool:
    options = argparse.ArgumentParser(
        "./dev bench chinook",
        description="Compares queries across four engines with SQLite's answers. Exits with 1 on any miss.",
    )
    options.add_argument("folder", type=Path, help="holds Chinook_Sqlite.sqlite; see docs/federation.md")
    file = options.parse_args(arguments).folder.resolve() / "Chinook_Sqlite.sqlite"
    if not file.is_file():
        options.error(f"{file} is missing")
    return federation.check_chinook(file)


def time_federation(arguments: list[str]) -> bool:
    options = argparse.ArgumentParser(
        "./dev bench joins",
        description="Times joins of a PostgreSQL table to a CSV file. Exits with 1 on any miss.",
    )
    options.add_argument("--rows", type=int, default=5_000_000, help="default: 5000000")
    options.add_argument("--rounds", type=int, default=7, help="default: 7")
    chosen = options.parse_args(arguments)
    return federation.time_joins(chosen.rows, chosen.rounds)


def time_servers(arguments: list[str]) -> bool:
    options = parser(
        "./dev bench",
        "Times db-mcp beside other servers."
        " See also the --help of ./dev bench"
        " corpus, context, checks, files, joins, chinook, page and tokens.",
        list(ENGINES),
        [scenario.key for scenario in SCENARIOS],
    )
    options.add_argument("--quick", action="store_true", help="a few calls, only to see that everything runs")
    chosen = options.parse_args(arguments)
    effort = Effort(rounds=1, seconds=0.05) if chosen.quick else Effort(rounds=9, seconds=0.4)
    scenarios = [scenario for scenario in SCENARIOS if scenario.key in chosen.only]
    all_met = True
    for engine in chosen.engine:
        try:
            with workbench(engine) as bench:
                all_met &= race(bench, scenarios, effort)
        except NotInstalled as failure:
            print(f"{ENGINES[engine].title} was not measured: {failure}\n")
    return all_met


if __name__ == "__main__":
    commands = {
        "corpus": check_corpus,
        "context": measure_context,
        "checks": time_checks,
        "files": time_files,
        "page": time_page,
        "tokens": time_tokens,
        "crowd": time_crowd,
        "replicas": upset_replicas,
        "soak": soak_server,
        "limits": time_refusals,
        "joins": time_federation,
        "chinook": check_federation,
    }
    command = commands.get("".join(sys.argv[1:2]))
    succeeded = command(sys.argv[2:]) if command else time_servers(sys.argv[1:])
    sys.exit(0 if succeeded else 1)
