// mcp-clickhouse's two listings. A ClickHouse server is asked for its system tables. Where access rules close
// those, or the sources are of other kinds, the same shapes are filled from the visible schema.
#pragma once

#include "dropins/system.h"

namespace dbmcp::dropins::clickhouse {

/// The sources of `run_query`: all but the one that CHDB_ENABLED makes.
std::vector<Source*> servers(const Asked& asked);

/// `{names, notes?}`
json::object databases(const Asked& asked);
/// `{tables, next_page_token, total_tables, notes?}`
json::object tables(const Asked& asked);

} // namespace dbmcp::dropins::clickhouse
