#include "federation/resolution.h"

#include "federation/listings.h"
#include "federation/sampling.h"
#include "query/suggestions.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace dbmcp::federation {
namespace {

constexpr std::size_t mostTables = 100;
/// DuckDB has an information_schema of its own, which would be found first.
constexpr std::string_view listingSchema = "sources_schema";

std::string withPrefix(const Source& source, const NameParts& name) {
  const sql::Dialect& dialect = sql::dialectOf(sql::Language::DuckDB);
  return sql::spell(source.name(), dialect) + '.' + sql::spell(name, dialect);
}

Source& sourceOf(const Mention& mention, const Scope& scope) {
  if (Source* source = mention.source ? mention.source : scope.implied())
    return *source;
  std::vector<Source*> holders = holdersOf(mention.name(), scope);
  if (holders.size() == 1)
    return *holders.front();
  std::vector<std::string> names;
  for (const Source* source : holders.empty() ? scope.sources.all() : holders)
    names.push_back(holders.empty() ? source->name() : withPrefix(*source, mention.name()));
  if (holders.empty())
    throw Error(Failure::UnknownTable, "Unknown table: '{}'. Write it as source.table. The sources are {}.",
                abbreviate(join(mention.name(), "."), 200), abbreviate(join(names, ", "), 1000));
  throw Error(Failure::Invalid, "Several sources have '{}'. Write {}.", join(mention.name(), "."),
              join(names, " or "));
}

RemoteTable find(const Mention& mention, Source& source, const SchemaView& schema, const Call& call) {
  std::vector<const Table*> found = schema.catalog().matching(mention.nameInSource());
  if (found.empty())
    throw Error(Failure::UnknownTable, "Unknown table: '{}'.{}", abbreviate(join(mention.name(), "."), 200),
                suggestTables(mention.name().back(), schema));
  if (found.size() > 1 && !schema.catalog().onSearchPath(found[0]->path) &&
      !std::ranges::equal(found[0]->path, mention.nameInSource()))
    throw Error(Failure::Invalid, "Several tables are named '{}'. Write {} or {}.", join(mention.name(), "."),
                withPrefix(source, found[0]->path), withPrefix(source, found[1]->path));
  return remoteTable(source, schema, found[0]->outlined ? source.completed(*found[0], call) : *found[0]);
}

/// The paths, such as `` and `.geo`, of the objects in a value.
void addObjects(const ColumnType& type, const std::string& path, std::vector<std::string>& paths) {
  if (type.kind == ColumnType::Kind::Struct)
    paths.push_back(path);
  for (const ColumnType& part : type.parts)
    addObjects(part, part.name.empty() ? path : path + '.' + part.name, paths);
}

bool mayLookFor(std::string_view field, const RemoteTable& table) {
  return table.holdsDocuments() && !field.contains('.') && !field.starts_with('$') &&
         !hidesAnything(table.source->settings().permissions);
}

} // namespace

Resolution::Resolution(const sql::Statement& statement, const Scope& scope) {
  if (statement.outline.tables.size() > mostTables)
    throw Error(Failure::Refused, "Refused: a query across sources may name at most {} tables.", mostTables);
  std::vector<Mention> mentions = mentionsIn(statement, scope);
  std::map<const Source*, std::shared_ptr<const SchemaView>> schemas;
  Rewriting rewriting(statement);
  for (const Mention& mention : mentions) {
    NameParts name = mention.name();
    if (mention.listing) {
      name.front() = listingSchema;
      rewriting.replace(rewriting.startOf(mention), rewriting.startOf(mention) + 1, name.front());
    }
    auto [entry, isNew] = tables.try_emplace(name);
    if (!isNew)
      continue;
    RemoteTable& table = entry->second;
    if (mention.listing) {
      table = informationSchema(name.back(), scope, notes);
    } else {
      Source& source = sourceOf(mention, scope);
      std::shared_ptr<const SchemaView>& schema = schemas[&source];
      schema = schema ? schema : source.schema(scope.call);
      table = find(mention, source, *schema, scope.call);
    }
    // DuckDB knows the table only by an alias, so `shop.orders.id` has to become `orders.id`.
    bool shared = std::ranges::any_of(mentions, [&](const Mention& other) {
      return other.name() != mention.name() && equalsIgnoringCase(other.name().back(), name.back());
    });
    for (std::size_t start : name.size() > 1 ? rewriting.qualifiersOf(mention) : std::vector<std::size_t>()) {
      table.alias = shared ? join(name, ".") : name.back();
      rewriting.replace(start, start + 2 * name.size() - 1, sql::quoteName(table.alias, *statement.dialect));
    }
  }
  text = rewriting.text();
  sampleNamed(tables, statement, scope);
  for (const sql::Token& token : statement.tokens)
    if (token.isName() || token.kind == sql::Token::Kind::String)
      words_.insert(token.value());
}

bool Resolution::findField(const std::string& name, const Scope& scope) {
  bool found = false;
  for (RemoteTable& table : std::views::values(tables)) {
    if (!mayLookFor(name, table) || std::ranges::contains(table.columns, name, &RemoteColumn::name))
      continue;
    table.columns.push_back({.name = name});
    if (sample(table, table.columns.size() - 1, scope))
      found = true;
    else
      table.columns.pop_back();
  }
  return found;
}

bool Resolution::findNestedField(std::string_view name, const Scope& scope) {
  // DuckDB has put it in lower case.
  auto written =
      std::ranges::find_if(words_, [&](const std::string& word) { return equalsIgnoringCase(word, name); });
  bool found = false;
  for (RemoteTable& table : std::views::values(tables))
    for (std::size_t i = 0; written != words_.end() && mayLookFor(name, table) && i < table.columns.size();
         ++i) {
      RemoteColumn& column = table.columns[i];
      std::vector<std::string> paths;
      if (containsWord(text, column.name))
        addObjects(column.type, "", paths);
      std::string before = column.type.text();
      for (const std::string& path : paths)
        sample(table, i, scope, path + '.' + *written);
      found |= column.type.text() != before;
    }
  return found;
}

} // namespace dbmcp::federation
