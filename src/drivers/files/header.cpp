#include "drivers/files/header.h"

#include "base/text.h"
#include "drivers/files/column_survey.h"
#include "drivers/files/headings.h"
#include "drivers/files/numerals.h"
#include "sql/words.h"

#include <algorithm>
#include <map>

namespace dbmcp::files {
namespace {

struct Row {
  Record record;
  std::vector<std::size_t> filled;
  std::size_t typed = 0;
  bool afterBlank = false;
};

/// Whether all after its first cell counts up by one, as the months of a budget do.
bool countsUp(const Row& row) {
  constexpr std::size_t shortestRun = 4;
  const Record& record = row.record;
  std::optional<int> first = parseNumber<int>(record[1].text);
  if (!first || *first < 0 || *first > 1 || (record.size() <= shortestRun && !record[0].text.empty()))
    return false;
  for (std::size_t i = 2; i < record.size(); ++i)
    if (record[i].text != std::to_string(static_cast<std::size_t>(*first) + i - 1))
      return false;
  return record.size() > 2 && !isValue(record[0]);
}

enum class Role { Header, Data, Unclear };

/// Of a first row whose numbers and dates, if it has any, show nothing.
Role roleOfWords(std::span<const Row> rows) {
  const Row& first = rows.front();
  auto textAt = [](const Row& row, std::size_t i) { return trim(row.record[i].text); };
  // One is not enough, since a person may be reached by `email`.
  auto usual =
      std::ranges::count_if(first.filled, [&](std::size_t i) { return isUsualName(textAt(first, i)); });
  if (usual > 1 || usual == std::ssize(first.filled))
    return Role::Header;
  // Exports that were joined have their header several times.
  auto isSame = [&](const Row& row) {
    return std::ranges::all_of(first.filled,
                               [&](std::size_t i) { return textAt(row, i) == textAt(first, i); });
  };
  if (usual > 0 || (first.filled.size() > 1 && std::ranges::any_of(rows.subspan(1), isSame)))
    return Role::Unclear;
  auto belongs = [&](std::size_t i) {
    std::vector<std::string_view> below;
    for (const Row& row : rows.subspan(1))
      below.push_back(textAt(row, i));
    return isOneOf(textAt(first, i), below);
  };
  return std::ranges::any_of(first.filled, belongs) ? Role::Data : Role::Unclear;
}

/// The first row is data if it is like those below it: it has values, and no word where they have values.
/// Years, and several dates side by side, are what the columns of a cross-table are called.
Role roleOfFirst(std::span<const Row> rows, const Options& options) {
  const Row& first = rows.front();
  std::span<const Row> below = rows.subspan(1);
  if (countsUp(first) && std::ranges::none_of(below, countsUp))
    return Role::Header;
  bool typed = false;
  for (std::size_t i : first.filled) {
    Cell cell = first.record[i];
    typed |= below.empty() && first.typed * 2 >= first.filled.size() && isValue(cell) && !isYear(cell);
    if (std::ranges::none_of(below, [&](const Row& row) { return isValue(row.record[i]); }) ||
        isMarker(trim(cell.text), options))
      continue;
    bool sameKind = std::ranges::any_of(below, [&](const Row& row) {
      return readMoment(trim(row.record[i].text)).has_value() == readMoment(trim(cell.text)).has_value();
    });
    if (!isValue(cell) || !sameKind)
      return Role::Header;
    typed |=
        !isYear(cell) || std::ranges::all_of(below, [&](const Row& row) { return isYear(row.record[i]); });
  }
  return typed ? Role::Data : roleOfWords(rows);
}

/// Whether the first row has a word at this position, and the second a number or a date.
bool namesValue(std::span<const Row> rows, std::size_t i) {
  std::string_view word = trim(rows[0].record[i].text);
  return !word.empty() && !isMarker(word, {}) && isTyped(rows[1].record[i]);
}

bool endsInUsualName(const Row& row) { return isUsualName(trim(row.record[row.filled.back()].text)); }

/// Whether the first two rows cannot each be a label and its value.
bool defiesLabels(const Row& first, const Row& second) {
  std::string_view label = labelOf(second.record);
  return first.filled.size() % 2 == 1 || isTyped({label}) || endsInUsualName(first) ||
         isCapitalised(label) != isCapitalised(labelOf(first.record));
}

/// Whether the first row is words over rows of numbers, and not the first of the labels and values that a
/// report has above its table.
bool headsNumbers(std::span<const Row> rows) {
  constexpr std::size_t fewest = 2;
  constexpr sql::Words ofReports = "report title subject export exported author source *:";
  const Row& first = rows.front();
  if (first.filled.size() < 2 || first.typed > 0 || rows.size() <= fewest ||
      ofReports.contains(labelOf(first.record)))
    return false;
  auto isBeneath = [&](const Row& row) { return !row.afterBlank && row.filled == first.filled; };
  if (isBeneath(rows[1]) && rows[1].typed > 0 && rows[2].afterBlank)
    return defiesLabels(first, rows[1]);
  return std::ranges::all_of(rows.subspan(1, fewest), [&](const Row& row) {
    return isBeneath(row) && std::ranges::any_of(row.filled, [&](std::size_t i) {
             return isTyped(row.record[i]) && !isYear(row.record[i]) && !readMoment(trim(row.record[i].text));
           });
  });
}

/// Whether the first row is a title, in a table whose rows fill up to `width` cells.
bool isTitle(std::span<const Row> rows, std::size_t width, bool belowTitle) {
  constexpr std::size_t reach = 12;
  const Row& row = rows.front();
  std::size_t filled = row.filled.size();
  std::string_view first = row.record[0].text;
  if (rows.size() == 1 || headsNumbers(rows))
    return false;
  if (first.starts_with('#') && row.record.size() != rows.back().record.size())
    return true;
  if (filled == 1 && row.filled[0] <= rows[1].filled[0] && width > 1 &&
      (rows[1].typed < rows[1].filled.size() || belowTitle))
    return true;
  // Otherwise a better header must follow: words alone, and more of them or set apart.
  for (std::size_t i = 1; i < std::min(reach, rows.size()); ++i) {
    const Row& later = rows[i];
    if (later.typed > 0 && later.filled.size() == width && width > 2)
      return false;
    if (later.typed > 0 || later.filled.size() + 1 < width ||
        (later.filled == row.filled && std::ranges::any_of(later.filled, [&](std::size_t at) {
           return isPlaceholder(trim(later.record[at].text));
         })))
      continue;
    if (std::ranges::all_of(later.filled,
                            [&](std::size_t at) { return later.record[at].text == row.record[at].text; }))
      return false; // The header again, in exports that were joined.
    bool labelsData = i + 1 < rows.size() && rows[i + 1].typed > 0 && !rows[i + 1].afterBlank;
    bool mayBeFact = width <= 2 && i < 5 && (filled == 1 || !endsInUsualName(row));
    if (later.afterBlank && labelsData && (filled < width || mayBeFact))
      return true;
    if (later.filled.size() > filled)
      return 2 * filled <= later.filled.size() || later.afterBlank ||
             (labelsData &&
              (row.record.size() < width || (row.filled.back() < later.filled.back() &&
                                             std::ranges::any_of(later.filled, [&](std::size_t at) {
                                               return namesValue(rows.subspan(i), at);
                                             }))));
  }
  return false;
}

bool isUnit(std::string_view text) {
  constexpr sql::Words measures =
      "kg g mg t lb lbs oz km m cm mm m2 m3 ft l ml h min s ms kw kwh mwh hz pa bar "
      "pcs units days years °c °f";
  return (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']')) ||
         measures.contains(text) || !readNumeral(fmt::format("1{}", text)).value_or(Numeral()).unit.empty();
}

/// Whether the first row holds only units, such as `$` or `(kg)`, for numbers in the second. A dash is for a
/// column that has none.
bool isUnits(std::span<const Row> rows) {
  if (rows.size() < 2 || rows[0].typed > 0)
    return false;
  bool any = false;
  for (std::size_t i : rows[0].filled)
    if (std::string_view text = trim(rows[0].record[i].text); text != "-") {
      if (!isUnit(text) || !isTyped(rows[1].record[i]))
        return false;
      any = true;
    }
  return any;
}

/// Whether the first row names groups of columns, as merged cells do, and the second the numbers in them.
bool hasSecondTier(std::span<const Row> rows) {
  // A title, or a label and its value, may stand in the first two cells.
  if (rows.size() < 3 || rows[1].typed > 0 || rows[1].afterBlank || rows[0].filled.size() < 2 ||
      (rows[0].filled.back() < 2 && !trim(rows[1].record[0].text).empty()))
    return false;
  return std::ranges::any_of(rows[1].filled, [&](std::size_t i) {
    return i > 0 && std::ranges::binary_search(rows[0].filled, i - 1) &&
           !std::ranges::binary_search(rows[0].filled, i) && namesValue(rows.subspan(1), i - 1) &&
           namesValue(rows.subspan(1), i);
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
      if (names[i] != name)
        names[i].append(names[i].empty() || name.empty() ? "" : " ").append(name);
      std::ranges::replace_if(names[i], [](char c) { return isSpace(c) || c == '\0'; }, ' ');
    }
  }
  return names;
}

void addTitle(Header& header, const Record& record) {
  ++header.titleRows;
  header.title = labelOf(record);
}

/// Those that are not blank. What is skipped is a title.
std::vector<Row> firstRows(const Records& records, std::size_t skip, Header& header,
                           const std::stop_token& stop) {
  constexpr std::size_t sample = 60;
  std::vector<Row> rows;
  records(
      [&](const Record& record) {
        if (isBlank(record) || (record.line == 1 && equalsIgnoringCase(record[0].text.substr(0, 4), "sep=")))
          return true;
        if (record.line <= skip) {
          addTitle(header, record);
          return true;
        }
        bool afterBlank = rows.empty() || record.line > rows.back().record.nextLine();
        Row& row = rows.emplace_back(record, filledCells(record), 0, afterBlank);
        row.typed = static_cast<std::size_t>(
            std::ranges::count_if(row.filled, [&](std::size_t i) { return isTyped(record[i]); }));
        return rows.size() < sample;
      },
      stop);
  return rows;
}

/// Not the greatest, so that one row with a field too many does not make a title of the header.
std::size_t commonestWidth(std::span<const Row> rows) {
  std::map<std::size_t, std::size_t, std::greater<>> cells;
  for (const Row& row : rows)
    cells[row.filled.size()] += row.filled.size();
  return std::ranges::max_element(cells, {}, [](const auto& entry) { return entry.second; })->first;
}

} // namespace

std::optional<Header> findHeader(const Input& input, const Records& records, const std::stop_token& stop) {
  const Options& options = input.options;
  Header header;
  const std::vector<Row> head = firstRows(records, options.skip.value_or(0), header, stop);
  if (head.empty())
    return std::nullopt;

  std::span<const Row> rows = head;
  for (std::size_t width = commonestWidth(head);
       !options.skip && options.headerRows != 0 && !hasSecondTier(rows) &&
       isTitle(rows, width, header.titleRows > 0);
       rows = rows.subspan(1))
    addTitle(header, rows.front().record);
  header.line = header.dataLine = rows.front().record.line;
  Role role = roleOfFirst(rows, options);
  header.presumed = role == Role::Unclear;
  std::size_t found = role == Role::Data ? 0 : 1;
  std::size_t headerRows = header.rows =
      std::min(options.headerRows.value_or(hasSecondTier(rows) ? 2 : found), rows.size());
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
