#include "query/schema_view.h"

#include "base/text.h"

#include <algorithm>
#include <set>
#include <utility>

namespace dbmcp {
namespace {

std::set<std::string> namesIn(const Catalog& catalog, const Permissions& permissions) {
  std::set<std::string> names;
  for (const Table& table : catalog.tables()) {
    names.insert(lower(table.name()));
    if (!hidesTable(permissions, table.path))
      for (const Column& column : table.columns)
        names.insert(lower(column.name));
  }
  return names;
}

/// Any dialect's quotes will do, since no engine reads this text.
NameParts partsOf(std::string_view name) {
  NameParts parts(1);
  char closer = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    char c = name[i];
    if (closer == 0 && parts.back().empty() && std::string_view("\"`['").contains(c))
      closer = c == '[' ? ']' : c;
    else if (closer == 0 && c == '.')
      parts.emplace_back();
    else if (c != closer)
      parts.back() += c;
    else if (name.substr(i + 1).starts_with(closer))
      parts.back() += name[++i];
    else
      closer = 0;
  }
  return parts;
}

/// The length of the `.table.column`, quoted or not, that `text` starts with. It follows a name.
std::size_t lengthOfQualified(std::string_view text) {
  auto afterQuote = [&](std::size_t i) { return i + (text.substr(i, 1).find_first_of("\"`") == 0 ? 1 : 0); };
  for (std::size_t length = 0;;) {
    std::size_t dot = afterQuote(length);
    if (!text.substr(dot).starts_with('.'))
      return length;
    std::size_t start = afterQuote(dot + 1);
    std::size_t end = start;
    while (end < text.size() && isWordCharacter(text[end]))
      ++end;
    if (end == start)
      return length;
    length = end;
  }
}

enum class Where { Anywhere, AsQualifier };

std::string withoutName(std::string_view text, std::string_view name, Where where) {
  // Marks as long as the name keep every position as it is in `text`.
  const std::string mark(name.size(), '\0');
  const std::string marked = replaceWord(text, name, mark);
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = marked.find(mark, at)) != std::string::npos;) {
    std::size_t start = std::exchange(at, at + name.size());
    std::size_t qualified = lengthOfQualified(text.substr(at));
    if (qualified == 0 && where == Where::AsQualifier)
      continue;
    result.append(text.substr(copied, start - copied)).append("…");
    copied = at += qualified;
  }
  return result.append(text.substr(copied));
}

bool hasName(const Catalog& catalog, std::string_view name) {
  auto isIt = [&](std::string_view other) { return equalsIgnoringCase(name, other); };
  return std::ranges::any_of(catalog.tables(), [&](const Table& table) {
    return std::ranges::any_of(table.path, isIt) || std::ranges::any_of(table.columns, isIt, &Column::name);
  });
}

} // namespace

SchemaView::SchemaView(const std::shared_ptr<const Catalog>& whole, const Permissions& permissions,
                       const sql::Dialect& dialect, std::span<const std::string> withheld)
    : catalog_(visiblePart(whole, permissions)), dialect_(dialect) {
  if (hidesAnything(permissions))
    std::ranges::set_difference(namesIn(*whole, permissions), namesIn(*catalog_, permissions),
                                std::back_inserter(hiddenNames_));
  for (const Table& table : whole->tables())
    if (hidesTable(permissions, table.path))
      hiddenTables_.push_back(lower(table.name()));
  std::ranges::sort(hiddenTables_);
  for (const std::string& name : withheld)
    if (!hasName(*catalog_, name))
      (name.find_first_of("_0123456789") == std::string::npos ? withheldWords_ : hiddenNames_)
          .push_back(name);
}

std::string SchemaView::nameOf(const NameParts& path) const { return join(catalog_->shortName(path), "."); }

std::string SchemaView::spellingOf(const NameParts& path) const {
  return sql::spell(catalog_->shortName(path), dialect_);
}

std::vector<const Table*> SchemaView::find(std::string_view name) const {
  std::string whole(name);
  std::vector<const Table*> found = catalog_->matching({&whole, 1});
  return found.empty() ? catalog_->matching(partsOf(trim(name))) : found;
}

bool SchemaView::hidesTableNamed(std::string_view name) const {
  return std::ranges::binary_search(hiddenTables_, lower(name));
}

bool SchemaView::mentionsHidden(std::string_view text) const {
  return std::ranges::any_of(hiddenNames_,
                             [&](const std::string& name) { return containsWord(text, name); }) ||
         std::ranges::any_of(withheldWords_, [&](const std::string& name) {
           return containsWord(text, name) && withoutName(text, name, Where::AsQualifier) != text;
         });
}

std::string SchemaView::withoutHidden(std::string_view text, std::string_view statement) const {
  std::string result(text);
  auto remove = [&](std::span<const std::string> names, Where where) {
    for (const std::string& name : names)
      if (containsWord(result, name) && !containsWord(statement, name))
        result = withoutName(result, name, where);
  };
  remove(withheldWords_, Where::AsQualifier);
  remove(hiddenNames_, Where::Anywhere);
  return result;
}

} // namespace dbmcp
