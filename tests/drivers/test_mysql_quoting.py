"""MindsDB's `query` quotes as MySQL does, and lists sources, whatever the engine."""

from contextlib import closing

from support import harness


def test_mysql_quoting_and_listings(database, tmp_path):
    with closing(harness.Stdio(tmp_path, f"zoo={database.source}", "--tools", "mindsdb")) as server:

        def data(query):
            result = server.call("query", query=query)
            assert result["type"] == "table", result
            return result["data"]

        assert data(r'SELECT `name`, "a\'b\\c" AS `x y` FROM `zoo`.`pets` WHERE `kind` = "dog"') == [
            ["Rex", "a'b\\c"]
        ]
        assert [row[0] for row in data("SHOW DATABASES")] == ["zoo"]
        assert "pets" in [row[0] for row in data("SHOW TABLES FROM `zoo`")]
        listing = 'SELECT COLUMN_NAME FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = "zoo"'
        assert ["kind"] in data(listing)
        for show in "SHOW COLUMNS FROM `zoo`.`pets`", "SHOW FULL FIELDS IN pets FROM zoo", "DESCRIBE pets":
            assert {"id", "name", "kind"} <= {row[0] for row in data(show)}
        assert data(r"SELECT name FROM zoo.pets WHERE name LIKE 'R\_x' OR 'a_b' NOT LIKE 'a\_b'") == []
