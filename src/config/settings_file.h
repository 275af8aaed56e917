// `db-mcp.yaml`: settings by their keys, and sources with their permissions.
#pragma once

#include "config/accounts.h"
#include "config/roles.h"
#include "config/variables.h"

namespace dbmcp {

/// A setting's text, and where it came from.
struct Given {
  std::string text;
  std::string origin;  ///< For messages: "--port", "MCP_PORT in .env".
  fs::path folder;     ///< Where a relative path starts.
  bool trusted = true; ///< False if it comes from a file that was merely found in the working folder.
};

/// Throws unless it is trusted. `harm` follows "would".
void demandTrust(const Given& given, std::string_view harm);

struct SettingsFile {
  std::map<std::string, Given, std::less<>> values; ///< By key.
  std::vector<SourceSettings> sources;
  Roles roles;
  Accounts accounts;
};

SettingsFile readSettingsFile(const fs::path& path, bool trusted, const Variables& variables);

void requireDistinctNames(const std::vector<SourceSettings>& sources);

/// A URL as it is, or a path made absolute.
std::string resolveLocation(const std::string& written, const fs::path& folder);

/// Teaches `redact` the secrets in a source's address.
void noteSecrets(const Address& address, Redactor& redact);

} // namespace dbmcp
