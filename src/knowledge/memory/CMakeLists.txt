dbmcp_library(memory catalog postgresql_driver query valkey)
