dbmcp_library(tools context federation knowledge memory query)
