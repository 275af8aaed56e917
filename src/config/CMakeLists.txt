dbmcp_library(config base net yaml-cpp::yaml-cpp)
# Its headers alone, so that starting loads no further library.
find_path(TOML_INCLUDE_DIR toml++/toml.hpp REQUIRED)
target_include_directories(config SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
