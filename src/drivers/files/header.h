// Finds a grid's header among its first rows, below any titles.
#pragma once

#include "drivers/files/input.h"
#include "drivers/files/record.h"

namespace dbmcp::files {

struct Header {
  std::size_t titleRows = 0; ///< Not counting blank ones.
  std::string title;         ///< The last of them.
  std::size_t line = 0;      ///< Its first, or that of the first row if there is no header.
  std::size_t dataLine = 0;  ///< The rows start here or below.
  std::size_t unitsLine = 0;
  std::size_t rows = 0;
  bool presumed = false; ///< Nothing but its place shows that it is not data.
  Record written;        ///< Its first row; empty if there is no header.
  std::vector<std::string> names;
};

/// Nothing if every row is blank.
std::optional<Header> findHeader(const Input& input, const Records& records, const std::stop_token& stop);

} // namespace dbmcp::files
