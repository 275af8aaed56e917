dbmcp_library(base Boost::headers fmt::fmt Threads::Threads OpenSSL::Crypto ${CMAKE_DL_LIBS})

file(CONFIGURE OUTPUT ${DBMCP_GENERATED}/version.h CONTENT
  "#pragma once\nnamespace dbmcp {\ninline constexpr const char* version = \"${PROJECT_VERSION}\";\n}\n")
