// Puts a federated result through the checks. To them the query's tables are one DuckDB database, and each of
// their probes is a federated query of its own.
#pragma once

#include "federation/names.h"
#include "federation/remote_table.h"

namespace dbmcp {
class Corrections;
} // namespace dbmcp

namespace dbmcp::federation {

/// A query that has just run.
struct Answered {
  const sql::Statement& statement; ///< As DuckDB got it.
  const RemoteTables& tables;
  const Scope& scope;
  Clock::time_point started;
  /// A sentence on a table that had no row for another's join keys, if there was one.
  std::string unmatched;
  /// Runs another query on the same tables.
  std::function<void(const ApprovedQuery&, RowSink&, const std::stop_token&)> probe;
};

/// Any number of threads may use it.
struct Reviewer {
  AlarmClock& clock;
  Corrections& corrections;
  fs::path auditFolder;

  /// Adds its warnings to `result`.
  void review(const Answered& answered, ResultEncoder& result) const;
};

} // namespace dbmcp::federation
