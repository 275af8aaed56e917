"""A source's name before what write_sql creates or drops."""

import pytest


@pytest.mark.only("sqlite", "duckdb", "postgresql", "mysql", "chdb")
@pytest.mark.parametrize("alone", [True, False])
def test_a_prefix_places_what_is_created_and_dropped(server, serve, configure, pets, alone):
    sources = {
        "zoo": {"url": server.create(f"placed_{int(alone)}", "SELECT 1").source, "write": True, "drop": True}
    }
    if not alone:
        sources["home"] = {"path": str(pets), "write": True}
    client = serve(*configure(**sources))

    def write(sql):
        assert client.call("write_sql", sql=sql)["database"] == "zoo"
        return [table["name"] for table in client.call("list_tables", database="zoo")["tables"]]

    storage = "ENGINE = Log" if server.engine == "chdb" else ""
    assert write(f"CREATE TABLE IF NOT EXISTS zoo.made (id INT) {storage}") == ["made"]
    assert write("CREATE VIEW zoo.seen AS SELECT zoo.id FROM zoo.made AS zoo") == ["made", "seen"]
    if not alone:
        copying = "CREATE TABLE zoo.copied AS SELECT id FROM home.pets"
        assert "one SQL source only" in client.error("write_sql", sql=copying)
    assert write("DROP VIEW IF EXISTS zoo.seen") == ["made"]
    assert write("DROP TABLE IF EXISTS zoo.made") == []


@pytest.mark.only("duckdb", "postgresql")
def test_a_schema_of_a_sources_name_is_not_taken_for_it(server, serve, configure, pets):
    depot = {"url": server.create("depot", "CREATE SCHEMA zoo; CREATE SCHEMA home").source, "write": True}
    client = serve(*configure(zoo=depot, home={"path": str(pets), "write": True}))
    assert "ambiguous" in client.error("write_sql", sql="CREATE TABLE home.b (id INT)")
    client.call("write_sql", sql="CREATE TABLE zoo.a (id INT)")
    client.call("write_sql", sql="CREATE TABLE home.b (id INT)", database="zoo")
    client.call("write_sql", sql="CREATE TABLE zoo.home.c (id INT)")
    listed = client.call("list_tables", database="zoo")["tables"]
    assert [table["name"] for table in listed] == ["home.b", "home.c", "zoo.a"]


@pytest.mark.only("duckdb")
def test_names_of_two_dialects_or_of_an_alias_do_not_place_a_write(server, serve, configure, pets):
    zoo = {"url": server.create("two", "CREATE VIEW v AS SELECT 1").source, "write": True, "drop": True}
    client = serve(*configure(zoo=zoo, home={"path": str(pets), "write": True, "drop": True}))
    for sql in ["DROP VIEW IF EXISTS zoo.v, home.w", "CREATE TABLE home.t (id INT REFERENCES zoo.u)"]:
        assert "one SQL source only" in client.error("write_sql", sql=sql)
    # MySQL's form, without AS. The audit log shows where it went.
    sql = "CREATE TABLE t SELECT 1 FROM pets JOIN pets zoo ON zoo.id = 1"
    client.error("write_sql", sql=sql)
    client.close()
    assert (client.audit()[-1]["source"], client.audit()[-1]["statement"]) == ("home", sql)
