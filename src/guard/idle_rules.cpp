#include "guard/idle_rules.h"

#include <algorithm>

namespace dbmcp {

std::vector<std::string> idleRules(const Permissions& permissions, const Catalog& catalog) {
  std::vector<std::string> sentences;
  auto check = [&](std::string_view key, const std::vector<std::string>& patterns, const auto& matches) {
    for (const std::string& pattern : patterns)
      if (std::ranges::none_of(catalog.tables(), [&](const Table& table) { return matches(pattern, table); }))
        sentences.push_back(fmt::format("'{}' in `{}` matches nothing.", pattern, key));
  };
  auto matchesTable = [](const std::string& pattern, const Table& table) {
    return hidesTable({.denyTables = {pattern}}, table);
  };
  check("allow_tables", permissions.allowTables, matchesTable);
  if (!std::ranges::contains(permissions.roleTables, "*"))
    check("allow_tables", permissions.roleTables, matchesTable);
  check("deny_tables", permissions.denyTables, matchesTable);
  check("hidden_columns", permissions.hiddenColumns, [](const std::string& pattern, const Table& table) {
    Permissions only{.hiddenColumns = {pattern}};
    return std::ranges::any_of(table.columns,
                               [&](const Column& c) { return hidesColumn(only, table, c.name); });
  });
  return sentences;
}

} // namespace dbmcp
