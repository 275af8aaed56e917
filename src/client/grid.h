// Rows and columns, written as an aligned table or as CSV.
#pragma once

#include "base/json.h"

#include <string>
#include <vector>

namespace dbmcp::client {

struct Grid {
  std::vector<std::string> columns;
  json::array rows; ///< Each an array with a value for every column.
};

/// Moves the rows out of a query's result.
Grid gridOfResult(json::object& result);
/// A row for each object, and a column for each key that any of them has. Where one lacks it, there is
/// `absent`.
Grid gridOfObjects(const json::array& objects, const json::value& absent);

/// Text as it is, NULL as `NULL`, and anything else as JSON.
std::string textOf(const json::value& cell);

/// A table wider than `maxWidth` is written a row at a time instead, a column to a line.
std::string alignedTable(const Grid& grid, std::size_t maxWidth = SIZE_MAX);

std::string csv(const Grid& grid);

} // namespace dbmcp::client
