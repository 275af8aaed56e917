#include "drivers/files/headings.h"

#include "base/text.h"
#include "drivers/files/column_survey.h"
#include "sql/words.h"

#include <algorithm>
#include <set>

namespace dbmcp::files {
namespace {

/// `AB-1234` is `a-9`.
std::string patternOf(std::string_view text) {
  std::string pattern;
  for (char c : text) {
    char kind = isLetter(c) ? 'a' : c;
    kind = isDigit(c) ? '9' : kind;
    if (!pattern.ends_with(kind))
      pattern += kind;
  }
  return pattern;
}

/// As an address or a code is, and a name such as `line_2` or `Q1` is not.
bool isBuilt(std::string_view text) {
  return text.contains('@') || text.contains("://") ||
         (std::ranges::any_of(text, isDigit) && text.find_first_of("-/:") != std::string_view::npos);
}

/// A quick test, since every row is put to it: it has no number, and has words where the row above has one.
bool breaksNumbers(const Record& row, const Record& above) {
  bool breaks = false;
  for (std::size_t i = 0; i < row.size(); ++i) {
    std::string_view text = row[i].text;
    if (text.empty())
      continue;
    if (isDigit(text.front()))
      return false;
    breaks |= !isDigit(text.back()) && !above[i].text.empty() && isDigit(above[i].text.back());
  }
  return breaks;
}

/// Its cells differ from each other, and are words, or else years in a run.
bool couldBeNames(const Record& row, std::span<const std::size_t> filled) {
  std::set<std::string_view> seen;
  std::vector<int> years;
  for (std::size_t i : filled) {
    std::string_view text = trim(row[i].text);
    if (isYear(row[i]))
      years.push_back(parseNumber<int>(text).value_or(0));
    else if (isValue(row[i]) || isMarker(text, {}) || row[i].kind == Cell::Kind::Missing)
      return false;
    seen.insert(text);
  }
  auto skips = [](int year, int next) { return next != year + 1; };
  return filled.size() > 1 && seen.size() == filled.size() && years.size() != 1 &&
         std::ranges::adjacent_find(years, skips) == years.end();
}

std::size_t sharedNames(const Record& row, const Header& header) {
  std::set<std::string> names;
  for (const std::string& name : header.names)
    names.insert(lower(name));
  return static_cast<std::size_t>(std::ranges::count_if(
      filledCells(row), [&](std::size_t i) { return names.contains(lower(trim(row[i].text))); }));
}

/// Of a row that is set apart, and has no number or date below it.
Heading headingOfWords(const Record& row, const Record& above, const Record& below, const Header& header,
                       bool reshaped) {
  std::vector<std::size_t> filled = filledCells(row);
  auto endsValues = [&](std::size_t i) {
    std::string_view text = trim(below[i].text);
    return isTyped(above[i]) && !text.empty() && !isMarker(text, {});
  };
  auto usual = std::ranges::count_if(filled, [&](std::size_t i) { return isUsualName(trim(row[i].text)); });
  bool other = usual > (reshaped ? 0 : 1) || filled.back() >= header.names.size() ||
               std::ranges::any_of(filled, endsValues);
  return other ? Heading::Other : Heading::Possible;
}

} // namespace

bool isValue(Cell cell) {
  std::string_view text = trim(cell.text);
  return isTyped(cell) || (!text.empty() && std::ranges::all_of(text, isDigit));
}

bool isYear(Cell cell) {
  int year = parseNumber<int>(trim(cell.text)).value_or(0);
  return year >= 1900 && year <= 2100;
}

bool isUsualName(std::string_view text) {
  constexpr sql::Words names =
      "id name firstname lastname surname username title description type kind category status code key "
      "value "
      "label email e-mail phone address country region url date amount price quantity comment comments notes "
      "sku nom nombre naam nome";
  return std::ranges::count(text, ' ') < 2 && names.contains(text.substr(text.find_last_of(" _") + 1));
}

bool isOneOf(std::string_view text, std::span<const std::string_view> below) {
  if (text.size() > 1 && std::ranges::contains(below, text))
    return true;
  if (!isBuilt(text))
    return false;
  std::string pattern = patternOf(text);
  auto isAlike = [&](std::string_view other) {
    return text.contains('@') ? other.contains('@') : patternOf(other) == pattern;
  };
  return 2 * std::ranges::count_if(below, isAlike) > std::ssize(below);
}

bool repeats(const Record& record, const Header& header) {
  const Record& written = header.written;
  for (std::size_t i = 0; i < std::max(record.size(), written.size()); ++i) {
    std::string_view text = record[i].text;
    // Files that were joined together keep their byte-order marks.
    if (text.substr(text.starts_with("\uFEFF") ? 3 : 0) != written[i].text)
      return false;
  }
  return written.size() > 1;
}

Heading headingOf(const Record& row, const Record& above, const Record& below, const Header& header) {
  bool setApart = row.line > above.nextLine();
  if (below.line > row.nextLine() || (!setApart && !breaksNumbers(row, above)))
    return Heading::None;
  std::vector<std::size_t> filled = filledCells(row);
  if (!couldBeNames(row, filled))
    return Heading::None;
  if (std::size_t shared = sharedNames(row, header); shared > 1 && 2 * shared >= filled.size())
    return Heading::Alike;

  auto count = [&](auto test) { return std::ranges::count_if(filled, test); };
  auto underValues = count([&](std::size_t i) { return isTyped(above[i]); });
  bool overValues = count([&](std::size_t i) { return isTyped(below[i]); }) > 0;
  bool reshaped = filled.back() + 1 != header.names.size() && filled.back() != filledCells(above).back() &&
                  filled.back() == filledCells(below).back();
  if (!setApart && overValues && underValues > 0 && reshaped)
    return Heading::Other;
  if (!setApart)
    return overValues && underValues > 1 ? Heading::Doubtful : Heading::None;
  if (overValues)
    return underValues > 0 || reshaped ? Heading::Other : Heading::None;
  return headingOfWords(row, above, below, header, reshaped);
}

} // namespace dbmcp::files
