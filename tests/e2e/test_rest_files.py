"""Downloads and uploads."""

import csv
import io

import duckdb
import pytest
from support.rest import Rest

SERIES = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT i FROM n"


@pytest.fixture
def api(serve_http, pets):
    return Rest(serve_http(pets))


def download_parquet(api, sql):
    path = api.server.folder / "result.parquet"
    path.write_bytes(api("POST", "/api/download", {"sql": sql, "format": "parquet"}))
    return duckdb.read_parquet(str(path))


def files_in(api, folder):
    return [path for path in (api.server.folder / "state" / folder).rglob("*")]


def test_a_download_is_whole_guarded_and_audited(api):
    sql = SERIES.format(30_000)
    assert api("POST", "/api/download", {"sql": sql}).split() == [b"i"] + [
        b"%d" % i for i in range(1, 30_001)
    ]
    assert download_parquet(api, sql).aggregate("count(*), sum(i)").fetchall() == [(30_000, 450_015_000)]
    assert api.refusal(403, "POST", "/api/download", {"sql": "DELETE FROM pets"}).startswith("Refused")
    api.refusal(422, "POST", "/api/download", {"sql": sql, "format": "xml"})
    api.server.close()
    assert [entry["rows"] for entry in api.server.audit() if sql in entry.values()] == [30_000] * 2
    assert files_in(api, "downloads") == []


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_past_the_limit_nothing_is_sent(serve_http, pets, kind):
    api = Rest(serve_http(pets, "--max-download-bytes", "1000"))
    body = {"sql": SERIES.format(10**12), "format": kind}
    assert "--max-download-bytes" in api.refusal(413, "POST", "/api/download", body)
    assert files_in(api, "downloads") == []


def test_no_cell_or_header_is_a_formula_and_numbers_stay_numbers(api):
    sql = """SELECT '=1+1' AS "=h", '@a', ' +b', '-c', -5, -1.5e-9, -9007199254740993, 'x,"y"', NULL, 'é'"""
    header, row = csv.reader(io.StringIO(api("POST", "/api/download", {"sql": sql}).decode()))
    assert (header[0], header[4]) == ("'=h", "-5")
    assert row == ["'=1+1", "'@a", "' +b", "'-c", "-5", "-1.5e-09", "-9007199254740993", 'x,"y"', "", "é"]


def test_parquet_has_the_types_and_the_exact_values(serve_http, tmp_path):
    values = {
        "true": "BOOLEAN",
        "9223372036854775807": "BIGINT",
        "18446744073709551615::UBIGINT": "DECIMAL(38,0)",
        "'-12345678901234567890.120'::DECIMAL(25,3)": "DECIMAL(25,3)",
        "0.1::DOUBLE + 0.2": "DOUBLE",
        "2::DOUBLE": "DOUBLE",
        "'-inf'::DOUBLE": "DOUBLE",
        "DATE '2024-02-29'": "DATE",
        "TIME '23:59:59.5'": "TIME",
        "TIMESTAMP '1500-01-01 00:00:00.000001'": "TIMESTAMP",
        "'2024-01-10 09:00:00.123456789'::TIMESTAMP_NS": "TIMESTAMP_NS",
        "TIMESTAMPTZ '2024-01-10 09:00:00+01'": "TIMESTAMP WITH TIME ZONE",
        r"'\x00\xFF'::BLOB": "BLOB",
        "'00000000-0000-4000-8000-00000000000a'::UUID": "UUID",
        "'007'": "VARCHAR",
        "'=2024-01-01'": "VARCHAR",
        "[1, NULL]": "BIGINT[]",
        "[DATE '2024-01-01']": "DATE[]",
        """'{"a":[1,"x"]}'::JSON""": "JSON",
    }
    duckdb.connect(tmp_path / "empty.duckdb").close()
    api = Rest(serve_http("empty.duckdb"))
    sql = "SELECT " + ", ".join(f'{value} AS "c""{i}"' for i, value in enumerate(values))
    written = download_parquet(api, sql)
    assert [str(kind) for kind in written.dtypes] == list(values.values())
    assert written.columns[0] == 'c"0'
    as_text = "COLUMNS(*)::VARCHAR"
    assert written.project(as_text).fetchall() == duckdb.sql(sql).project(as_text).fetchall()
    empty = download_parquet(api, f"{sql} WHERE false")
    assert (empty.fetchall(), str(empty.dtypes[3]), str(empty.dtypes[7])) == ([], "DECIMAL(25,3)", "DATE")


def test_values_that_do_not_fit_their_type_are_kept_as_text(api):
    written = download_parquet(api, "VALUES (1, 1, 9007199254740993), ('a', 1.5, 0.5)")
    assert written.fetchall() == [("1", 1.0, "9007199254740993"), ("a", 1.5, "0.5")]
