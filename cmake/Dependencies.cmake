find_package(Threads REQUIRED)
find_package(Boost 1.88 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)

# Defines the imported target external::NAME for a C library.
function(dbmcp_find_library name header library)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${ARGN} REQUIRED)
  find_library(${name}_LIBRARY ${library} PATH_SUFFIXES ${ARGN} REQUIRED)
  add_library(external::${name} SHARED IMPORTED)
  set_target_properties(external::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

dbmcp_find_library(bson bson/bson.h bson-1.0 libbson-1.0)
dbmcp_find_library(curl curl/curl.h curl)
dbmcp_find_library(duckdb duckdb_v2.h duckdb)
dbmcp_find_library(edit histedit.h edit)
dbmcp_find_library(hiredis hiredis/hiredis.h hiredis)
dbmcp_find_library(icu unicode/ucnv.h icuuc)
dbmcp_find_library(minizip minizip/mz_zip_rw.h minizip)
dbmcp_find_library(mariadb mariadb_version.h mariadb mariadb)
dbmcp_find_library(pq libpq-fe.h pq)
dbmcp_find_library(mongoc mongoc/mongoc.h mongoc-1.0 libmongoc-1.0)
dbmcp_find_library(sqlite sqlite3.h sqlite3)
