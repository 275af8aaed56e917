dbmcp_library(memory catalog query valkey)
