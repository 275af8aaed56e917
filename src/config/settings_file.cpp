#include "config/settings_file.h"

#include "base/text.h"
#include "config/accounts_file.h"
#include "config/settings_table.h"
#include "config/yaml_file.h"

#include <algorithm>

namespace dbmcp {
namespace {

using Entry = YamlFile::Entry;

/// A key of a source, with its value as text or as a list of texts.
struct SourceKey {
  std::string_view key;
  void (*apply)(SourceSettings& source, const std::vector<std::string>& values, const fs::path& folder);
  bool isList = false;
};

template <auto Member>
void setText(SourceSettings& source, const std::vector<std::string>& values, const fs::path&) {
  source.*Member = values[0];
}

template <auto Member>
void setSwitch(SourceSettings& source, const std::vector<std::string>& values, const fs::path&) {
  source.permissions.*Member = parseSwitch(values[0]);
}

/// `deny_tables: a, b` means two tables, and quotes around a name are not part of it.
template <auto Member>
void setPatterns(SourceSettings& source, const std::vector<std::string>& values, const fs::path&) {
  for (const std::string& value : values)
    for (std::string_view pattern : split(value, ','))
      if (!trim(pattern).empty())
        (source.permissions.*Member).push_back(replaceAll(replaceAll(trim(pattern), "\"", ""), "`", ""));
  if (Member == &Permissions::allowTables && source.permissions.allowTables.empty())
    throw Error(Failure::Invalid,
                "is empty, which could mean no table or all. List the tables, or remove it");
}

void setKeywords(SourceSettings& source, const std::vector<std::string>& values, const fs::path&) {
  for (const std::string& value : values)
    for (std::string_view keyword : split(value, ','))
      if (!trim(keyword).empty())
        source.keywords.emplace_back(trim(keyword));
}

void setPaths(SourceSettings& source, const std::vector<std::string>& values, const fs::path& folder) {
  for (const std::string& value : values)
    source.permissions.allowPaths.push_back(resolveLocation(value, folder));
}

void setUser(SourceSettings& source, const std::vector<std::string>& values, const fs::path&) {
  if (!source.address.user.empty() && source.address.user != values[0])
    throw Error(Failure::Invalid, "differs from the one in the URL. Keep one of them");
  source.address.user = values[0];
}

void setPassword(SourceSettings& source, const std::vector<std::string>& values, const fs::path&) {
  if (source.address.password.value_or(values[0]) != values[0])
    throw Error(Failure::Invalid, "differs from the one in the URL. Keep one of them");
  source.address.password = values[0];
}

void setProfile(SourceSettings& source, const std::vector<std::string>& values, const fs::path& folder) {
  source.profile = resolvePath(values[0], folder);
}

void setDbt(SourceSettings& source, const std::vector<std::string>& values, const fs::path& folder) {
  source.dbt = values[0].empty() ? "" : resolveLocation(values[0], folder);
}

void setPoolSize(SourceSettings& source, const std::vector<std::string>& values, const fs::path&) {
  source.poolSize = parseCount(values[0], 1, 1024);
}

constexpr auto sourceKeys = std::to_array<SourceKey>({
    {"description", setText<&SourceSettings::description>},
    {"keywords", setKeywords, true},
    {"dataset", setText<&SourceSettings::dataset>},
    {"semantics", setProfile},
    {"dbt", setDbt},
    {"user", setUser},
    {"password", setPassword},
    {"pool_size", setPoolSize},
    {"allow_tables", setPatterns<&Permissions::allowTables>, true},
    {"deny_tables", setPatterns<&Permissions::denyTables>, true},
    {"hidden_columns", setPatterns<&Permissions::hiddenColumns>, true},
    {"allow_functions", setPatterns<&Permissions::allowFunctions>, true},
    {"allow_paths", setPaths, true},
    {"write", setSwitch<&Permissions::write>},
    {"drop", setSwitch<&Permissions::drop>},
});

/// They are read before the others, to make the source that those then change.
constexpr std::array locationKeys{"name", "url", "path", "type"};
/// Options of the URL that may also stand as keys of their own.
constexpr std::array optionKeys{"sslmode", "sslrootcert", "sslcert", "sslkey"};

class Reader {
public:
  Reader(const fs::path& path, bool trusted, const Variables& variables)
      : file_(path), path_(path), folder_(path.parent_path()), trusted_(trusted), variables_(variables) {}

  SettingsFile read() const {
    SettingsFile result;
    for (const Entry& entry : file_.entries(file_.root(), "the file")) {
      if (entry.key == "sources")
        result.sources = sources(entry.value);
      else if (entry.key == "roles")
        result.roles = roles(entry.value);
      else if (entry.key == "tokens" || entry.key == "users")
        readAccounts(result.accounts, file_, entry, trusted_, variables_);
      else if (entry.key == "version")
        checkVersion(entry);
      else if (Given given = setting(entry); !given.text.empty())
        result.values.emplace(entry.key, std::move(given));
    }
    return result;
  }

private:
  /// Gives an error its place in the file.
  auto at(const YAML::Node& node, const auto& action, std::string_view key = "") const {
    try {
      return action();
    } catch (const Error& error) {
      throw file_.errorAt(node, key.empty() ? error.what() : fmt::format("{} {}.", key, error.what()));
    }
  }

  std::string text(const YAML::Node& node, std::string_view key, bool trusted = false) const {
    std::string written = file_.text(node, key);
    return at(node, [&] { return variables_.expand(written, trusted_ || trusted); });
  }

  std::vector<std::string> texts(const Entry& entry) const {
    std::vector<std::string> values;
    for (const YAML::Node& item :
         entry.value.IsScalar() ? std::vector{entry.value} : file_.items(entry.value, entry.key))
      values.push_back(text(item, entry.key));
    return values;
  }

  void checkVersion(const Entry& entry) const {
    if (text(entry.value, entry.key) != "1")
      throw file_.errorAt(entry.keyNode, "this release reads version 1 of the file.");
  }

  Given setting(const Entry& entry) const {
    auto found = std::ranges::find(settingsTable(), entry.key, &Setting::key);
    if (found == settingsTable().end()) {
      std::vector<std::string> keys{"sources", "roles", "tokens", "users", "version"};
      for (const Setting& known : settingsTable())
        keys.emplace_back(known.key);
      bool ofSource = std::ranges::contains(sourceKeys, entry.key, &SourceKey::key);
      throw file_.errorAt(entry.keyNode,
                          fmt::format("'{}' is not a setting.{}", entry.key,
                                      ofSource ? " It belongs inside a source, under `sources`."
                                               : didYouMean(entry.key, keys)));
    }
    // A secret that only names its own variable stays what the environment made it.
    bool namesItself = entry.value.Scalar() == fmt::format("${{{}}}", found->variable);
    return {entry.value.IsSequence() ? join(texts(entry), ",") : text(entry.value, entry.key, namesItself),
            fmt::format("{}, line {}: {}", path_.string(), entry.keyNode.Mark().line + 1, entry.key), folder_,
            trusted_};
  }

  std::vector<SourceSettings> sources(const YAML::Node& node) const {
    std::vector<SourceSettings> result;
    if (node.IsSequence())
      for (const YAML::Node& item : file_.items(node, "sources"))
        result.push_back(source("", item));
    else
      for (const Entry& entry : file_.entries(node, "sources"))
        result.push_back(source(entry.key, entry.value));
    return result;
  }

  SourceSettings source(const std::string& name, const YAML::Node& node) const {
    std::vector<Entry> entries =
        file_.entries(node.IsScalar() ? YAML::Node(YAML::NodeType::Null) : node, "a source");
    if (node.IsScalar())
      entries.push_back({"url", node, node});
    std::map<std::string, std::string> location{{"name", name}};
    for (const Entry& entry : entries)
      if (std::ranges::contains(locationKeys, entry.key))
        location[entry.key == "path" ? "url" : entry.key] = text(entry.value, entry.key);
      else
        checkSourceKey(entry);
    if (std::ranges::contains(entries, "url", &Entry::key) &&
        std::ranges::contains(entries, "path", &Entry::key))
      throw file_.errorAt(node, "a source has a `url` or a `path`, not both.");
    if (location["url"].empty())
      throw file_.errorAt(node, "a source needs a `url` or a `path`.");

    SourceSettings result = at(node, [&] { return parseSource(location["url"], folder_, location["type"]); });
    if (!location["name"].empty())
      result.name = location["name"];
    for (const Entry& entry : entries)
      apply(result, entry);
    checkPermissions(result.permissions, node);
    return result;
  }

  void checkKey(const Entry& entry, const std::vector<std::string>& keys, std::string_view owner) const {
    if (std::size_t end = entry.key.find_first_of(":=");
        end != std::string::npos) // What follows may be a secret.
      throw file_.errorAt(entry.keyNode, fmt::format("write '{}: VALUE', with a colon and a space.",
                                                     entry.key.substr(0, end)));
    if (!std::ranges::contains(keys, entry.key))
      throw file_.errorAt(entry.keyNode,
                          fmt::format("'{}' is not a setting of {}.{} They are: {}.", entry.key, owner,
                                      didYouMean(entry.key, keys), join(keys, ", ")));
  }

  void checkSourceKey(const Entry& entry) const {
    std::vector<std::string> keys{"options"};
    keys.append_range(locationKeys);
    keys.append_range(optionKeys);
    for (const SourceKey& known : sourceKeys)
      keys.emplace_back(known.key);
    checkKey(entry, keys, "a source");
  }

  void apply(SourceSettings& source, const Entry& entry) const {
    if (const auto* known = std::ranges::find(sourceKeys, entry.key, &SourceKey::key);
        known != sourceKeys.end()) {
      std::vector<std::string> values =
          known->isList ? texts(entry) : std::vector{text(entry.value, entry.key)};
      at(entry.keyNode, [&] { known->apply(source, values, folder_); }, entry.key);
    } else if (entry.key == "options") {
      for (const Entry& option : file_.entries(entry.value, entry.key))
        addOption(source, option);
    } else if (std::ranges::contains(optionKeys, entry.key)) {
      addOption(source, entry);
    }
  }

  void addOption(SourceSettings& source, const Entry& entry) const {
    std::string value = text(entry.value, entry.key);
    if (entry.key != "sslmode" && std::ranges::contains(optionKeys, entry.key) && value != "system")
      value = resolvePath(value, folder_).string();
    if (source.address.options.emplace(entry.key, value).first->second != value)
      throw file_.errorAt(entry.keyNode, entry.key + " differs from the one in the URL. Keep one of them.");
  }

  void checkPermissions(const Permissions& permissions, const YAML::Node& node) const {
    if (permissions.drop && !permissions.write)
      throw file_.errorAt(node, "`drop: true` needs `write: true` as well.");
    bool reachesOut = std::ranges::any_of(permissions.allowPaths, [&](const std::string& path) {
      return path.contains("://") || !liesWithin(path, folder_);
    });
    if (!trusted_ && reachesOut)
      throw file_.errorAt(node, "a file that was merely found in this folder cannot allow paths outside it. "
                                "If you trust it, name it with --config.");
    if (!trusted_ && (permissions.write || !permissions.allowFunctions.empty()))
      throw file_.errorAt(node,
                          fmt::format("a file that was merely found in this folder cannot turn on `write` or "
                                      "`allow_functions`. If you trust it, name it: --config {}",
                                      path_.filename().string()));
  }

  Roles roles(const YAML::Node& node) const {
    Roles result;
    for (const Entry& entry : file_.entries(node, "roles")) {
      if (trim(entry.key).empty())
        throw file_.errorAt(entry.keyNode, "a role needs a name.");
      result.all.push_back(role(entry));
    }
    return result;
  }

  Role role(const Entry& named) const {
    Role result{.name = named.key};
    for (const Entry& entry : file_.entries(named.value, "a role")) {
      checkKey(entry, {"sources", "deny_tables", "hidden_columns", "knowledge", "may"}, "a role");
      if (entry.key == "sources")
        result.grants = grants(entry);
      else if (entry.key == "knowledge")
        result.knowledgeBases = names(entry);
      else if (entry.key == "may")
        for (const std::string& name : names(entry))
          result.rights.insert(at(entry.keyNode, [&] { return rightNamed(name); }, entry.key));
      else
        addRule(result.rules, entry);
    }
    if (result.rights.contains(Right::Drop) && !result.rights.contains(Right::Write))
      throw file_.errorAt(named.keyNode, "a role that may `drop` needs `write` as well.");
    return result;
  }

  std::vector<Role::Grant> grants(const Entry& sources) const {
    std::vector<Role::Grant> result;
    if (!sources.value.IsMap()) {
      for (const std::string& name : names(sources))
        result.push_back({name});
      return result;
    }
    for (const Entry& source : file_.entries(sources.value, sources.key)) {
      if (std::ranges::any_of(result,
                              [&](const auto& g) { return equalsIgnoringCase(g.source, source.key); }))
        throw file_.errorAt(source.keyNode, fmt::format("'{}' stands twice.", source.key));
      Role::Grant& grant = result.emplace_back(source.key);
      for (const Entry& entry : file_.entries(source.value, "a role's source")) {
        if (source.key == "*")
          throw file_.errorAt(entry.keyNode, "rules for every source of a role stand beside its `sources`.");
        checkKey(entry, {"allow_tables", "deny_tables", "hidden_columns"}, "a role's source");
        addRule(grant.rules, entry);
      }
    }
    return result;
  }

  void addRule(Permissions& rules, const Entry& entry) const {
    SourceSettings holder{.permissions = rules};
    apply(holder, entry);
    rules = holder.permissions;
  }

  /// A list, or one text with commas between.
  std::vector<std::string> names(const Entry& entry) const {
    std::vector<std::string> result;
    for (const std::string& value : texts(entry))
      for (std::string_view name : split(value, ','))
        if (!trim(name).empty())
          result.emplace_back(trim(name));
    return result;
  }

  YamlFile file_;
  fs::path path_;
  fs::path folder_;
  bool trusted_;
  const Variables& variables_;
};

} // namespace

std::string resolveLocation(const std::string& written, const fs::path& folder) {
  return written.contains("://") ? written : resolvePath(written, folder).string();
}

SettingsFile readSettingsFile(const fs::path& path, bool trusted, const Variables& variables) {
  return Reader(path, trusted, variables).read();
}

} // namespace dbmcp
