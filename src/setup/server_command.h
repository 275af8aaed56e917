// The arguments that start the server on the same sources from any folder, with no secret among them.
#pragma once

#include "config/settings.h"

#include <functional>
#include <set>

namespace dbmcp {

struct ServerCommand {
  std::vector<std::string> arguments; ///< After the program.
  /// What `${VAR}` refers to in the arguments and in the settings file. Each password has become one.
  std::set<std::string> variables;
};

/// Gives what is to stand for a secret. It gets a name for a variable, and the secret as a URL spells it.
using Refer = std::function<std::string(const std::string& variable, std::string_view secret)>;

/// A source's path or URL, without its name.
std::string locationOf(const SourceSettings& source, const Refer& refer);

ServerCommand portableServerCommand(const Arguments& arguments, const Settings& settings);

} // namespace dbmcp
