dbmcp_library(server api config mcp tools)
