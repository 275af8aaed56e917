#include "knowledge/passages/examples.h"

#include "base/text.h"
#include "query/suggestions.h"

#include <algorithm>

namespace dbmcp {
namespace {

bool isFor(const SavedExample& example, const Source& source, const SchemaView& schema) {
  if (!example.database.empty() && !equalsIgnoringCase(example.database, source.name()))
    return false;
  if (source.dialect().language == sql::Language::MongoDB)
    return !example.database.empty();
  return std::ranges::none_of(tablesNamedIn(example.sql, source.dialect()),
                              [&](const NameParts& name) { return schema.catalog().matching(name).empty(); });
}

std::string ownerOf(const Source& source, const Sources& sources) {
  return sources.wasAdded(source) ? sources.role() : "";
}

} // namespace

std::vector<SavedExample> examplesFor(const Sources& sources, const Source& source, const SchemaView& schema,
                                      std::span<const SavedExample> saved, const Profile* profile) {
  std::vector<SavedExample> examples;
  auto add = [&](const std::string& id, std::string_view question, std::string_view sql) {
    if (!schema.mentionsHidden(question) && !schema.mentionsHidden(sql))
      examples.push_back({id, source.name(), std::string(trim(question)), std::string(trim(sql))});
  };
  for (const SavedExample& example : saved)
    if (example.role == ownerOf(source, sources) && isFor(example, source, schema))
      add(example.id, example.question, example.sql);
  if (profile)
    for (const Profile::Example& example : profile->examples)
      add("", example.question, example.sql);
  return examples;
}

SavedExample tryAndSave(SavedExample example, const Sources& sources, const Call& call) {
  auto tablesNamed = [&](const SchemaView& schema) { return tablesNamedIn(example.sql, schema.dialect()); };
  Source& source = example.database.empty() && !sources.all().empty()
                       ? *route(sources.all(), tablesNamed, call).source
                       : sources.named(example.database);
  source.read(example.sql, {.rows = 1}, {}, call);
  example.database = source.name();
  example.role = ownerOf(source, sources);
  example.id = ExamplesFile(sources.settings()).add(example);
  return example;
}

} // namespace dbmcp
