// The tools that tell of whole sources.
#include "knowledge/briefing.h"
#include "tools/tool.h"

namespace dbmcp {
namespace {

json::object briefingOf(const Invocation& invocation, const Source& source, const SchemaView& schema,
                        std::size_t shares) {
  Meanings meanings = invocation.meanings(source, schema);
  // A briefing says everything twice, and what people wrote deserves the full cap in each form.
  std::size_t budget = invocation.settings().maxBytes * (meanings.curated() ? 2 : 1);
  return briefing(source.settings(), meanings, budget / shares);
}

std::string describeDataset(const Invocation& invocation) {
  constexpr std::size_t mostDatasets = 8;
  std::vector<Source*> sources = invocation.chosenSources();
  if (sources.size() == 1)
    return toJson(briefingOf(invocation, *sources[0], *sources[0]->schema(invocation.call), 1));
  if (sources.size() > mostDatasets)
    throw Error(Failure::Invalid, "There are {} databases. Give `database`; list_databases names them.",
                sources.size());

  json::array datasets;
  for (const auto& [source, schema, trouble] : survey(sources, invocation.call)) {
    json::object dataset{{"database", source->name()}};
    for (auto& [key, value] : trouble ? json::object{{"error", *trouble}}
                                      : briefingOf(invocation, *source, *schema, sources.size()))
      dataset[key] = std::move(value);
    datasets.push_back(std::move(dataset));
  }
  return toJson(json::object{{"datasets", std::move(datasets)}});
}

json::array keywordsWithin(Source& source, std::size_t room, const Call& call) {
  json::array keywords;
  for (std::size_t bytes = 0; const std::string& keyword : source.settings().keywords)
    if (bytes += keyword.size() + 3; bytes <= room && withoutHidden(keyword, source, call) == keyword)
      keywords.emplace_back(keyword);
  return keywords;
}

std::string listDatabases(const Invocation& invocation) {
  const std::vector<Source*>& sources = invocation.sources.all();
  std::vector<std::optional<std::string>> troubles(sources.size());
  sideBySide(sources.size(), [&](std::size_t i) { troubles[i] = sources[i]->trouble(invocation.call); });

  // Every source is named, however many there are; it is their descriptions that give way.
  constexpr std::size_t bareEntry = 90;
  std::size_t room =
      std::clamp(invocation.budget() / sources.size(), bareEntry, std::size_t{600}) - bareEntry;
  json::array databases;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const SourceSettings& settings = sources[i]->settings();
    std::string description = settings.description;
    if (auto profile = invocation.profiles.at(sources[i]).current().profile; description.empty() && profile)
      description = profile->description;
    description = withoutHidden(description, *sources[i], invocation.call);
    json::object entry{{"name", settings.name},
                       {"engine", settings.engine},
                       {"description", abbreviate(description, room)},
                       {"health", troubles[i] ? "unavailable" : "ok"}};
    if (!settings.keywords.empty())
      entry["keywords"] = keywordsWithin(*sources[i], room, invocation.call);
    if (const std::optional<std::string>& trouble = troubles[i])
      entry["error"] = abbreviate(*trouble, room);
    if (settings.permissions.write)
      entry["writable"] = true;
    databases.push_back(std::move(entry));
  }
  return toJson(json::object{{"databases", std::move(databases)}});
}

constexpr auto datasetParameters =
    std::to_array<Parameter>({{"database", Parameter::Type::Text, "Only this source"}});

} // namespace

const Tool describeDatasetTool{
    "describe_dataset",
    "A whole source: the tables and what they mean, the dialect, the codes that values "
    "are stored as, conventions and example queries.",
    datasetParameters, describeDataset};

const Tool listDatabasesTool{
    "list_databases", "The sources, each with its engine, description and health.", {}, listDatabases};

} // namespace dbmcp
