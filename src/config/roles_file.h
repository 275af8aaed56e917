// The `roles` section of `db-mcp.yaml`.
#pragma once

#include "config/roles.h"
#include "config/settings_yaml.h"

namespace dbmcp {

Roles readRoles(const SettingsYaml& file, const YamlFile::Entry& section);

} // namespace dbmcp
