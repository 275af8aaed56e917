// Makes a table of rows and cells, from a delimited file or a sheet. Every row that is left out, or filled
// in, is named in the table's notes.
#pragma once

#include "drivers/files/file_table.h"
#include "drivers/files/record.h"

namespace dbmcp::files {

struct SurveyedGrid {
  FileTable table;
  bool clean; ///< It is a header and even rows, with values that need no conversion.
};

/// The table's `feed` keeps `records`. A grid of blank rows gives a table that has only a `failure`.
SurveyedGrid surveyGrid(const Input& input, const Records& records, const std::stop_token& stop);

} // namespace dbmcp::files
