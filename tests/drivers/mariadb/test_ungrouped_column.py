def test_a_column_that_is_neither_grouped_nor_aggregated_is_warned_of(database, serve):
    client = serve(database.source, "--check-budget=240")
    result = client.call("run_sql", sql="SELECT name, count(*) FROM pets GROUP BY kind")
    assert [warning["code"] for warning in result["warnings"]] == ["ungrouped_column"]
    assert "warnings" not in client.call("run_sql", sql="SELECT kind, count(*) FROM pets GROUP BY kind")
