#include "config/source_secrets.h"

#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace dbmcp {

std::string variableFor(const SourceSettings& source, std::string_view secret) {
  std::string name = upper(fmt::format("db_mcp_{}_{}", source.name, secret));
  std::ranges::replace_if(name, std::not_fn(isWordCharacter), '_');
  return name;
}

void fillSecrets(SourceSettings& source, const Variables& variables) {
  Address& address = source.address;
  for (auto& [name, text] : address.options)
    if (const auto* value = variables.find(variableFor(source, name));
        value && text.empty() && isSecretOption(name))
      text = value->text;
  if (const auto* value = variables.find(variableFor(source, "password"));
      value && address.password.value_or("").empty() && !address.options.contains("password"))
    address.password = value->text;
}

} // namespace dbmcp
