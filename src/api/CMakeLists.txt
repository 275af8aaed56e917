dbmcp_library(api agent duckdb_driver tools)

include(${PROJECT_SOURCE_DIR}/cmake/Page.cmake)
dbmcp_embed_page(api)
