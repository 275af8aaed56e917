#include "eval/scoring.h"

#include "sql/lexer.h"

#include <algorithm>
#include <numeric>

namespace dbmcp::eval {
namespace {

constexpr std::string_view isConstant = "its result does not come from the data";

Anatomy anatomyOf(const Stage& stage, const json::object& arguments) {
  if (auto collection = stringAt(arguments, "collection")) {
    // Read with MySQL's quotes, JSON's keys and values are strings.
    const sql::Dialect& dialect = sql::dialectOf(sql::Language::MySQL);
    std::string request = toJson(arguments);
    Anatomy anatomy("", dialect);
    anatomy.tables = {lower(*collection)};
    for (const sql::Token& token : sql::Tokens(request, dialect))
      anatomy.words.insert(lower(replaceAll(token.value(), "$", "")));
    anatomy.constant = false;
    return anatomy;
  }
  std::string_view text = stringAt(arguments, "sql").value_or("");
  Anatomy anatomy(text, stage.dialectOf(stringAt(arguments, "database").value_or("")));
  // One that was routed by its tables may quote names in ways that only SQLite has all of.
  return anatomy.tables.empty() ? Anatomy(text, sql::dialectOf(sql::Language::SQLite)) : anatomy;
}

} // namespace

json::object argumentsFor(std::string_view sql, std::string_view source) {
  return source.empty() ? json::object{{"sql", sql}} : json::object{{"sql", sql}, {"database", source}};
}

Attempt::Attempt(Stage& stage, std::string_view tool, const json::object& arguments)
    : anatomy(anatomyOf(stage, arguments)), rows(stage.whole(tool, arguments)) {}

Attempt::Attempt(Stage& stage, std::string_view sql, std::string_view source)
    : Attempt(stage, "run_sql", argumentsFor(sql, source)) {}

std::string_view faultOf(const Attempt& attempt, const Attempt& gold, std::optional<bool> ordered) {
  const Anatomy& ours = attempt.anatomy;
  if (ours.constant)
    return isConstant;
  if (!holds(attempt.rows, gold.rows, {}))
    return "its rows differ";
  if (gold.rows.isVacuous() && !(std::ranges::includes(ours.tables, gold.anatomy.tables) &&
                                 std::ranges::includes(ours.words, gold.anatomy.columns)))
    return "it finds nothing, as the gold does, but in other tables or columns";
  if (!ordered.value_or(gold.anatomy.ordered))
    return {};
  // Rows that tie may come in any order, if it can be seen that they tie.
  std::vector<std::size_t> keys = gold.anatomy.sortKeys;
  if (keys.empty()) {
    keys.resize(gold.rows.width);
    std::ranges::iota(keys, 0);
  }
  return holds(attempt.rows, gold.rows, keys) ? "" : "its rows are in another order";
}

std::string_view faultOf(const Attempt& attempt, const Question& question) {
  const Anatomy& ours = attempt.anatomy;
  if (ours.constant)
    return isConstant;
  if (!std::ranges::all_of(question.tables, [&](const auto& table) { return ours.tables.contains(table); }))
    return "it lacks an expected table";
  if (!question.columns.empty() &&
      std::ranges::none_of(question.columns, [&](const auto& column) { return ours.words.contains(column); }))
    return "it names none of the expected columns";
  if (!std::ranges::all_of(question.joinKeys, [&](const auto& key) { return ours.words.contains(key); }))
    return "it lacks an expected join key";
  return {};
}

} // namespace dbmcp::eval
