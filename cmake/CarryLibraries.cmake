# Runs at install time. Copies into lib/db-mcp each library of the environment that `program` or `loaded_later`
# needs. Each keeps its place below `environment_libraries`, since that is how they find one another.
cmake_policy(VERSION 4.4)
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${program}
  MODULES ${loaded_later}
  RESOLVED_DEPENDENCIES_VAR needed)

foreach(library IN LISTS needed loaded_later)
  cmake_path(IS_PREFIX environment_libraries ${library} NORMALIZE ours)
  if(ours)
    cmake_path(RELATIVE_PATH library BASE_DIRECTORY ${environment_libraries} OUTPUT_VARIABLE place)
    cmake_path(GET place PARENT_PATH folder)
    file(MAKE_DIRECTORY ${CMAKE_INSTALL_PREFIX}/lib/db-mcp/${folder})
    file(COPY_FILE ${library} ${CMAKE_INSTALL_PREFIX}/lib/db-mcp/${place})
  endif()
endforeach()
