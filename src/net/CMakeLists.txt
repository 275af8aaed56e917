dbmcp_library(net base external::curl OpenSSL::SSL)
