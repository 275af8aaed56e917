dbmcp_library(files_driver duckdb_driver external::icu)

# Like DuckDB, these are loaded at first use.
foreach(name IN ITEMS expat minizip zlib)
  cmake_path(GET ${name}_LIBRARY FILENAME library)
  string(TOUPPER ${name} macro)
  target_include_directories(files_driver SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
  target_compile_definitions(files_driver PRIVATE ${macro}_LIBRARY="${library}")
endforeach()
