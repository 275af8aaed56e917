#include "drivers/files/grid.h"

#include "base/text.h"
#include "drivers/files/column_survey.h"
#include "drivers/files/header.h"
#include "sql/words.h"

#include <algorithm>
#include <ranges>

namespace dbmcp::files {
namespace {

/// Lines with something in common.
class Lines {
public:
  void add(std::size_t line) {
    constexpr std::size_t named = 3;
    if (count_++ < named)
      first_.push_back(std::to_string(line));
  }

  bool empty() const { return count_ == 0; }

  void report(std::vector<std::string>& reports, const Input& input, std::string_view what) const {
    if (!empty())
      reports.push_back(fmt::format(
          "{}{} {}{}: {}.", input.sheet.empty() ? "Line" : "Row", count_ > 1 ? "s" : "", join(first_, ", "),
          count_ > first_.size() ? fmt::format(" and {} more", count_ - first_.size()) : "", what));
  }

private:
  std::vector<std::string> first_;
  std::size_t count_ = 0;
};

bool namesTotal(std::string_view text) {
  constexpr sql::Words totals =
      "total totals subtotal sum summe gesamt gesamtsumme gesamtergebnis totaal totale";
  if (text.empty() || !std::string_view("tsg ").contains(lower(text[0])))
    return false;
  text = trim(text.substr(0, text.find_first_of(":(")));
  return totals.contains(equalsIgnoringCase(text.substr(0, 6), "grand ") ? text.substr(6) : text);
}

/// As in "North Total" and "Total sales", but also "Total Recall".
bool mentionsTotal(std::string_view text) {
  return namesTotal(text.substr(0, text.find(' '))) || namesTotal(text.substr(text.rfind(' ') + 1));
}

std::string_view labelOf(const Record& record) {
  std::size_t first = 0;
  while (record[first].text.empty())
    ++first;
  return record[first].text;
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

class Survey {
public:
  Survey(const Input& input, Header header)
      : input_(input), header_(std::move(header)), columns_(header_.names.size()),
        held_(input.options.footer.value_or(longestFooter) + 1) {}

  /// The last few rows are held back, since they may turn out to be a footer.
  void take(Record& record) {
    clean_ &= record.standard;
    if (record.line < header_.dataLine)
      return;
    if (isBlank(record)) {
      clean_ = false;
      if (input_.sheet.empty() && (record.size() > 1 || header_.names.size() == 1))
        blank_.add(record.line);
    } else if (repeats(record, header_)) {
      repeated_.add(record.line);
    } else {
      if (taken_ - released_ == held_.size())
        release();
      std::swap(held(taken_++), record);
    }
  }

  SurveyedGrid finish(const Records& records) {
    dropFooter();
    FileTable table{.rows = static_cast<std::int64_t>(released_)};
    std::vector<std::size_t> positions;
    Habits habits{.padded = input_.sheet.empty() && header_.written[1].text.starts_with(' ')};
    header_.names.resize(columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].show(habits);
      if (!header_.names[i].empty() || !columns_[i].empty()) {
        positions.push_back(i);
        table.columns.push_back({.name = header_.names[i]});
      }
    }
    makeNamesUnique(table.columns);
    std::vector<std::pair<std::size_t, Conversion>> conversions;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      conversions.emplace_back(positions[i], columns_[positions[i]].decide(table.columns[i], input_, habits));
      clean_ &= conversions.back().second.plain;
    }
    report(table);
    table.feed = [=, input = input_, header = header_, rows = released_](const PutValue& put,
                                                                         const std::stop_token& stop) {
      std::string buffer;
      std::size_t fed = 0;
      records(
          [&](const Record& record) {
            if (fed < rows && record.line >= header.dataLine && !isBlank(record) &&
                !repeats(record, header)) {
              ++fed;
              for (const auto& [position, convert] : conversions)
                put(convert(record[position], input, buffer));
            }
            return fed < rows;
          },
          stop);
    };
    bool clean = clean_ && table.notes.empty() && header_.rows == 1 && header_.dataLine == 2 &&
                 positions.size() == columns_.size();
    return {std::move(table), clean};
  }

private:
  using Sum = ColumnSurvey::Sum;

  static constexpr std::size_t longestFooter = 8;
  static constexpr std::size_t fewestTerms = 3;

  Record& held(std::size_t row) { return held_[row % held_.size()]; }

  void release() {
    const Record& record = held(released_++);
    if (record.size() != columns_.size())
      fit(record);
    if (record.lineBreaks > 0 && swallowsRows(record))
      swallowing_.add(record.line);
    if (isLabelledTotal(record) || isSubtotal(record))
      totals_.add(record.line);
    bool missing = false;
    for (std::size_t i = 0; i < std::min(record.size(), columns_.size()); ++i) {
      columns_[i].add(record[i], record.line, input_.options);
      missing |= record[i].kind == Cell::Kind::Missing;
    }
    if (missing)
      missing_.add(record.line);
  }

  void fit(const Record& record) {
    clean_ = false;
    bool inSheet = !input_.sheet.empty();
    if (record.size() < columns_.size()) {
      if (!inSheet && record.size() < header_.names.size() && !header_.names[record.size()].empty())
        short_.add(record.line);
    } else if (std::size_t extent = filledCells(record).back() + 1; extent > columns_.size()) {
      if (!inSheet && !input_.options.keepsExtraFields)
        throw input_.fault(record.line,
                           fmt::format("the row has {} fields, and the table {} columns; {} is the first too "
                                       "many. A value that holds the delimiter needs quotes",
                                       extent, columns_.size(), input_.shown(record[columns_.size()].text)),
                           "extra_fields=keep");
      columns_.resize(extent);
    }
  }

  /// Two stray quotes make one field of what lies between them, which then holds whole rows' delimiters.
  bool swallowsRows(const Record& record) const {
    std::size_t delimiters = 0;
    for (std::size_t i = 0; i < record.size(); ++i)
      if (std::string_view text = record[i].text; text.contains('\n'))
        delimiters += static_cast<std::size_t>(std::ranges::count(text, input_.options.delimiter));
    return columns_.size() > 1 &&
           delimiters + record.size() - 1 == (record.lineBreaks + 1) * (columns_.size() - 1);
  }

  /// Whether its first cell says "Total", and it has no other words.
  static bool isLabelledTotal(const Record& record) {
    if (!namesTotal(labelOf(record)))
      return false;
    std::vector<std::size_t> filled = filledCells(record);
    return filled.size() > 1 && std::ranges::all_of(filled | std::views::drop(1), [&](std::size_t i) {
             return record[i].kind == Cell::Kind::Missing || isTyped(record[i]);
           });
  }

  /// The best match between one of its cells and the sum of that cell's column.
  Sum closestSum(const Record& record) const {
    Sum best = Sum::Differs;
    for (std::size_t i = 0; i < columns_.size(); ++i)
      best = std::max(best, columns_[i].compareToSum(record[i]));
    return best;
  }

  /// Only the first of several subtotals is the sum of all that is above it.
  bool isSubtotal(const Record& record) const {
    return mentionsTotal(labelOf(record)) &&
           (!totals_.empty() || (released_ > 2 && closestSum(record) != Sum::Differs));
  }

  /// A company may be called Total, so the label is not enough.
  bool isTotal(const Record& record) const {
    std::vector<std::string_view> label = split(record[filledCells(record).front()].text, ' ');
    if (std::ranges::any_of(label, namesTotal) && released_ >= fewestTerms && addsUp(record, 1))
      return true;
    if (namesTotal(labelOf(record)) && (addsUp(record, 1) || closestSum(record) == Sum::Telling))
      return true;
    return isLabelledTotal(record) && std::ranges::any_of(filledCells(record), [&](std::size_t i) {
             return i < columns_.size() &&
                    (record[i].kind == Cell::Kind::Missing || (columns_[i].typed() && !isTyped(record[i])));
           });
  }

  /// Whether all of its numbers are the sums of their columns, and it has no other cell but a label.
  bool addsUp(const Record& record, std::size_t labels) const {
    std::vector<std::size_t> filled = filledCells(record);
    return filled.size() > labels &&
           std::ranges::all_of(filled | std::views::drop(labels), [&](std::size_t i) {
             return i < columns_.size() && columns_[i].compareToSum(record[i]) != Sum::Differs;
           });
  }

  /// With no label, or one in words that are not known here.
  bool mayBeTotal(const Record& record) const {
    if (released_ < fewestTerms)
      return false;
    if (record[0].text.empty() && addsUp(record, 0))
      return true;
    return !isTyped({labelOf(record)}) && addsUp(record, 1) && closestSum(record) == Sum::Telling;
  }

  /// Words alone, in the first column, where no row of data could have just those.
  bool isRemark(const Record& record, bool setApart) {
    std::vector<std::size_t> filled = filledCells(record);
    std::size_t first = filled.front();
    std::string_view text = trim(record[first].text);
    if (filled.size() > 1 || filledCells(header_.written).size() < 2 || isTyped(record[first]) ||
        first != filledCells(header_.written).front())
      return false;
    bool sentence = text.contains(' ') && (setApart || isTyped(held(released_)[first]));
    return sentence ||
           (record.size() == 1 && (text.starts_with('#') || text.starts_with('(') ||
                                   text.starts_with("---") || text == "```" || text.contains(": ")));
  }

  void dropFooter() {
    std::size_t end = taken_ - std::min(input_.options.footer.value_or(0), taken_);
    if (!input_.options.footer) {
      // The first of the held rows is never a remark, so that there is a row to compare with.
      bool setApart = false;
      for (std::size_t row = released_ + 1; row < taken_; ++row) {
        setApart =
            (setApart && end < taken_) || held(row).line > held(row - 1).line + held(row - 1).lineBreaks + 1;
        end = isRemark(held(row), setApart) ? std::min(end, row) : taken_;
      }
      while (released_ + 1 < end)
        release();
      if (const Record& last = held(released_); released_ < end && isTotal(last))
        --end;
      else if (released_ < end && !mentionsTotal(labelOf(last)) && mayBeTotal(last))
        totals_.add(last.line);
    }
    while (released_ < end)
      release();
    for (std::size_t row = end; row < taken_; ++row)
      footer_.add(held(row).line);
  }

  void report(FileTable& table) const {
    if (header_.titleRows > 0)
      table.notes.push_back(fmt::format("What is above {} was left out as a title (option: skip).",
                                        input_.placeOf(header_.line)));
    if (header_.written.size() == 0 && !input_.options.headerRows)
      table.notes.emplace_back("The first row is data, so the columns are numbered (option: header).");
    if (!input_.options.headerRows && header_.rows > 1)
      table.notes.push_back(
          fmt::format("The header is the two rows from {} (option: header).", input_.placeOf(header_.line)));
    else if (!input_.options.headerRows &&
             std::ranges::any_of(filledCells(header_.written),
                                 [&](std::size_t i) { return isTyped(header_.written[i]); }))
      table.notes.push_back(
          fmt::format("The header is {}, though it holds numbers or dates (option: header).",
                      input_.placeOf(header_.line)));
    Lines units;
    if (header_.unitsLine != 0)
      units.add(header_.unitsLine);
    units.report(table.notes, input_, "units, and left out (option: header)");
    blank_.report(table.notes, input_, "blank, and left out");
    repeated_.report(table.notes, input_, "the header again, and left out");
    footer_.report(table.notes, input_, "left out as a total or footer (option: footer)");
    short_.report(table.notes, input_, "too few fields; the rest are NULL");
    if (!input_.options.footer)
      totals_.report(table.warnings, input_,
                     "it looks like a total but was kept, so sums may count values twice (option: footer)");
    swallowing_.report(table.warnings, input_, "a quoted field seems to hold whole rows (option: quote)");
    missing_.report(table.warnings, input_, "an error, or a formula with no saved result, was read as NULL");
  }

  const Input& input_;
  Header header_;
  std::vector<ColumnSurvey> columns_;
  std::vector<Record> held_;
  std::size_t taken_ = 0;
  std::size_t released_ = 0;
  bool clean_ = true;
  Lines blank_, repeated_, footer_, short_, totals_, swallowing_, missing_;
};

} // namespace

SurveyedGrid surveyGrid(const Input& input, const Records& records, const std::stop_token& stop) {
  std::optional<Header> header = findHeader(input, records, stop);
  if (!header)
    return {{.failure = input.fault(0, "it is empty").what()}, false};
  Survey survey(input, std::move(*header));
  records(
      [&](Record& record) {
        survey.take(record);
        return true;
      },
      stop);
  return survey.finish(records);
}

} // namespace dbmcp::files
