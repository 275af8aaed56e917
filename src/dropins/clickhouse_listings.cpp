#include "dropins/clickhouse_listings.h"

#include "base/digest.h"
#include "dropins/shapes.h"

#include <algorithm>
#include <set>

namespace dbmcp::dropins::clickhouse {
namespace {

constexpr std::size_t usualPage = 50;
constexpr std::size_t largestPage = 1000;
/// In units of --max-bytes. With less, the usual page of even small tables would not fit.
constexpr std::size_t pageBudget = 4;

constexpr std::string_view tableKeys =
    "database name engine create_table_query dependencies_database dependencies_table engine_full "
    "sorting_key "
    "primary_key total_rows total_bytes total_bytes_uncompressed parts active_parts total_marks comment";

bool speaksClickhouse(const Source& source) { return source.dialect().language == sql::Language::ClickHouse; }

/// The one server, if its system tables may be read.
const Source* openServer(const Asked& asked) {
  const std::vector<Source*> all = servers(asked);
  return all.size() == 1 && speaksClickhouse(*all[0]) && !hidesAnything(all[0]->settings().permissions)
             ? all[0]
             : nullptr;
}

json::object read(const Asked& asked, const Source& server, std::string_view sql) {
  json::object result = asked.askWhole(runSqlTool.name, {{"sql", sql}, {"database", server.name()}});
  result.erase("warnings"); // They are for whoever wrote the query.
  return result;
}

json::array firstColumn(const json::object& result) {
  json::array values;
  for (const json::value& row : itemsAt(result, "rows"))
    values.push_back(row.at(0));
  return values;
}

json::object outlineOf(std::string_view database, std::string_view name, const Table& table) {
  json::object entry{{"database", database},
                     {"name", name},
                     {"engine", table.kind},
                     {"comment", table.comment},
                     {"columns", json::array()}};
  if (table.estimatedRows)
    entry["total_rows"] = *table.estimatedRows;
  for (const auto& [key, detail] : table.details)
    entry[key] = detail;
  for (const Column& column : table.columns)
    entry["columns"].get_array().push_back({{"database", database},
                                            {"table", name},
                                            {"name", column.name},
                                            {"column_type", column.type},
                                            {"default_kind", nullptr},
                                            {"default_expression", nullptr},
                                            {"comment", column.comment}});
  return entry;
}

/// `database` is a source, or a database of a ClickHouse server.
json::object visibleTables(const Asked& asked, const Invocation& invocation) {
  const std::string_view database = invocation.text("database");
  const std::string_view like = invocation.text("like");
  const std::string_view unlike = invocation.text("not_like");
  std::map<std::string, json::object> found;
  for (Source* source : servers(asked)) {
    if (source->name() != database && !speaksClickhouse(*source))
      continue;
    const std::shared_ptr<const SchemaView> schema = source->schema(invocation.call);
    for (const Table& table : schema->catalog().tables())
      if (std::string name = source->name() == database ? schema->nameOf(table.path) : table.name();
          (source->name() == database || table.path.front() == database) &&
          (like.empty() || isLike(like, name)) && (unlike.empty() || !isLike(unlike, name)))
        found.emplace(name, outlineOf(database, name, table));
  }
  json::array listed;
  for (auto& [name, entry] : found)
    listed.push_back(std::move(entry));
  return {{"tables", std::move(listed)}};
}

/// With their names only, since the rest costs the server far more.
json::object systemTables(const Asked& asked, const Source& server) {
  std::string sql = "SELECT name FROM system.tables WHERE database = " +
                    sql::quoteString(asked.text("database"), server.dialect());
  for (auto [argument, test] : {std::pair{"like", "LIKE"}, {"not_like", "NOT LIKE"}})
    if (!asked.text(argument).empty())
      sql += fmt::format(" AND name {} {}", test, sql::quoteString(asked.text(argument), server.dialect()));
  json::object result = read(asked, server, sql + " ORDER BY name");
  result["tables"] = rowsAsObjects(result);
  return result;
}

/// Which columns system.tables has depends on the server's version.
void addDetails(json::array& page, const Asked& asked, const Source& server, bool withColumns) {
  std::vector<std::string> names;
  for (const json::value& table : page)
    names.push_back(sql::quoteString(textAt(table, "name"), server.dialect()));
  auto rowsOf = [&](std::string_view select, std::string_view nameColumn) {
    return rowsAsObjects(read(asked, server,
                              fmt::format("{} WHERE database = {} AND {} IN ({})", select,
                                          sql::quoteString(asked.text("database"), server.dialect()),
                                          nameColumn, join(names, ", "))));
  };
  std::map<std::string, json::object> details;
  for (json::value& table : rowsOf("SELECT * FROM system.tables", "name"))
    details[textAt(table, "name")] = table.get_object();
  if (withColumns)
    for (const json::value& column :
         rowsOf("SELECT database, table, name, type AS column_type, default_kind, "
                "default_expression, comment FROM system.columns",
                "`table`"))
      details[textAt(column, "table")]
          .emplace("columns", json::array())
          .first->value()
          .as_array()
          .push_back(column);
  for (json::value& table : page)
    if (auto found = details.find(textAt(table, "name")); found != details.end())
      table = std::move(found->second);
}

/// It names its place and what stood there, so it can be used again, and on any replica.
std::string pageToken(const Asked& asked, std::span<const json::value> all, std::size_t first) {
  return fmt::format("{}-{:.16}", first,
                     digestOf(fmt::format("{}\n{}\n{}\n{}", asked.text("database"), asked.text("like"),
                                          asked.text("not_like"), textAt(all[first], "name"))));
}

std::size_t firstOfPage(const Asked& asked, std::span<const json::value> all) {
  const std::string_view token = asked.text("page_token");
  if (token.empty())
    return 0;
  const std::size_t first = parseNumber<std::size_t>(token.substr(0, token.find('-'))).value_or(SIZE_MAX);
  if (first >= all.size() || token != pageToken(asked, all, first))
    throw Error(Failure::Invalid,
                "That page_token is not of this listing, or the tables have changed. Repeat "
                "the same `database` and filters, or start again without a token.");
  return first;
}

} // namespace

std::vector<Source*> servers(const Asked& asked) {
  std::vector<Source*> all = asked.sources();
  std::erase_if(all, [](const Source* s) { return s->settings().engine == "chdb" && s->name() == "chdb"; });
  return all;
}

json::object databases(const Asked& asked) {
  if (const Source* server = openServer(asked)) {
    json::object result = read(asked, *server, "SELECT name FROM system.databases ORDER BY name");
    result["names"] = firstColumn(result);
    return result;
  }
  return asked.list("database_names", {}, [&](const Invocation& invocation) -> json::object {
    const std::vector<Source*> all = servers(asked);
    std::set<std::string> names;
    for (Source* source : all)
      if (all.size() > 1 || !speaksClickhouse(*source))
        names.insert(source->name());
      else
        for (auto schema = source->schema(invocation.call); const Table& table : schema->catalog().tables())
          names.insert(table.path.front());
    return {{"names", json::array(names.begin(), names.end())}};
  });
}

json::object tables(const Asked& asked) {
  const Source* server = openServer(asked);
  const json::object listing =
      server ? systemTables(asked, *server)
             : asked.list("table_details", asked.arguments, std::bind_front(visibleTables, std::cref(asked)));
  const std::span<const json::value> all = itemsAt(listing, "tables");
  const std::size_t first = firstOfPage(asked, all);
  const std::size_t size = asked.workspace->invoke(asked.arguments, asked.call, [](const Invocation& given) {
    return given.count("page_size").value_or(usualPage);
  });
  const bool withColumns = boolAt(asked.arguments, "include_detailed_columns").value_or(true);

  const std::span<const json::value> chosen =
      all.subspan(first, std::min({size, largestPage, all.size() - first}));
  json::array page(chosen.begin(), chosen.end());
  if (server && !page.empty())
    addDetails(page, asked, *server, withColumns);
  for (json::value& table : page) {
    json::object shown;
    for (std::string_view key : split(tableKeys, ' '))
      shown[key] = valueAt(table, key);
    shown["columns"] =
        withColumns && table.as_object().contains("columns") ? table.at("columns") : json::array();
    table = std::move(shown);
  }
  json::object unsaid; // The token says that there is more.
  page = fitting(std::move(page), pageBudget * asked.settings().maxBytes, "tables", unsaid);
  const std::size_t next = first + page.size();
  return withAdvice(
      {{"tables", std::move(page)},
       {"next_page_token", next < all.size() ? json::value(pageToken(asked, all, next)) : json::value()},
       {"total_tables", all.size()}},
      listing);
}

} // namespace dbmcp::dropins::clickhouse
