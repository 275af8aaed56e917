#include "drivers/files/headings.h"

#include "base/text.h"
#include "drivers/files/column_survey.h"
#include "sql/words.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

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
    else if (!isWord(row[i]))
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

/// Whether the column at a position has had numbers or dates alone, up to the row above.
bool isOfValues(std::size_t position, const Surroundings& around) {
  return isTyped(around.above[position]) && !around.hasWords(position);
}

/// Of a row with words where those around it have numbers: whether it reads as one of them all the same.
bool readsAsData(const Record& row, std::span<const std::size_t> filled, const Surroundings& around) {
  auto isOdd = [&](std::size_t i) {
    std::string_view text = trim(row[i].text);
    // A header is written in one style, which `Bob,ask` is not.
    return isPlaceholder(text) || text == trim(around.above[i].text) || text == trim(around.below[i].text) ||
           (isCapitalised(labelOf(row)) && isCapitalised(labelOf(around.above)) && isLetter(text.front()) &&
            text == lower(text) && !isUsualName(text));
  };
  auto years = filled | std::views::filter([&](std::size_t i) { return isYear(row[i]); });
  return std::ranges::any_of(filled, isOdd) ||
         (!years.empty() &&
          std::ranges::all_of(years, [&](std::size_t i) { return isYear(around.above[i]); }));
}

/// Of a row that is set apart, and has no number or date below it.
Heading headingOfWords(const Record& row, std::span<const std::size_t> filled, const Surroundings& around,
                       bool reshaped) {
  auto endsValues = [&](std::size_t i) { return isOfValues(i, around) && isWord(around.below[i]); };
  // A list of fields has such names in every row.
  auto usual = std::ranges::count_if(filled, [&](std::size_t i) {
    return isUsualName(trim(row[i].text)) && !isUsualName(trim(around.above[i].text));
  });
  bool other = usual > (reshaped ? 0 : 1) || filled.back() >= around.header.names.size() ||
               std::ranges::any_of(filled, endsValues);
  return other ? Heading::Other : Heading::Possible;
}

/// Whether a word that comes again below shows thereby that it is a value.
bool recurs(std::string_view word, std::span<const std::string_view> below) {
  constexpr std::size_t fewRows = 5;
  auto times = std::ranges::count(below, word);
  // The column `smoker` may hold that word, and `non-smoker` or nothing.
  bool flag = std::cmp_less(times, below.size()) && std::ranges::all_of(below, [&](std::string_view other) {
                return other.empty() || containsWord(other, word);
              });
  if (word.size() < 2 || times == 0 || flag)
    return false;
  // A glossary has its own heading once, among entries that all differ.
  return times > 1 || (word != lower(word) &&
                       (below.size() < fewRows || std::set(std::from_range, below).size() < below.size()));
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

bool isWord(Cell cell) {
  std::string_view text = trim(cell.text);
  return !text.empty() && !isValue(cell) && !isMarker(text, {}) && cell.kind != Cell::Kind::Missing;
}

bool isCapitalised(std::string_view text) { return !text.empty() && text.front() != lower(text.front()); }

bool isPlaceholder(std::string_view text) {
  constexpr sql::Words placeholders = "unknown tbd tba tbc none nil unavailable na n/a ? ?? ???";
  return placeholders.contains(text);
}

bool isUsualName(std::string_view text) {
  constexpr sql::Words names =
      "id name firstname lastname surname username title description type kind category status code key "
      "value label email e-mail phone address country region url date amount price quantity comment comments "
      "notes "
      "sku nom nombre naam nome";
  return std::ranges::count(text, ' ') < 2 && names.contains(text.substr(text.find_last_of(" _") + 1));
}

bool isOneOf(std::string_view text, std::span<const std::string_view> below) {
  if (recurs(text, below))
    return true;
  if (!isBuilt(text))
    return false;
  std::string pattern = patternOf(text);
  auto isAlike = [&](std::string_view other) {
    return text.contains('@') ? other.contains('@') : patternOf(other) == pattern;
  };
  return 2 * std::ranges::count_if(below, isAlike) > std::ssize(below) - std::ranges::count(below, "");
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

Heading headingOf(const Record& row, const Surroundings& around) {
  const auto& [header, above, below, hasWords] = around;
  bool setApart = row.line > above.nextLine();
  if (below.line > row.nextLine() || (!setApart && !breaksNumbers(row, above)))
    return Heading::None;
  std::vector<std::size_t> filled = filledCells(row);
  if (!couldBeNames(row, filled))
    return Heading::None;
  if (std::size_t shared = sharedNames(row, header); shared > 1 && 2 * shared >= filled.size())
    return Heading::Alike;

  auto count = [&](auto test) { return std::ranges::count_if(filled, test); };
  auto underValues = count([&](std::size_t i) { return isOfValues(i, around); });
  bool overValues = count([&](std::size_t i) { return isTyped(below[i]); }) > 0;
  bool reshaped = filled.back() + 1 != header.names.size() && filled.back() != filledCells(above).back() &&
                  filled.back() == filledCells(below).back();
  bool wider = filled.back() >= header.names.size();
  bool namesValues =
      count([&](std::size_t i) { return isTyped(below[i]) && isUsualName(trim(row[i].text)); }) > 0;
  if (!wider && !(setApart && reshaped && overValues) && readsAsData(row, filled, around))
    return setApart ? Heading::Possible : Heading::None;
  if (setApart && overValues)
    return underValues > 0 || reshaped || namesValues ? Heading::Other : Heading::Possible;
  if (setApart)
    return headingOfWords(row, filled, around, reshaped);
  if (!overValues || underValues == 0)
    return Heading::None;
  // Rows of data often leave their last cells empty, so to be narrower is not enough.
  if (reshaped && (wider || namesValues))
    return Heading::Other;
  return reshaped || underValues > 1 ? Heading::Doubtful : Heading::None;
}

} // namespace dbmcp::files
