#include "federation/listings.h"

#include <algorithm>

namespace dbmcp::federation {
namespace {

using sql::Language;

/// Whether SHOW is left to the one engine that it can be meant for.
bool showsItself(const Scope& scope) {
  const Source* source = scope.implied();
  if (!source || scope.sources.settings().tools == "mindsdb") // Whose databases are always the sources.
    return false;
  Language language = source->dialect().language;
  return language == Language::MySQL || language == Language::ClickHouse || language == Language::Trino ||
         (language == Language::DuckDB && scope.chosen);
}

bool meansSources(const sql::Token& subject, const Scope& scope) {
  return subject.is("schemas") ? !scope.implied() : subject.is("databases") && !showsItself(scope);
}

/// Of `TABLES FROM source.schema` at `i`, the source, if it has no SHOW TABLES of its own.
Source* ownerOfSchema(const sql::Tokens& t, std::size_t i, const Scope& scope) {
  if (!t[i].is("tables") || !t[i + 1].isAny("from in") || !t[i + 2].isName() || !t[i + 4].isName())
    return nullptr;
  Source* source = scope.sourceNamed(t[i + 2].value());
  return source && source->dialect().language == Language::PostgreSQL ? source : nullptr;
}

std::string encoded(std::initializer_list<std::string_view> columns,
                    const std::vector<std::vector<std::string>>& rows, const Caps& caps) {
  ResultEncoder result(caps);
  std::vector<ResultColumn> described;
  for (std::string_view column : columns)
    described.push_back({std::string(column), "VARCHAR"});
  result.describe(std::move(described));
  for (auto row = rows.begin(); row != rows.end() && result.beginRow(); ++row) {
    for (const std::string& value : *row)
      result.text(value);
    result.endRow();
  }
  return result.finish({});
}

json::value orNull(std::string_view text) { return text.empty() ? json::value() : json::value(text); }

std::string tableType(const Table& table) { return table.kind.contains("view") ? "VIEW" : "BASE TABLE"; }

void addColumns(RemoteTable& listing, std::string_view names) {
  constexpr sql::Words counts = "table_rows ordinal_position";
  for (std::string_view name : split(names, ' '))
    listing.columns.push_back(
        {std::string(name), {counts.contains(name) ? ColumnType::Kind::BigInt : ColumnType::Kind::Text}});
}

void addRows(RemoteTable& listing, const Source& source, const SchemaView& schema, bool ofColumns) {
  for (const Table& table : schema.catalog().tables()) {
    std::string name = schema.nameOf(table.path);
    json::value ownSchema = orNull(join(std::span(table.path).first(table.path.size() - 1), "."));
    if (!ofColumns) {
      listing.rows.push_back({source.name(), source.name(), name, tableType(table),
                              table.estimatedRows ? json::value(*table.estimatedRows) : json::value(),
                              orNull(table.comment), ownSchema});
      continue;
    }
    for (std::int64_t position = 0; const Column& column : table.columns)
      listing.rows.push_back({source.name(), source.name(), name, column.name, ++position, column.type,
                              column.nullable ? "YES" : "NO", orNull(column.comment), ownSchema});
  }
}

} // namespace

std::optional<std::string> show(std::string_view statement, const Scope& scope, const Caps& caps) {
  if (!equalsIgnoringCase(trim(statement).substr(0, 4), "show"))
    return std::nullopt;
  // Either kind of quote will do.
  std::string text = replaceAll(statement, "`", "\"");
  sql::Tokens t(text, sql::dialectOf(Language::DuckDB));
  std::size_t i = t[1].is("full") ? 2 : 1;
  Source* source = nullptr;
  std::string within; // A schema.
  if (t[i].is("tables") && t[i + 1].isAny("from in") && t[i + 2].isName() && !t[i + 3].is('.')) {
    std::string name = t[i += 2].value();
    source = scope.implied() ? scope.sourceNamed(name) : &scope.sources.named(name);
    if (!source || (showsItself(scope) && (scope.chosen || source->settings().address.database == name)))
      return std::nullopt;
  } else if (Source* named = ownerOfSchema(t, i, scope)) {
    source = named;
    within = t[i += 4].value();
  } else if (t[i].is("tables") && scope.chosen && scope.chosen->dialect().language == Language::MongoDB) {
    source = scope.chosen;
  } else if (!meansSources(t[i], scope)) {
    return std::nullopt;
  }
  std::string pattern = "*";
  if (t[i + 1].is("like") && t[i + 2].kind == sql::Token::Kind::String)
    pattern = replaceAll(replaceAll(t[i += 2].value(), "%", "*"), "_", "?");
  if (i + (t[i + 1].is(';') ? 2 : 1) != t.size())
    throw Error(Failure::Query,
                "SHOW takes only LIKE 'pattern'. For more, select from information_schema.tables.");

  std::vector<std::vector<std::string>> rows;
  if (source) {
    std::shared_ptr<const SchemaView> schema = source->schema(scope.call);
    for (const Table& table : schema->catalog().tables())
      if (within.empty() || equalsIgnoringCase(table.path.at(table.path.size() - 2), within))
        rows.push_back({schema->nameOf(table.path), tableType(table)});
  } else {
    for (const Source* each : scope.sources.all())
      rows.push_back({each->name(), each->settings().engine});
  }
  std::erase_if(rows, [&](const auto& row) { return !matchesWildcard(pattern, row[0]); });
  scope.sources.audit().record({.caller = scope.call.caller.name,
                                .role = scope.call.caller.role,
                                .source = auditName,
                                .statement = scope.sources.settings().redact(statement),
                                .outcome = "ok",
                                .rows = std::ssize(rows)});
  return source ? encoded({"table_name", "table_type"}, rows, caps)
                : encoded({"database", "engine"}, rows, caps);
}

RemoteTable informationSchema(std::string_view table, const Scope& scope, std::vector<std::string>& notes) {
  RemoteTable listing{.name = fmt::format("information_schema.{}", table)};
  std::span<Source* const> sources =
      scope.chosen ? std::span(&scope.chosen, 1) : std::span(scope.sources.all());
  if (equalsIgnoringCase(table, "schemata")) {
    addColumns(listing, "catalog_name schema_name engine description");
    for (Source* source : sources)
      listing.rows.push_back({source->name(), source->name(), source->settings().engine,
                              orNull(withoutHidden(source->settings().description, *source, scope.call))});
    return listing;
  }
  bool ofColumns = equalsIgnoringCase(table, "columns");
  if (!ofColumns && !equalsIgnoringCase(table, "tables"))
    throw Error(
        Failure::Invalid,
        "Across sources, information_schema has schemata, tables and columns. For an engine's own, give "
        "`database`, or write SOURCE.{}.",
        listing.name);
  addColumns(listing, "table_catalog table_schema table_name");
  addColumns(listing, ofColumns
                          ? "column_name ordinal_position data_type is_nullable column_comment source_schema"
                          : "table_type table_rows table_comment source_schema");
  for (const auto& [source, schema, trouble] : survey(sources, scope.call))
    if (trouble)
      notes.push_back(fmt::format("Source '{}' is not listed: {}", source->name(), *trouble));
    else
      addRows(listing, *source, *schema, ofColumns);
  return listing;
}

} // namespace dbmcp::federation
