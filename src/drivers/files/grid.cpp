#include "drivers/files/grid.h"

#include "base/text.h"
#include "drivers/files/headings.h"
#include "drivers/files/totals.h"

#include <algorithm>

namespace dbmcp::files {
namespace {

constexpr std::size_t maxTables = 50;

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

/// The titles over the parts of a table that has its header several times, by the line where each starts.
using Sections = std::map<std::size_t, std::string>;

/// Reads a table's rows again.
struct Feed {
  Input input;
  Records records;
  std::size_t firstLine;
  std::size_t rows;
  std::vector<std::size_t> leftOut;                            ///< Lines that are not blank, in order.
  std::vector<std::pair<std::size_t, Conversion>> conversions; ///< Each with its position in a record.
  Sections sections;                                           ///< If there are any, the last column.

  void operator()(const PutValue& put, const std::stop_token& stop) const {
    std::string buffer;
    std::size_t fed = 0;
    records(
        [&](const Record& record) {
          if (fed == rows || record.line < firstLine || isBlank(record) ||
              std::ranges::binary_search(leftOut, record.line))
            return fed < rows;
          for (const auto& [position, convert] : conversions)
            put(convert(record[position], input, buffer));
          if (!sections.empty()) {
            std::string_view title = std::prev(sections.upper_bound(record.line))->second;
            put(title.empty() ? std::nullopt : std::optional(title));
          }
          return ++fed < rows;
        },
        stop);
  }
};

/// The table that stands below another.
struct Next {
  std::size_t firstLine; ///< Of its titles, if it has any.
  std::size_t headerLine;
  bool alike;
};

void reportHeader(const Header& header, const Input& input, std::vector<std::string>& notes) {
  std::string place = input.placeOf(header.line);
  if (header.titleRows > 0)
    notes.push_back(fmt::format("What is above {} was left out as a title (option: skip).", place));
  if (input.options.headerRows)
    return;
  if (header.rows == 0)
    notes.emplace_back("The first row is data, so the columns are numbered (option: header).");
  else if (header.rows > 1)
    notes.push_back(fmt::format("The header is the two rows from {} (option: header).", place));
  else if (std::ranges::any_of(filledCells(header.written),
                               [&](std::size_t i) { return isTyped(header.written[i]); }))
    notes.push_back(
        fmt::format("The header is {}, though it holds numbers or dates (option: header).", place));
  else if (header.presumed)
    notes.push_back(
        fmt::format("The header is taken to be {}. If that is data, set the option header=false.", place));
  Lines units;
  if (header.unitsLine != 0)
    units.add(header.unitsLine);
  units.report(notes, input, "units, and left out (option: header)");
}

/// Of one table.
class Survey {
public:
  Survey(const Input& input, Header header, Totals::Mood mood)
      : input_(input), header_(std::move(header)), columns_(header_.names.size()), totals_(columns_, mood),
        held_(input.options.footer.value_or(longestFooter) + 1), sections_{{0, header_.title}} {}

  void read(const Records& records, const std::stop_token& stop) {
    records([this](Record& record) { return take(record); }, stop);
    std::size_t end =
        input_.options.footer ? taken_ - std::min(*input_.options.footer, taken_) : startOfRemarks();
    while (released_ < end)
      release(released_ + 1 == end);
    for (std::size_t row = end; row < taken_; ++row)
      footer_.add(held(row).line);
  }

  FileTable finish(const Records& records) {
    FileTable table{.rows = static_cast<std::int64_t>(rows_)};
    std::ranges::sort(leftOut_);
    Feed feed{input_, records, header_.dataLine, rows_, std::move(leftOut_)};
    decideColumns(table, feed);
    table.feed = std::move(feed);
    reportHeader(header_, input_, table.notes);
    std::size_t onHeader = table.notes.size();
    reportRows(table);
    clean_ &= table.notes.size() == onHeader && header_.rows == 1 && header_.dataLine == 2 && !next_;
    return table;
  }

  const std::optional<Next>& next() const { return next_; }
  bool clean() const { return clean_; }
  bool mayHaveErred() const { return totals_.mayBeChance(); }

private:
  static constexpr std::size_t longestFooter = 8;

  Record& held(std::size_t row) { return held_[row % held_.size()]; }
  bool isSetApart(std::size_t row) { return held(row).line > held(row - 1).nextLine(); }

  /// The last few rows are held back, since they may turn out to be a footer or a title. False once another
  /// table has begun.
  bool take(Record& record) {
    clean_ &= record.standard;
    if (record.line < header_.dataLine)
      return true;
    if (isBlank(record)) {
      clean_ = false;
      if (input_.sheet.empty() && (record.size() > 1 || header_.names.size() == 1))
        blank_.add(record.line);
    } else if (repeats(record, header_)) {
      startSection(record.line);
    } else if (!endsAbove(record)) {
      if (taken_ - released_ == held_.size())
        release(false);
      std::swap(held(taken_++), record);
    }
    return !next_;
  }

  /// Where the titles over a header start, among the held rows before `row`. A row of data may have one cell
  /// too, so they must be set apart or short, unless the first header had as many.
  std::size_t firstTitleAbove(std::size_t row) {
    std::size_t first = row;
    for (std::size_t at = row; at > released_ + 1 && hasOneCell(held(at - 1)); --at)
      if (columns_.size() > 1 &&
          (isSetApart(at - 1) || held(at - 1).size() == 1 || row - at < header_.titleRows))
        first = at - 1;
    return first;
  }

  void leaveOut(Lines& kind, std::size_t line) {
    kind.add(line);
    leftOut_.push_back(line);
  }

  void startSection(std::size_t headerLine) {
    std::size_t first = input_.options.footer ? taken_ : firstTitleAbove(taken_);
    for (std::size_t row = first; row < taken_; ++row)
      leaveOut(titles_, held(row).line);
    if (first < taken_)
      sections_[headerLine] = labelOf(held(taken_ - 1));
    taken_ = first;
    leaveOut(repeated_, headerLine);
  }

  /// Whether a column has any in the rows before `end`.
  bool hasWords(std::size_t position, std::size_t end) {
    bool any = position < columns_.size() && !columns_[position].empty() && !columns_[position].typed();
    for (std::size_t row = released_; row < end && !any; ++row)
      any = isWord(held(row)[position]);
    return any;
  }

  /// Whether the last row that is held proves, by this one, to be the header of another table.
  bool endsAbove(const Record& record) {
    if (input_.options.footer || taken_ - released_ < 2)
      return false;
    const Record& row = held(taken_ - 1);
    std::size_t first = firstTitleAbove(taken_ - 1);
    Heading heading = headingOf(
        row, {header_, held(first - 1), record, [this, first](std::size_t i) { return hasWords(i, first); }});
    if (heading == Heading::Possible)
      setApart_.add(row.line);
    if (heading == Heading::Doubtful)
      headings_.add(row.line);
    if (heading <= Heading::Doubtful)
      return false;
    next_ = {held(first).line, row.line, heading == Heading::Alike};
    taken_ = first;
    return true;
  }

  void release(bool last) {
    const Record& record = held(released_++);
    Totals::Verdict verdict = input_.options.footer ? Totals::Verdict::Data : totals_.judge(record, last);
    if (verdict == Totals::Verdict::Total) {
      leaveOut(footer_, record.line);
      return;
    }
    ++rows_;
    if (verdict == Totals::Verdict::Doubtful)
      doubtful_.add(record.line);
    if (record.size() != columns_.size())
      fit(record);
    if (record.lineBreaks > 0 && swallowsRows(record))
      swallowing_.add(record.line);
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

  std::size_t startOfRemarks() {
    std::size_t start = taken_;
    bool setApart = false;
    // The first of the held rows is never one, so that there is a row to compare with.
    for (std::size_t row = released_ + 1; row < taken_; ++row) {
      setApart = (setApart && start < taken_) || isSetApart(row);
      start = isRemark(held(row), setApart) ? std::min(start, row) : taken_;
    }
    return start;
  }

  void decideColumns(FileTable& table, Feed& feed) {
    Habits habits{.padded = input_.sheet.empty() && header_.written[1].text.starts_with(' ')};
    header_.names.resize(columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].show(habits);
      if (!header_.names[i].empty() || !columns_[i].empty()) {
        feed.conversions.emplace_back(i, Conversion());
        table.columns.push_back({.name = header_.names[i]});
      }
    }
    clean_ &= table.columns.size() == columns_.size();
    // A row of data that was taken for a title would show a hidden column's value.
    auto differs = [&](const auto& section) { return section.second != header_.title; };
    if (!input_.discreet && std::ranges::any_of(sections_, differs)) {
      table.columns.push_back(
          {.name = "section", .type = "VARCHAR", .comment = "The title above the row's header."});
      feed.sections = sections_;
    }
    makeNamesUnique(table.columns);
    for (std::size_t i = 0; auto& [position, conversion] : feed.conversions) {
      conversion = columns_[position].decide(table.columns[i++], input_, habits);
      clean_ &= conversion.plain;
    }
  }

  void reportRows(FileTable& table) const {
    blank_.report(table.notes, input_, "blank, and left out");
    titles_.report(table.notes, input_, "a title, and no row (option: footer)");
    repeated_.report(table.notes, input_, "the header again, and left out");
    footer_.report(table.notes, input_, "left out as a total or footer (option: footer)");
    setApart_.report(table.notes, input_, "set apart, but read as data and not as another table's header");
    short_.report(table.notes, input_, "too few fields; the rest are NULL");
    doubtful_.report(table.warnings, input_,
                     "it looks like a total but was kept, so sums may count values twice (option: footer)");
    headings_.report(
        table.warnings, input_,
        "it looks like the header of another table but was kept. If it is, put an empty line above it");
    swallowing_.report(table.warnings, input_, "a quoted field seems to hold whole rows (option: quote)");
    missing_.report(table.warnings, input_, "an error, or a formula with no saved result, was read as NULL");
    if (next_)
      (next_->alike ? table.warnings : table.notes)
          .push_back(fmt::format("It ends above {}, where another table starts{} (option: footer).",
                                 input_.placeOf(next_->firstLine),
                                 next_->alike ? " with some of the same columns" : ""));
  }

  const Input& input_;
  Header header_;
  std::vector<ColumnSurvey> columns_;
  Totals totals_;
  std::vector<Record> held_;
  std::size_t taken_ = 0;
  std::size_t released_ = 0;
  std::size_t rows_ = 0;
  std::vector<std::size_t> leftOut_;
  Sections sections_;
  std::optional<Next> next_;
  bool clean_ = true;
  Lines blank_, titles_, repeated_, footer_, short_, doubtful_, setApart_, headings_, swallowing_, missing_;
};

Records from(std::size_t line, Records records) {
  return [line, records = std::move(records)](const auto& take, const std::stop_token& stop) {
    records([&](Record& record) { return record.line < line || take(record); }, stop);
  };
}

} // namespace

SurveyedGrid surveyGrid(const Input& input, const Records& records, const std::stop_token& stop) {
  SurveyedGrid grid;
  Input part = input;
  for (Records rest = records; std::optional<Header> header = findHeader(part, rest, stop);) {
    std::optional<Survey> survey;
    survey.emplace(part, *header, Totals::Mood::Trusting).read(rest, stop);
    if (survey->mayHaveErred())
      survey.emplace(part, *header, Totals::Mood::Wary).read(rest, stop);
    grid.tables.push_back(survey->finish(rest));
    grid.tables.back().stacked = grid.tables.size() > 1;
    grid.clean = survey->clean();
    const std::optional<Next>& next = survey->next();
    if (!next)
      break;
    if (grid.tables.size() == maxTables)
      throw input.fault(next->headerLine,
                        fmt::format("more than {} tables stand one below another", maxTables),
                        "footer=0 (which reads them as one)");
    rest = from(next->firstLine, records);
    part.options.skip = next->headerLine - 1;
    part.options.headerRows.reset();
  }
  return grid;
}

} // namespace dbmcp::files
