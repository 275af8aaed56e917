// What the probes of one source gave, for as long as that is sure to hold. Any thread may use it.
//
// Only a database file shows when its rows change, so a server is asked every time. What is remembered of any
// source is that a probe ran out of time, so that a large table does not cost the budget at every call.
#pragma once

#include "base/alarm.h"
#include "base/json.h"
#include "config/source_settings.h"

#include <mutex>
#include <unordered_map>

namespace dbmcp::checks {

using Rows = std::vector<json::array>;

class ProbeMemory {
public:
  /// It differs after any change to the source's rows. Nothing if there is no such number.
  static std::optional<std::int64_t> versionOf(const SourceSettings& source);

  /// Null if it is not known at this version.
  std::shared_ptr<const Rows> recall(const std::string& probe, std::int64_t version);
  void keep(const std::string& probe, std::int64_t version, std::shared_ptr<const Rows> rows);

  /// Whether it lately failed to finish in about as much time.
  bool isTooSlow(const std::string& probe, Clock::duration limit);
  void noteTooSlow(const std::string& probe, Clock::duration limit);

private:
  struct Entry {
    std::shared_ptr<const Rows> rows;
    std::int64_t version = 0;
    Clock::duration exceeded{};
    Clock::time_point slowUntil;
  };

  void put(const std::string& probe, Entry entry, std::size_t bytes);

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::size_t bytes_ = 0;
};

} // namespace dbmcp::checks
