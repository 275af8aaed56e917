cmake_minimum_required(VERSION 3.16)
project(example CXX)

find_package(db-mcp REQUIRED)
add_executable(example example.cpp)
target_link_libraries(example PRIVATE db-mcp::db-mcp)
