// Adding and dropping sources while the server runs. Each attempt is audited, without its parameters.
#pragma once

#include "tools/workspaces.h"

namespace dbmcp {

/// Runs a CREATE DATABASE or a DROP DATABASE, and returns write_sql's result.
std::string changeSources(std::string_view statement, Workspaces& workspaces, const Call& call);

// See Toolbox::addSource and Toolbox::dropSource.
std::string addUpload(const fs::path& file, Workspaces& workspaces, const Call& call);
void dropAdded(std::string_view name, Workspaces& workspaces, const Call& call);

} // namespace dbmcp
