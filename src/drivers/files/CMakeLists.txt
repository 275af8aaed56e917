dbmcp_library(files_driver duckdb_driver external::icu)

# Like DuckDB, minizip is loaded at first use.
cmake_path(GET minizip_LIBRARY FILENAME library)
target_include_directories(files_driver SYSTEM PRIVATE ${minizip_INCLUDE_DIR})
target_compile_definitions(files_driver PRIVATE MINIZIP_LIBRARY="${library}")
