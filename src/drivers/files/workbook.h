// Excel's .xlsx: a zip archive of XML parts.
//
// FreeXL, the library for this, reads inline strings as empty, drops the time from some dates, and gives 0
// for a formula with no saved result. So minizip and Expat read the file, and the cells' meaning is here.
#pragma once

#include "drivers/files/bytes.h"
#include "drivers/files/file_table.h"

namespace dbmcp::files {

/// As openMember().
using Archive =
    std::function<Bytes(const std::string& member, std::size_t mostBytes, const std::stop_token&)>;

/// A table for each sheet that is not empty.
std::vector<FileTable> surveyWorkbook(const Input& input, const Archive& archive,
                                      const std::stop_token& stop);

} // namespace dbmcp::files
