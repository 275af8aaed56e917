dbmcp_library(server api auth config mcp tools)
