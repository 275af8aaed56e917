#include "knowledge/memory/concealment.h"

#include "base/text.h"

#include <algorithm>

namespace dbmcp {

Concealment::Concealment(const Sources& sources, const Call& call) : withheld_(sources.withheld(call)) {
  std::vector<Source*> ruled = sources.all();
  std::erase_if(ruled, [](const Source* source) { return !hidesAnything(source->settings().permissions); });
  for (Sighting& sighting : survey(ruled, call, std::chrono::seconds(1)))
    views_.emplace_back(sighting.source, std::move(sighting.schema));
}

bool Concealment::inDoubt() const {
  return (withheld_ && !withheld_->complete) ||
         std::ranges::any_of(views_, [](const auto& view) { return !view.second; });
}

bool Concealment::mentionsHidden(std::string_view text, std::string_view database) const {
  if (withheld_ && !(withheld_->names.in(text).empty() && withheld_->words.in(text).empty()))
    return true;
  return std::ranges::any_of(views_, [&](const auto& view) {
    const auto& [source, schema] = view;
    return schema && (database.empty() || equalsIgnoringCase(database, source->name())) &&
           schema->mentionsHidden(text);
  });
}

} // namespace dbmcp
