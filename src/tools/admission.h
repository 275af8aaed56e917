// What a caller may add as a source: nothing that would show them what the settings hide.
#pragma once

#include "tools/added_sources.h"

namespace dbmcp {

bool isConfigured(std::string_view name, const Settings& settings);

/// `settings` are narrowed by no role. Throws Failure::Refused or Failure::Invalid. Opens no connection.
SourceSettings admitted(const AddedSource& added, const Settings& settings);

} // namespace dbmcp
