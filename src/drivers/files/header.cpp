#include "drivers/files/header.h"

#include "base/text.h"
#include "drivers/files/column_survey.h"
#include "drivers/files/numerals.h"

#include <algorithm>

namespace dbmcp::files {
namespace {

struct Row {
  Record record;
  std::vector<std::size_t> filled;
  std::size_t typed = 0;
  bool afterBlank = false;
};

bool isYear(Cell cell) {
  int year = parseNumber<int>(trim(cell.text)).value_or(0);
  return year >= 1900 && year <= 2100;
}

/// Whether it is like the rows below it: a number where they have numbers, and words where they have words.
/// Years, and several dates side by side, are what the columns of a cross-table are called.
bool isData(std::span<const Row> rows) {
  const Row& first = rows.front();
  bool typed = false;
  for (std::size_t i : first.filled) {
    auto below = rows.subspan(1);
    bool typedBelow = std::ranges::any_of(below, [&](const Row& row) { return isTyped(row.record[i]); });
    Cell cell = first.record[i];
    if (isTyped(cell) != typedBelow)
      return false;
    if (!typedBelow)
      continue;
    bool sameKind = std::ranges::any_of(below, [&](const Row& row) {
      return readMoment(trim(row.record[i].text)).has_value() == readMoment(trim(cell.text)).has_value();
    });
    if (!sameKind)
      return false;
    typed |= !isYear(cell);
  }
  return typed;
}

/// Whether the first row is a title, in a table whose rows fill up to `width` cells.
bool isTitle(std::span<const Row> rows, std::size_t width, bool belowTitle) {
  constexpr std::size_t reach = 12;
  const Row& row = rows.front();
  std::size_t filled = row.filled.size();
  std::string_view first = row.record[0].text;
  if (rows.size() == 1)
    return false;
  if (first.starts_with("sep=") || (first.starts_with('#') && row.record.size() != rows.back().record.size()))
    return true;
  if (filled == 1 && row.filled[0] <= rows[1].filled[0] && width > 1 &&
      (rows[1].typed < rows[1].filled.size() || belowTitle))
    return true;
  // Otherwise a better header must follow: words alone, and more of them or set apart.
  for (std::size_t i = 1; i < std::min(reach, rows.size()); ++i) {
    const Row& later = rows[i];
    if (later.typed > 0 && later.filled.size() == width && width > 2)
      return false;
    if (later.typed > 0 || later.filled.size() + 1 < width)
      continue;
    bool labelsData = i + 1 < rows.size() && rows[i + 1].typed > 0 && !rows[i + 1].afterBlank;
    if (later.afterBlank && labelsData && (filled < width || (width <= 2 && i < 5)))
      return true;
    if (later.filled.size() > filled)
      return 2 * filled <= later.filled.size() || later.afterBlank ||
             (labelsData && row.record.size() < width);
  }
  return false;
}

/// Whether the first row holds only units, such as `$` or `(kg)`, for numbers in the second.
bool isUnits(std::span<const Row> rows) {
  return rows.size() > 1 && rows[0].typed == 0 && std::ranges::all_of(rows[0].filled, [&](std::size_t i) {
           std::string_view text = trim(rows[0].record[i].text);
           bool bracketed = (text.starts_with('(') && text.ends_with(')')) ||
                            (text.starts_with('[') && text.ends_with(']'));
           std::string amount = fmt::format("1{}", text);
           return (bracketed || !readNumeral(amount).value_or(Numeral()).unit.empty()) &&
                  isTyped(rows[1].record[i]);
         });
}

/// In an upper row, a name also stands over the blank cells to its right, as a merged cell does.
std::vector<std::string> namesIn(std::span<const Row> rows) {
  std::vector<std::string> names(
      std::ranges::max(rows, {}, [](const Row& row) { return row.record.size(); }).record.size());
  for (const Row& row : rows) {
    std::string_view name;
    for (std::size_t i = 0; i < names.size(); ++i) {
      std::string_view own = trim(row.record[i].text);
      if (!own.empty() || &row == &rows.back() || trim(rows.back().record[i].text).empty())
        name = own;
      names[i].append(names[i].empty() || name.empty() ? "" : " ").append(name);
      std::ranges::replace_if(names[i], [](char c) { return isSpace(c) || c == '\0'; }, ' ');
    }
  }
  return names;
}

} // namespace

std::vector<std::size_t> filledCells(const Record& record) {
  std::vector<std::size_t> filled;
  for (std::size_t i = 0; i < record.size(); ++i)
    if (!trim(record[i].text).empty())
      filled.push_back(i);
  return filled;
}

bool isBlank(const Record& record) {
  for (std::size_t i = 0; i < record.size(); ++i)
    if (!std::ranges::all_of(record[i].text, isSpace))
      return false;
  return true;
}

std::optional<Header> findHeader(const Input& input, const Records& records, const std::stop_token& stop) {
  constexpr std::size_t sample = 60;
  const Options& options = input.options;
  std::vector<Row> head;
  Header header;
  std::size_t expected = 0;
  records(
      [&](Record& record) {
        if (isBlank(record))
          return true;
        if (record.line <= options.skip.value_or(0)) {
          ++header.titleRows;
          return true;
        }
        Row& row = head.emplace_back(record, filledCells(record), 0, record.line > expected);
        row.typed = static_cast<std::size_t>(
            std::ranges::count_if(row.filled, [&](std::size_t i) { return isTyped(record[i]); }));
        expected = record.line + record.lineBreaks + 1;
        return head.size() < sample;
      },
      stop);
  if (head.empty())
    return std::nullopt;

  // The commonest width, so that one row with a field too many does not make a title of the header.
  std::map<std::size_t, std::size_t, std::greater<>> widths;
  for (const Row& row : head)
    widths[row.filled.size()] += row.filled.size();
  std::size_t width =
      std::ranges::max_element(widths, {}, [](const auto& entry) { return entry.second; })->first;

  std::span<const Row> rows = head;
  for (; !options.skip && options.headerRows != 0 && isTitle(rows, width, header.titleRows > 0);
       rows = rows.subspan(1))
    ++header.titleRows;
  header.line = header.dataLine = rows.front().record.line;
  std::size_t headerRows = std::min(options.headerRows.value_or(isData(rows) ? 0 : 1), rows.size());
  if (headerRows == 0 && header.titleRows > 0 && !options.skip)
    throw input.fault(
        header.line, "the rows start here, but no line above has a name for each column",
        fmt::format("skip={} (if there is no header) or extra_fields=keep&skip=0", header.line - 1));
  if (headerRows == 0) {
    header.names.resize(rows.front().record.size());
    return header;
  }
  header.written = rows.front().record;
  header.names = namesIn(rows.first(headerRows));
  if (!options.headerRows && isUnits(rows.subspan(1)))
    header.unitsLine = rows[headerRows++].record.line;
  header.dataLine = rows[headerRows - 1].record.line + 1;
  return header;
}

} // namespace dbmcp::files
