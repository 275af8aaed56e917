#include "tools/admission.h"

#include "base/text.h"

#include <algorithm>

namespace dbmcp {

bool isConfigured(std::string_view name, const Settings& settings) {
  return std::ranges::any_of(
      settings.sources, [&](const SourceSettings& source) { return equalsIgnoringCase(source.name, name); });
}

SourceSettings admitted(const AddedSource& added, const Settings& settings) {
  if (isConfigured(added.name, settings))
    throw Error(Failure::Refused, "Refused: the name '{}' is not free. Choose another.", added.name);
  return added.parsed();
}

} // namespace dbmcp
