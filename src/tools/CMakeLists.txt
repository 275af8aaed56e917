dbmcp_library(tools checks context federation knowledge memory query)
