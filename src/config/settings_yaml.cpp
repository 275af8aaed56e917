#include "config/settings_yaml.h"

#include "base/text.h"

#include <algorithm>

namespace dbmcp {

std::string SettingsYaml::value(const Entry& entry, bool anySecret) const {
  std::string written = text(entry.value, entry.key);
  return at(entry.value, [&] { return variables_.expand(written, trusted_ || anySecret); });
}

std::vector<std::string> SettingsYaml::values(const Entry& entry) const {
  std::vector<std::string> result;
  for (const YAML::Node& item :
       entry.value.IsScalar() ? std::vector{entry.value} : items(entry.value, entry.key))
    result.push_back(value({entry.key, entry.keyNode, item}));
  return result;
}

std::vector<std::string> SettingsYaml::names(const Entry& entry) const {
  std::vector<std::string> result;
  for (const std::string& written : values(entry))
    for (std::string_view name : split(written, ','))
      if (!trim(name).empty())
        result.emplace_back(trim(name));
  return result;
}

void SettingsYaml::checkKey(const Entry& entry, const std::vector<std::string>& keys,
                            std::string_view owner) const {
  // What follows may be a secret.
  if (std::size_t end = entry.key.find_first_of(":="); end != std::string::npos)
    throw errorAt(entry.keyNode,
                  fmt::format("write '{}: VALUE', with a colon and a space.", entry.key.substr(0, end)));
  if (!std::ranges::contains(keys, entry.key))
    throw errorAt(entry.keyNode, fmt::format("'{}' is not a setting of {}.{} They are: {}.", entry.key, owner,
                                             didYouMean(entry.key, keys), join(keys, ", ")));
}

void SettingsYaml::addRule(Permissions& rules, const Entry& entry) const {
  std::vector<std::string>& patterns = rules.*std::ranges::find(ruleKeys, entry.key, &RuleKey::key)->patterns;
  for (const std::string& pattern : names(entry)) // Quotes around a name are not part of it.
    patterns.push_back(replaceAll(replaceAll(pattern, "\"", ""), "`", ""));
  if (&patterns == &rules.allowTables && patterns.empty())
    throw errorAt(entry.keyNode,
                  "allow_tables is empty, which could mean no table or all. List the tables, or remove it.");
}

} // namespace dbmcp
