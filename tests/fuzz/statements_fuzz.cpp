// Any text, as CREATE DATABASE, as a statement in MySQL's quoting or as what a model wrote, is read or fails
// with an Error. Quoting anew keeps the ends of statements, and hiding secrets keeps a statement's meaning.
#include "agent/written_calls.h"
#include "base/error.h"
#include "dropins/mysql_quoting.h"
#include "tools/source_statement.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace {

using namespace dbmcp;

auto attempt(const auto& action) -> std::optional<decltype(action())> {
  try {
    return action();
  } catch (const Error&) {
    return std::nullopt;
  }
}

void asSourceStatement(std::string_view text) {
  if (!isSourceStatement(text))
    return;
  std::string shown = withoutSecrets(text);
  auto given = attempt([&] { return parseSourceStatement(text); });
  auto again = attempt([&] { return parseSourceStatement(shown); });
  if (given && again && (again->name != given->name || again->drops != given->drops))
    std::abort();
}

bool hasEnd(const sql::Tokens& tokens) {
  return std::ranges::any_of(tokens, [](const sql::Token& token) { return token.is(';'); });
}

void asMysql(std::string_view text) {
  auto tokens = attempt([&] { return sql::Tokens(text, sql::dialectOf(sql::Language::MySQL)); });
  for (int language = 0; tokens && language < std::to_underlying(sql::Language::MongoDB); ++language) {
    const sql::Dialect& target = sql::dialectOf(static_cast<sql::Language>(language));
    std::string quoted = dropins::requote(*tokens, target);
    auto again = attempt([&] { return sql::Tokens(quoted, target); });
    if (again && hasEnd(*again) && !hasEnd(*tokens))
      std::abort();
  }
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string_view text(data, size);
  asSourceStatement(text);
  asMysql(text);
  std::ignore = agent::findWrittenCall(text);
  return 0;
}
