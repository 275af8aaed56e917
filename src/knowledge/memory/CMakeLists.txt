dbmcp_library(memory catalog pq_login query valkey)
