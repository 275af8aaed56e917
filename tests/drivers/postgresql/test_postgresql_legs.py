"""What only a server shows of a query across sources."""

from servers.server import wait_until


def test_legs_run_side_by_side_and_are_cancelled_together(server, serve, scratch_database):
    for name in "first", "second":
        scratch_database.execute(f"CREATE VIEW leg_{name} AS {server.slow_query.format(marker='n')}")
    client = serve(f"a={scratch_database.source}", f"b={scratch_database.source}")
    sql = "FROM a.leg_first JOIN b.leg_second USING (n)"
    request = client.begin("tools/call", {"name": "run_sql", "arguments": {"sql": sql}})
    wait_until(lambda: scratch_database.running("leg_") == 2, "both legs")
    client.notify("notifications/cancelled", {"requestId": request})
    wait_until(lambda: scratch_database.running("leg_") == 0, "their end", 20)


def test_a_leg_that_fails_ends_the_others(server, serve, scratch_database):
    scratch_database.execute(f"""CREATE VIEW leg_slow AS {server.slow_query.format(marker="n")};
        CREATE VIEW broken AS SELECT 1 / (300000 - i) AS n FROM generate_series(1, 300000) i""")
    client = serve(f"a={scratch_database.source}", f"b={scratch_database.source}")
    error = client.error("run_sql", sql="FROM a.leg_slow UNION ALL FROM b.broken")
    assert "b.broken" in error and "division by zero" in error
    assert scratch_database.running("leg_slow") == 0


def test_an_enumeration_is_filtered_at_the_source(serve, scratch_database, pets):
    scratch_database.execute("""CREATE TYPE temper AS ENUM ('sad', 'glad');
        CREATE TABLE tempers AS SELECT unnest(enum_range(NULL::temper)) AS m""")
    client = serve(f"pg={scratch_database.source}", f"lite={pets}")
    sql = "SELECT DISTINCT m FROM pg.tempers, lite.owners WHERE m IN ('glad', 'mad')"
    assert client.rows(sql) == [["glad"]]
    assert any("IN ('glad', 'mad')" in row[2] for row in client.rows(f"EXPLAIN {sql}"))
