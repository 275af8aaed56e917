// Makes tables of rows and cells, from a delimited file or a sheet. Every row that is left out, or filled
// in, is named in its table's notes.
#pragma once

#include "drivers/files/file_table.h"
#include "drivers/files/record.h"

namespace dbmcp::files {

struct SurveyedGrid {
  std::vector<FileTable> tables; ///< From the top down. None if every row is blank.
  bool clean = false;            ///< It is a header and even rows, with values that need no conversion.
};

/// Each table's `feed` keeps `records`.
SurveyedGrid surveyGrid(const Input& input, const Records& records, const std::stop_token& stop);

} // namespace dbmcp::files
