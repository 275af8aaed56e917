// SHOW DATABASES, SHOW TABLES FROM and INFORMATION_SCHEMA, over all the sources that the caller may see.
#pragma once

#include "federation/names.h"
#include "federation/remote_table.h"

namespace dbmcp::federation {

/// The result, if the statement is a SHOW that is ours to answer and not an engine's.
std::optional<std::string> show(std::string_view statement, const Scope& scope, const Caps& caps);

/// One of `schemata`, `tables` and `columns`. Adds a note for each source that is missing from it.
RemoteTable informationSchema(std::string_view table, const Scope& scope, std::vector<std::string>& notes);

} // namespace dbmcp::federation
