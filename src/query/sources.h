// All the sources of a server, and which of them a call means.
#pragma once

#include "query/source.h"
#include "query/withheld.h"

#include <deque>

namespace dbmcp {

/// Whose sources they are.
struct Outlook {
  std::string role;
  std::vector<SourceSettings> withheld; ///< Configured, and not for this role.
  std::vector<std::string> added;       ///< The names of those that the role added itself.
  fs::path auditFolder;                 ///< One for all roles, though each has a state folder of its own.
};

/// Throws, saying how to name one, if there is none.
void requireSources(const Settings& settings);

class Sources {
public:
  /// Opens nothing. `settings` and `clock` must outlive it.
  Sources(const Settings& settings, AlarmClock& clock, const DriverSupply& makeDriver);
  /// For a role, which may have no source at all.
  Sources(const Settings& settings, AlarmClock& clock, const DriverSupply& makeDriver, Outlook outlook);

  const Settings& settings() const { return settings_; }
  const std::vector<Source*>& all() const { return all_; }

  /// Ignores case; throws with the names that there are.
  Source& named(std::string_view name) const;

  const std::string& role() const { return outlook_.role; }
  bool wasAdded(const Source& source) const;
  /// Null unless it is a role's, and one source may speak of what another hides from it.
  std::shared_ptr<const WithheldNames> withheld(const Call& call) const;
  AuditLog& audit() { return audit_; }

private:
  const Settings& settings_;
  Outlook outlook_;
  AuditLog audit_;
  std::deque<Source> sources_;
  std::vector<Source*> all_;
  std::unique_ptr<Withheld> withheld_; ///< Last, since its thread uses the sources.
};

/// Calls `work`, which must not throw, with each index below `count`, several at a time.
void sideBySide(std::size_t count, const std::function<void(std::size_t)>& work);

struct Sighting {
  Source* source;
  /// Of a source in trouble, the last one seen, if any.
  std::shared_ptr<const SchemaView> schema;
  std::optional<std::string> trouble;
};

/// The schemas of `sources`, at most `age` old, fetched side by side. One that is down fails none of the
/// others.
std::vector<Sighting> survey(std::span<Source* const> sources, const Call& call, Clock::duration age = {});

/// What the operator wrote about a source, without hidden names. Empty while those are unknown.
std::string withoutHidden(std::string_view text, Source& source, const Call& call);

/// The names of the tables that a call reads, if it is taken in that dialect.
using TablesNamed = std::function<std::vector<NameParts>(const SchemaView&)>;

struct Route {
  Source* source;
  std::vector<std::string> notes;
};

/// The one candidate that has the tables. Throws, saying which `database` to give, if that leaves any doubt.
Route route(std::span<Source* const> candidates, const TablesNamed& tablesNamed, const Call& call);

} // namespace dbmcp
