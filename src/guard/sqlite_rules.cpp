#include "guard/sqlite_rules.h"

#include "guard/rules.h"

namespace dbmcp {
namespace {

/// Their argument says what to report on.
constexpr sql::Words reportingPragmas = "table_info table_xinfo table_list index_list index_info index_xinfo "
                                        "foreign_key_list foreign_key_check integrity_check quick_check";
/// They report when they have no argument, and most set something when they have one.
constexpr sql::Words settingPragmas =
    "application_id auto_vacuum collation_list compile_options data_version database_list encoding "
    "foreign_keys freelist_count function_list journal_mode module_list page_count page_size pragma_list "
    "query_only schema_version user_version";

void check(const sql::Statement& statement, Intent, const Policy&) {
  const sql::Tokens& t = statement.tokens;
  for (std::size_t verb : statement.outline.verbs) {
    std::size_t name = verb + (t[verb + 2].is('.') ? 3 : 1);
    if (t[verb].is("pragma") && !isReadingPragma(t[name].value(), t[name + 1].is('=') || t[name + 1].is('(')))
      throw Error(Failure::Refused, "Refused: this PRAGMA {} could change the database or the connection.",
                  t[name].value());
  }
  // SQLite would read each as NULL, and lexes `$name(...)` by rules of its own.
  for (const sql::Token& token : t)
    if (token.kind == sql::Token::Kind::Symbol && std::string_view("?:@$#").contains(token.text))
      throw Error(Failure::Query,
                  "SQLite takes '{}' as the start of a parameter. Write values into the query, "
                  "and casts as CAST(x AS type).",
                  token.text);
}

} // namespace

bool isReadingPragma(std::string_view name, bool hasArgument) {
  return reportingPragmas.contains(name) || (!hasArgument && settingPragmas.contains(name));
}

const Rules sqliteRules{
    .readingVerbs = "select with values explain pragma",
    .effectfulFunctions = "load_extension readfile writefile edit fts3_tokenizer icu_load_collation optimize",
    .pureTableFunctions = "json_each json_tree jsonb_each jsonb_tree",
    .readingTableFunctions = "*",
    .closedTables = "sqlite_stmt", // Other callers' statements, with whatever their literals hold.
    .revealingNames = "sqlite_master sqlite_schema sqlite_temp_* sqlite_stat* sqlite_sequence sqlite_dbpage "
                      "dbstat pragma_*",
    .check = check,
};

} // namespace dbmcp
