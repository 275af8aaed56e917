#include "tools/name_help.h"

#include "base/text.h"
#include "context/words.h"
#include "query/suggestions.h"
#include "sql/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <vector>

namespace dbmcp {
namespace {

constexpr std::size_t mostLines = 8;
constexpr std::size_t longestDescription = 160;

/// Descriptions, those first that share most words with what the statement got wrong.
class Shortlist {
public:
  void lookFor(std::string_view name) { wanted_.append_range(context::stemsOf(name)); }

  void offer(std::string_view name, std::string_view description, bool onlyIfAlike) {
    std::vector<std::string> stems = context::stemsOf(fmt::format("{} {}", name, description));
    auto shared =
        std::ranges::count_if(wanted_, [&](const auto& stem) { return std::ranges::contains(stems, stem); });
    if (!description.empty() && (shared > 0 || !onlyIfAlike))
      lines_.emplace_back(
          shared,
          fmt::format("\n{}: {}", name, abbreviate(replaceAll(description, "\n", " "), longestDescription)));
  }

  std::string text() {
    std::ranges::stable_sort(lines_, std::greater(), &Line::first);
    std::string text;
    for (const Line& line : lines_ | std::views::take(mostLines))
      text += line.second;
    return text;
  }

private:
  using Line = std::pair<std::ptrdiff_t, std::string>;

  std::vector<std::string> wanted_;
  std::vector<Line> lines_;
};

std::string helpWithColumns(std::string_view statement, const Meanings& meanings) {
  const SchemaView& schema = meanings.schema();
  std::vector<const Table*> read;
  for (const NameParts& name : tablesNamedIn(statement, schema.dialect()))
    if (auto found = schema.catalog().matching(name);
        !found.empty() && !std::ranges::contains(read, found[0]))
      read.push_back(found[0]);
  if (read.empty())
    return {};

  Shortlist shortlist;
  for (const sql::Token& token : sql::Tokens(statement, schema.dialect())) {
    std::string name = token.value();
    auto has = [&](const Table* table) {
      return equalsIgnoringCase(table->name(), name) || table->column(name);
    };
    if (token.isName() && !sql::isReserved(name, schema.dialect()) && std::ranges::none_of(read, has))
      shortlist.lookFor(name);
  }
  for (const Table* table : read)
    for (const Column& column : table->columns)
      shortlist.offer(schema.spellingOf(table->path) + '.' + sql::spell(column.name, schema.dialect()),
                      meanings.describe(*table, column), false);
  return shortlist.text();
}

/// A model's name need not be its table's, and some models have no table.
std::string fateOfModel(std::string_view name, const Meanings& meanings) {
  for (const dbt::Node& node : meanings.dbt() ? meanings.dbt()->nodes() : std::span<const dbt::Node>()) {
    if (!equalsIgnoringCase(node.name, name))
      continue;
    if (const Table* table = meanings.dbt()->tableOf(node))
      return fmt::format("\ndbt builds {} as {}.", node.name, meanings.schema().spellingOf(table->path));
    return fmt::format("\ndbt has {}, but {}. get_model_sql shows what it reads.", node.name,
                       node.isEphemeral() ? "it is ephemeral, and so has no table" : "it is not built here");
  }
  return {};
}

std::string helpWithTables(std::string_view statement, const Meanings& meanings) {
  const SchemaView& schema = meanings.schema();
  std::string fates;
  Shortlist shortlist;
  for (const NameParts& name : tablesNamedIn(statement, schema.dialect())) {
    if (schema.catalog().matching(name).empty()) {
      fates += fateOfModel(name.back(), meanings);
      shortlist.lookFor(name.back());
    }
  }
  for (const Table& table : schema.catalog().tables())
    if (std::string description = meanings.describe(table); !description.empty())
      shortlist.offer(schema.spellingOf(table.path), description, true);
  return fates + shortlist.text();
}

} // namespace

std::string helpWithNames(Failure failure, std::string_view statement, const Meanings& meanings) {
  return (failure == Failure::UnknownTable ? helpWithTables : helpWithColumns)(statement, meanings);
}

} // namespace dbmcp
