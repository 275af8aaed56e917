// What a file that was merely found in the working folder may not set. Anyone who can leave a file in a
// folder, as the author of a cloned repository can, must gain nothing by it.
#pragma once

#include "config/settings_file.h"

namespace dbmcp {

/// By key, each setting that does not have its default.
using GivenSettings = std::map<std::string_view, Given>;

/// Throws Invalid, naming the setting. `named` is whether the user named `file`.
void checkTrust(const Settings& settings, const GivenSettings& given, const SettingsFile& file, bool named,
                const fs::path& folder);

} // namespace dbmcp
