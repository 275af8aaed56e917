// The `tokens` and `users` sections of `db-mcp.yaml`.
#pragma once

#include "config/accounts.h"
#include "config/settings_yaml.h"

namespace dbmcp {

/// Adds the accounts of `section`, which is one of the two.
void readAccounts(Accounts& accounts, const SettingsYaml& file, const YamlFile::Entry& section);

} // namespace dbmcp
