dbmcp_library(server api auth config dropins mcp tools)
