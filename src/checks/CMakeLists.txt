dbmcp_library(checks catalog knowledge memory query)
