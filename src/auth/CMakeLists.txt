dbmcp_library(auth config valkey)
