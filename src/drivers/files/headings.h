// Whether a row names columns or holds data, judged by the rows around it. Pure.
#pragma once

#include "drivers/files/header.h"

namespace dbmcp::files {

/// A number, a date, or a code such as 02134.
bool isValue(Cell cell);
bool isYear(Cell cell);

/// Whether it ends in a word that columns are often called by, and things seldom, as `customer_id` does.
bool isUsualName(std::string_view text);

/// Whether a text belongs with those below it: it is one of them, or is built as most are, as addresses and
/// codes are.
bool isOneOf(std::string_view text, std::span<const std::string_view> below);

bool repeats(const Record& record, const Header& header);

enum class Heading {
  None,
  Possible, ///< It is set apart, among words alone.
  Doubtful, ///< It is like a header, but nothing sets it apart.
  Other,    ///< The header of another table.
  Alike,    ///< Likewise, with many of this one's names.
};

/// What `row` is, in the table of `header`. `above` is the last row of data before it, and so not a title.
Heading headingOf(const Record& row, const Record& above, const Record& below, const Header& header);

} // namespace dbmcp::files
