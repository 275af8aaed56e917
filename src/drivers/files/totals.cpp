#include "drivers/files/totals.h"

#include "base/text.h"
#include "sql/words.h"

#include <algorithm>
#include <ranges>

namespace dbmcp::files {
namespace {

constexpr std::size_t fewestTerms = 3;
constexpr sql::Words subtotals = "subtotal subtotals sub-total sous-total zwischensumme";
constexpr sql::Words totals = "total totals sum summe gesamt gesamtsumme gesamtergebnis totaal totale";
constexpr sql::Words means = "average avg mean durchschnitt mittelwert moyenne promedio gemiddelde";
constexpr sql::Words statistics = "median minimum maximum count";

/// Without a colon or a remark in brackets after it.
std::string_view bare(std::string_view label) {
  return trim({label.begin(), std::ranges::find_if(label, [](char c) { return c == ':' || c == '('; })});
}

bool namesTotal(std::string_view text) {
  text = bare(text);
  if (equalsIgnoringCase(text.substr(0, 6), "grand "))
    text.remove_prefix(6);
  return totals.contains(text) || subtotals.contains(text);
}

/// As in "North Total" and "Total sales", but also "Total Recall".
bool mentionsTotal(std::string_view text) {
  std::size_t space = text.find(' ');
  return namesTotal(text.substr(0, space)) ||
         (space != std::string_view::npos && namesTotal(text.substr(text.rfind(' ') + 1)));
}

/// As in `North, Total, 3`. Statistics have such rows on purpose.
bool hasInnerLabel(const Record& record) {
  auto isLabel = [](std::string_view text) { return !text.empty() && isLetter(text[0]) && namesTotal(text); };
  return isLabel(record[1].text) || isLabel(record[2].text);
}

/// Whether it has more than a label, and no other words.
bool isFigures(const Record& record) {
  std::vector<std::size_t> filled = filledCells(record);
  return filled.size() > 1 && std::ranges::all_of(filled | std::views::drop(1), [&](std::size_t i) {
           return record[i].kind == Cell::Kind::Missing || isTyped(record[i]);
         });
}

bool isZeros(const Record& record) {
  return std::ranges::all_of(filledCells(record) | std::views::drop(1), [&](std::size_t i) {
    return record[i].text.find_first_of("123456789") == std::string_view::npos;
  });
}

} // namespace

Totals::Match Totals::compare(const Record& record, std::size_t position, const Mark& from) const {
  if (position >= columns_.size())
    return Match::Differs;
  return columns_[position].compareToSum(
      record[position], position < from.tallies.size() ? from.tallies[position] : ColumnSurvey::Tally());
}

Totals::Match Totals::closest(const Record& record, const Mark& from) const {
  Match best = Match::Differs;
  for (std::size_t i = 0; i < record.size(); ++i)
    best = std::max(best, compare(record, i, from));
  return best;
}

/// Whether all of its cells but the labels are the sums of their columns.
bool Totals::addsUp(const Record& record, std::size_t labels, const Mark& from) const {
  std::vector<std::size_t> filled = filledCells(record);
  return filled.size() > labels && std::ranges::all_of(filled | std::views::drop(labels), [&](std::size_t i) {
           return compare(record, i, from) != Match::Differs;
         });
}

/// The clearer its label, the less its numbers have to show.
bool Totals::isTotal(const Record& record, const Mark& from, bool last) const {
  std::string_view label = labelOf(record);
  bool sums = addsUp(record, 1, from);
  bool telling = closest(record, from) == Match::Telling;
  if (namesTotal(label) ? last || subtotals.contains(bare(label)) : containsWord(label, group_))
    return sums || telling;
  return sums && (found_ || telling || rows_ - from.rows >= (namesTotal(label) ? 2 : fewestTerms));
}

bool Totals::closesGroup(const Record& record, bool last) {
  auto* level = std::ranges::find_if(
      marks_, [&](const Mark& from) { return rows_ > from.rows && isTotal(record, from, last); });
  if (level == marks_.end())
    return false;
  Mark here{rows_, columns_ | std::views::transform(&ColumnSurvey::tally) | std::ranges::to<std::vector>()};
  std::ranges::fill(marks_.begin(), level + 1, here);
  return true;
}

/// Its formulas have no saved result, or its label stands among numbers or dates.
bool Totals::cannotBeData(const Record& record) const {
  return namesTotal(labelOf(record)) && isFigures(record) &&
         std::ranges::any_of(filledCells(record), [&](std::size_t i) {
           return i < columns_.size() &&
                  (record[i].kind == Cell::Kind::Missing || (columns_[i].typed() && !isTyped(record[i])));
         });
}

/// "Average" is a grade too, so the row must stand aside, or the match be more than chance.
bool Totals::isMean(const Record& record) const {
  std::vector<std::size_t> filled = filledCells(record);
  Match least = record.line > endOfData_ ? Match::Equal : Match::Telling;
  return rows_ > 1 && filled.size() > 1 &&
         std::ranges::all_of(filled | std::views::drop(1), [&](std::size_t i) {
           return i < columns_.size() && columns_[i].compareToMean(record[i]) >= least;
         });
}

/// Of a row that adds up.
std::size_t Totals::evidenceOf(const Record& record, bool last) const {
  bool named = namesTotal(labelOf(record));
  if (isZeros(record))
    return (named && last) || cannotBeData(record) ? convincing : 0;
  bool striking = named || last || record.line > endOfData_ || closest(record, {}) == Match::Telling;
  return striking ? convincing : 1;
}

bool Totals::isDoubtful(const Record& record, bool last) const {
  std::string_view label = labelOf(record);
  if (mentionsTotal(label) || hasInnerLabel(record))
    return found_ || doubted_ || (namesTotal(label) && isFigures(record)) ||
           (rows_ > 1 && closest(record, {}) != Match::Differs);
  if (rows_ > 0 && record.line > endOfData_ &&
      (means.contains(bare(label)) || statistics.contains(bare(label))))
    return isFigures(record);
  // With no label, or one in words that are not known here.
  return last && rows_ >= fewestTerms &&
         ((record[0].text.empty() && addsUp(record, 0, {})) ||
          (!isTyped({label}) && addsUp(record, 1, {}) && closest(record, {}) == Match::Telling));
}

Totals::Verdict Totals::judge(const Record& record, bool last) {
  std::string_view label = labelOf(record);
  // This is asked of every row, and most begin with a number.
  bool inQuestion = last || !isDigit(label.front()) || !isDigit(label.back());
  bool labelled =
      last ? std::ranges::any_of(split(label, ' '), namesTotal) : inQuestion && mentionsTotal(label);
  bool total = labelled ? closesGroup(record, last) || cannotBeData(record)
                        : inQuestion && means.contains(bare(label)) && isMean(record);
  if (total && mood_ == Mood::Trusting) {
    found_ = true;
    evidence_ += evidenceOf(record, last);
    return Verdict::Total;
  }
  bool doubtful = total || ((inQuestion || hasInnerLabel(record)) && isDoubtful(record, last));
  doubted_ |= doubtful;
  if (rows_++ == marks_.front().rows)
    group_ = label;
  if (!doubtful)
    endOfData_ = record.nextLine();
  return doubtful ? Verdict::Doubtful : Verdict::Data;
}

} // namespace dbmcp::files
