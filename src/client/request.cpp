#include "client/request.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <array>

namespace dbmcp::client {
namespace {

struct Form {
  std::string_view word;
  Verb verb;
  std::string_view argument; ///< What must follow the word, if anything.
};

constexpr auto forms = std::to_array<Form>({
    {"tables", Verb::Tables},
    {"list tables", Verb::Tables},
    {"schema", Verb::Schema, "a table's name"},
    {"sql:", Verb::Sql, "a query"},
    {"ask:", Verb::Ask, "a question"},
    {"new", Verb::New},
    {"help", Verb::Help},
    {"quit", Verb::Quit},
    {"exit", Verb::Quit},
});

/// Those that write are here too, so that the server says why it will not run them.
constexpr auto sqlVerbs = std::to_array<std::string_view>(
    {"select", "with", "from", "values", "explain", "describe", "show", "pragma", "summarize", "pivot",
     "insert", "update", "delete", "create", "alter", "drop"});

std::string_view withoutSemicolon(std::string_view text) {
  return text.ends_with(';') ? trim(text.substr(0, text.size() - 1)) : text;
}

std::optional<Request> parseCommand(std::string_view line, Mode mode) {
  for (const auto& [word, verb, argument] : forms) {
    if (!equalsIgnoringCase(line.substr(0, word.size()), word))
      continue;
    std::string_view after = line.substr(word.size());
    std::string_view rest = word.ends_with(':') ? trim(after) : withoutSemicolon(trim(after));
    if (rest.empty() && !argument.empty())
      throw Error(Failure::Invalid, "`{}` needs {} after it.", word, argument);
    // To a model, "schema changes since May?" is a question.
    bool isName = !rest.empty() && isSpace(after.front()) &&
                  (mode == Mode::Commands || !rest.contains(' ') || rest.starts_with('"'));
    if (rest.empty() || word.ends_with(':') || (verb == Verb::Schema && isName))
      return Request{verb, std::string(rest)};
  }
  return std::nullopt;
}

Request parseUnprefixed(std::string_view line, Mode mode) {
  if (line.empty())
    throw Error(Failure::Invalid, "There is nothing to run. Try `tables`, or `help`.");
  if (std::optional<Request> command = parseCommand(line, mode))
    return std::move(*command);
  if (mode != Mode::Commands)
    return {Verb::Ask, std::string(line)};
  if (beginsSql(line))
    return {Verb::Sql, std::string(line)};
  throw Error(
      Failure::Invalid,
      "Unknown command `{}`.{} Put `sql:` before a query, or `ask:` before a question; `help` lists all.",
      abbreviate(line, 40), didYouMean(firstWord(line), commandWords()));
}

} // namespace

std::string_view firstWord(std::string_view line) {
  return {line.begin(), std::ranges::find_if_not(line, isWordCharacter)};
}

bool beginsSql(std::string_view line) {
  std::string_view word = firstWord(line);
  if (word.empty())
    return line.starts_with("--") || line.starts_with("/*") || line.starts_with('(');
  return std::ranges::contains(sqlVerbs, lower(word)) && !line.substr(word.size()).starts_with(':');
}

bool isCommand(std::string_view line) {
  if (std::optional<std::string_view> name = leadingName(line))
    return line.substr(name->size()).starts_with(": ");
  return std::ranges::any_of(forms, [&](const Form& form) {
    return equalsIgnoringCase(form.argument.empty() ? withoutSemicolon(line) : firstWord(line), form.word);
  });
}

std::optional<std::string_view> leadingName(std::string_view line) {
  std::string_view name = line.substr(0, line.find(':'));
  if (name.empty() || name.size() == line.size() || std::ranges::any_of(name, isSpace) || beginsSql(line) ||
      std::ranges::contains(forms, lower(name) + ':', &Form::word))
    return std::nullopt;
  return name;
}

Request parseRequest(std::string_view line, Mode mode, std::span<const std::string> sources) {
  std::optional<std::string_view> name = leadingName(line);
  if (!name)
    return parseUnprefixed(line, mode);
  std::string_view rest = trim(line.substr(name->size() + 1));
  auto source =
      std::ranges::find_if(sources, [&](const auto& each) { return equalsIgnoringCase(each, *name); });
  if (source != sources.end()) {
    Request request = parseUnprefixed(rest, mode);
    request.source = *source;
    return request;
  }
  if (mode == Mode::Commands || parseCommand(rest, mode))
    throw Error(Failure::Invalid, "No source is named {}. The sources are: {}.", *name, join(sources, ", "));
  return parseUnprefixed(line, mode);
}

std::vector<std::string> commandWords() {
  std::vector<std::string> words(forms.size());
  std::ranges::transform(forms, words.begin(), [](const Form& form) { return std::string(form.word); });
  return words;
}

} // namespace dbmcp::client
