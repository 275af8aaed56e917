// Tells the reader of a result something that does not make the answer suspect.
#pragma once

#include "drivers/row_sink.h"

namespace dbmcp {

/// As the code of RowSink::warn(), puts the message among the result's `notes`.
inline constexpr std::string_view asNote = "note";

} // namespace dbmcp
