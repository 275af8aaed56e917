#include "knowledge/memory/concealment.h"

#include "base/text.h"

#include <algorithm>

namespace dbmcp {

Concealment::Concealment(const Sources& sources, const Call& call) {
  std::vector<Source*> ruled = sources.all();
  std::erase_if(ruled, [](const Source* source) { return !hidesAnything(source->settings().permissions); });
  auto look = [&](std::span<Source* const> some, Clock::duration age, Views& views) {
    for (Sighting& sighting : survey(some, call, age))
      views.emplace_back(sighting.source, std::move(sighting.schema));
  };
  look(ruled, std::chrono::seconds(1), views_);
  if (sources.withheld().empty())
    return;
  look(sources.withheld(), std::chrono::seconds(10), withheld_);
  look(sources.all(), std::chrono::seconds(10), granted_);
}

bool Concealment::inDoubt() const {
  auto unseen = [](const auto& view) { return !view.second; };
  return std::ranges::any_of(views_, unseen) || std::ranges::any_of(withheld_, unseen);
}

bool Concealment::mentionsWithheld(std::string_view text) const {
  auto grantedNames = [&] {
    std::string names;
    for (const auto& [source, schema] : granted_) {
      names.append(source->name()) += ' ';
      for (const Table& table : schema ? schema->catalog().tables() : std::span<const Table>()) {
        names.append(table.name()) += ' ';
        for (const Column& column : table.columns)
          names.append(column.name) += ' ';
      }
    }
    return names;
  };
  return std::ranges::any_of(withheld_, [&](const auto& view) {
    const auto& [source, schema] = view;
    return (containsWord(text, source->name()) && !containsWord(grantedNames(), source->name())) ||
           (schema && schema->mentionsHidden(text) && schema->withoutHidden(text, grantedNames()) != text);
  });
}

bool Concealment::mentionsHidden(std::string_view text, std::string_view database) const {
  return mentionsWithheld(text) || std::ranges::any_of(views_, [&](const auto& view) {
           const auto& [source, schema] = view;
           return schema && (database.empty() || equalsIgnoringCase(database, source->name())) &&
                  schema->mentionsHidden(text);
         });
}

} // namespace dbmcp
