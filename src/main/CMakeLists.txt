add_library(engines STATIC engines.cpp)
target_precompile_headers(engines REUSE_FROM precompiled)
target_link_libraries(engines PUBLIC
  demo
  mysql_driver
  postgresql_driver
  chdb_driver
  clickhouse_driver
  mongodb_driver
  duckdb_driver
  files_driver
  sqlite_driver
  trino_driver
)

add_executable(db-mcp main.cpp command_line.cpp)
target_precompile_headers(db-mcp REUSE_FROM precompiled)
target_link_libraries(db-mcp PRIVATE client demo engines eval import server setup CLI11::CLI11)

foreach(command client describe gui seed server)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  file(CREATE_LINK db-mcp ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/db-mcp-${command} SYMBOLIC)
endforeach()
