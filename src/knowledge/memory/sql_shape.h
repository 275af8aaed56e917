// The tables, columns and joins of a SQL statement, read off its resolved syntax tree.
#pragma once

#include "knowledge/memory/query_shape.h"
#include "sql/outline.h"

namespace dbmcp {

QueryShape sqlShape(const sql::Statement& statement, const SchemaView& schema);

} // namespace dbmcp
