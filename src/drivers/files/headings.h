// Whether a row names columns or holds data, judged by the rows around it. Pure.
#pragma once

#include "drivers/files/header.h"

namespace dbmcp::files {

/// A number, a date, or a code such as 02134.
bool isValue(Cell cell);
bool isYear(Cell cell);
/// Whether it is filled, and neither with a value nor with a marker such as N/A.
bool isWord(Cell cell);
bool isCapitalised(std::string_view text);

/// Whether it ends in a word that columns are often called by, and things seldom, as `customer_id` does.
bool isUsualName(std::string_view text);

/// Whether it is a word such as `tbd`, that people write where they have no value.
bool isPlaceholder(std::string_view text);

/// Whether the first text of a column belongs with those below it, of which some may be empty: it is one of
/// them, or is built as most are, as addresses and codes are.
bool isOneOf(std::string_view text, std::span<const std::string_view> below);

bool repeats(const Record& record, const Header& header);

enum class Heading {
  None,
  Possible, ///< It is set apart, but may as well be data.
  Doubtful, ///< It is like a header, but nothing sets it apart.
  Other,    ///< The header of another table.
  Alike,    ///< Likewise, with many of this one's names.
};

struct Surroundings {
  const Header& header;
  const Record& above; ///< The last row of data, and so not a title.
  const Record& below;
  std::function<bool(std::size_t)> hasWords; ///< Whether the column at a position has had any so far.
};

Heading headingOf(const Record& row, const Surroundings& around);

} // namespace dbmcp::files
