dbmcp_library(federation query duckdb_driver)
