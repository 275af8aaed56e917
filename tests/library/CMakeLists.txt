# A project of its own, which test_package.py builds against the unpacked package.
cmake_minimum_required(VERSION 3.16)
project(tour CXX)

find_package(db-mcp REQUIRED)
find_package(Threads REQUIRED)
add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE db-mcp::db-mcp Threads::Threads)
