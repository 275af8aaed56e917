"""The lexer and each engine agree on where a statement ends.

A text is `SELECT 1`, an opening quote or comment, noise, `; SELECT 2`, and more noise. The lexer alone is
asked whether that is one statement, and the engine through a connection with no lexer before it.
DBMCP_CASES asks for more texts.
"""

import json
import os
import random
import subprocess

import pytest
from support import harness

pytestmark = pytest.mark.left_out("mongodb", "files")

# fmt: off
WRAPPERS = [
    (", '", "'"), (", E'", "'"), (", N'", "'"), (", U&'", "'"), (", 'a'\n'", "'"), (", E'a'\n'", "'"),
    (' AS "', '"'), (" AS `", "`"), (" AS [", "]"), (", $$", "$$"), (", $a$", "$a$"), (" AS a$$", "$$"),
    (" /*", "*/"), (" /*+", "*/"), (" /*/*", "*/*/"), (" --", "\n"), (" -- ", "\n"), (" #", "\n"),
    (" # ", "\n"), (" //", "\n"), (", ‘", "’"), (" AS “", "”"), (", 1e'", "'"), (", x'", "'"),
    (", r'", "'"), (", '''", "'''"), (", 1$$", "$$"), (", $1$", "$1$"), (", $é$", "$é$"), (', "', '"'),
]
NOISE = [
    "'", "''", '"', '""', "`", "]", "\\", "\\\\", "$$", "$a$", "/*", "*/", "*", "/", "--", "-- ", "#", "\n",
    "\r", "\f", "\v", " ", "\u00a0", "\u2028", "\x85", "a", "é", "’", "”",
]
# fmt: on


def texts(count):
    dice = random.Random(1)

    def noise():
        return "".join(dice.choices(NOISE, k=dice.choice([0, 1, 1, 2])))

    for _ in range(count):
        opener, closer = dice.choice(WRAPPERS)
        middle = noise() + dice.choice(["", closer]) + noise()
        yield f"SELECT 1{opener}{middle}", dice.choice(["", closer, f" -- {closer}", noise() + closer])


def outcomes(layer, database, folder, statements):
    done = subprocess.run(
        [harness.BIN / "one-layer", layer, database.source],
        input="".join(json.dumps(statement) + "\n" for statement in statements),
        env=harness.clean_environment(folder),
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=10 * harness.PATIENCE,
        check=True,
    )
    return [json.loads(line).get("message") for line in done.stdout.split("\n")[:-1]]


def test_a_semicolon_ends_a_statement_for_both_or_for_neither(server, database, tmp_path):
    """Whether the engine sees the place of the semicolon as code shows in what it does with others there:
    where it does, another column runs and nonsense fails; within a quote or comment, both run."""
    pairs = list(texts(int(os.environ.get("DBMCP_CASES", "300"))))

    def ask(layer, filling, chosen):
        said = outcomes(layer, database, tmp_path, [start + filling + end for start, end in chosen])
        return dict(zip(chosen, said, strict=True))

    # The guard refuses some spellings whatever they hold, because versions of an engine differ on them.
    valid = pairs
    for layer in ("lexer", "connection"):
        valid = [pair for pair, error in ask(layer, " , 2 ", valid).items() if not error]
    engine, lexer = ask("connection", " , , ", valid), ask("lexer", " ; SELECT 2 ", valid)
    ends = [pair for pair in valid if engine[pair]]
    assert len(ends) >= 5 and len(valid) - len(ends) >= 5
    wrong = [(pair, lexer[pair]) for pair in valid if bool(engine[pair]) != bool(lexer[pair])]
    assert not wrong, "\n".join(map(repr, wrong))
