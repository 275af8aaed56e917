// Queries whose tables lie in several sources, or in one that has no SQL. DuckDB runs them, and reads each
// table through its source, so that every leg is guarded and audited like any other query.
#pragma once

#include "federation/names.h"

namespace dbmcp::federation {

class Engine;

/// Any number of threads may use it.
class Federation {
public:
  /// Opens nothing. `settings` must outlive it.
  explicit Federation(const Settings& settings);
  Federation(const Federation&) = delete;
  Federation& operator=(const Federation&) = delete;
  ~Federation();

  /// Gives the notes that apply to what a source is asked.
  using Annotator = std::function<std::vector<std::string>(std::string_view request, Source& source)>;

  /// The result as JSON text, with its `dialect`.
  std::string read(std::string_view statement, const Scope& scope, const Caps& caps,
                   const Annotator& annotate);

private:
  std::shared_ptr<Engine> engine();

  const Settings& settings_;
  AlarmClock clock_;
  std::mutex mutex_;
  std::shared_ptr<Engine> engine_;
};

} // namespace dbmcp::federation
