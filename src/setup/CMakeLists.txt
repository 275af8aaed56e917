dbmcp_library(setup auth catalog client config knowledge passages query)
