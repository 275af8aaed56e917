// Tells the totals of a grid from its data. A company may be called Total, so a label is never enough: the
// row must add up as well.
#pragma once

#include "drivers/files/column_survey.h"

namespace dbmcp::files {

class Totals {
public:
  enum class Verdict { Data, Doubtful, Total };
  enum class Mood {
    Trusting,
    Wary, ///< What would be a Total is Doubtful.
  };

  /// `columns` must outlive it, and be given each row that is not a Total once that has been judged.
  Totals(const std::vector<ColumnSurvey>& columns, Mood mood) : columns_(columns), mood_(mood) {}

  /// Takes each row that is not blank, in order.
  Verdict judge(const Record& record, bool last);

  /// Whether it took rows for totals that nothing bears out, as when `Total Recall,6` follows 1, 2 and 3.
  bool mayBeChance() const { return found_ && evidence_ < convincing; }

private:
  using Match = ColumnSurvey::Match;

  static constexpr std::size_t convincing = 2;

  /// The start of the rows that a total may be of.
  struct Mark {
    std::size_t rows = 0;
    std::vector<ColumnSurvey::Tally> tallies;
  };

  Match compare(const Record& record, std::size_t position, const Mark& from) const;
  Match closest(const Record& record, const Mark& from) const;
  bool addsUp(const Record& record, std::size_t labels, const Mark& from) const;
  bool isTotal(const Record& record, const Mark& from, bool last) const;
  bool closesGroup(const Record& record, bool last);
  bool cannotBeData(const Record& record) const;
  bool isMean(const Record& record) const;
  std::size_t evidenceOf(const Record& record, bool last) const;
  bool isDoubtful(const Record& record, bool last) const;

  const std::vector<ColumnSurvey>& columns_;
  Mood mood_;
  std::array<Mark, 4> marks_; ///< For a subtotal, for a total of subtotals, and so on.
  std::string group_;         ///< The label of the first row since any total.
  std::size_t rows_ = 0;
  std::size_t endOfData_ = 0; ///< The line after the last row that was no total.
  std::size_t evidence_ = 0;
  bool found_ = false;
  bool doubted_ = false;
};

} // namespace dbmcp::files
