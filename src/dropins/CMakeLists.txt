dbmcp_library(dropins mcp tools)
