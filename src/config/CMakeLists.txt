dbmcp_library(config base net tomlplusplus::tomlplusplus yaml-cpp::yaml-cpp)
