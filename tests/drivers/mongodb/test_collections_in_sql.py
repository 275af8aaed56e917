"""What only a sampled schema can get wrong in a query across sources."""

import pytest
from servers.sqlite import SqliteDatabase


def test_a_collection_alone(serve, scratch_database, pets):
    scratch_database.native["only_here"].insert_one({"n": 7})
    SqliteDatabase(pets).execute("CREATE TABLE only_there (n);\n")
    client = serve(f"docs={scratch_database.source}", f"lite={pets}")
    assert client.rows("SELECT sum(n) FROM docs.only_here") == [[7]]
    assert client.rows("SELECT n FROM only_here") == [[7]]
    assert client.call("run_sql", sql="SELECT count(*) FROM pets", database="docs")["dialect"] == "DuckDB"
    assert "docs.only_here, lite.only_there" in client.error(
        "run_sql", sql="SELECT 1 FROM only_here, only_there"
    )


@pytest.fixture
def people(scratch_database):
    usual = [{"k": n, "card": {"brand": "visa", "number": "canary"}} for n in range(20_000)]
    scratch_database.native["people"].insert_many([*usual, {"k": "5", "rare": 1.5, "card": {"note": "odd"}}])
    return scratch_database


def test_what_the_sample_missed_is_not_lost(serve, people, pets):
    client = serve(f"docs={people.source}", pets)
    assert client.rows("SELECT sum(rare) FROM docs.people") == [[1.5]]
    assert client.rows("SELECT count(*) FROM docs.people WHERE k = 5") == [[2]]
    assert client.rows("SELECT max(card ->> 'note') FROM docs.people") == [["odd"]]


def test_a_hidden_field_is_not_in_its_object(serve, configure, people, pets):
    docs = {"url": people.source, "hidden_columns": ["people.card.number"]}
    client = serve(*configure(docs=docs, lite={"path": str(pets)}))
    [[card]] = client.rows("SELECT card FROM docs.people WHERE k = 1")
    assert card["brand"] == "visa" and "number" not in card
