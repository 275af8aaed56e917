// The `tokens` and `users` sections of `db-mcp.yaml`.
#pragma once

#include "config/accounts.h"
#include "config/variables.h"
#include "config/yaml_file.h"

namespace dbmcp {

/// Adds the accounts of `section`, which is one of the two.
void readAccounts(Accounts& accounts, const YamlFile& file, const YamlFile::Entry& section, bool trusted,
                  const Variables& variables);

} // namespace dbmcp
