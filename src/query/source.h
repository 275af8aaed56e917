// The only road to a database: guard, run, encode, audit. Any number of threads may use a source at once.
#pragma once

#include "query/audit_log.h"
#include "query/call.h"
#include "query/pool.h"
#include "query/result_encoder.h"
#include "query/schema_view.h"

namespace dbmcp {

/// A DriverFactory, or something that lends one driver to several sources.
using DriverSupply = std::function<std::shared_ptr<Driver>(const DriverContext&)>;

class Withheld;

class Source {
public:
  /// Opens nothing. What `context` refers to, `audit` and any `withheld` must outlive its use.
  Source(const DriverContext& context, const DriverSupply& makeDriver, AuditLog& audit,
         Withheld* withheld = nullptr);

  const SourceSettings& settings() const { return context_.source; }
  const std::string& name() const { return settings().name; }
  const sql::Dialect& dialect() const { return driver_->dialect(); }
  std::string redacted(std::string_view message) const;
  /// Whether its schema can have hidden names.
  bool mayHideNames() const { return hidesAnything(settings().permissions) || withheld_; }

  /// Sees a result before it is finished, and may warn of it. No connection is held meanwhile.
  using Reviewer = std::function<void(const sql::Statement&, ResultEncoder&)>;

  /// The result as JSON text; `notes` are added to its own.
  std::string read(std::string_view statement, const Caps& caps, const std::vector<std::string>& notes,
                   const Call& call, const Reviewer& review = {});

  /// For a query of our own, which is guarded and audited like any other. It is not tried twice, since `rows`
  /// may already hold some. `rowCount` is asked afterwards, for the audit log.
  void probe(std::string_view statement, RowSink& rows, const std::function<std::int64_t()>& rowCount,
             std::chrono::milliseconds limit, const Call& call);

  /// The rows affected, if the engine says.
  std::optional<std::int64_t> write(std::string_view statement, const Call& call);

  /// As it is now.
  std::shared_ptr<const SchemaView> schema(const Call& call);
  /// One of its tables that is only `outlined`, in full.
  Table completed(Table table, const Call& call);
  /// As it was when last seen; null if that was never, or more than `age` ago.
  std::shared_ptr<const SchemaView> lastSchema(Clock::duration age = Clock::duration::max());

  /// Why the source cannot be reached now, or nothing. It waits only a few seconds, and remembers a failure
  /// that took that long, so that a dead source holds up little.
  std::optional<std::string> trouble(const Call& call);

  std::vector<std::string> excessPrivileges(const Call& call);
  std::string readOnlyGrants() const { return driver_->readOnlyGrants(); }
  /// With what the access rules hide. It is for the operator, who wrote them.
  std::shared_ptr<const Catalog> wholeCatalog(const Call& call) { return snapshot(call).whole; }
  /// Likewise, but with no view made of it: for Withheld, on which views depend.
  std::shared_ptr<const Catalog> loadCatalog(const Call& call);

  /// From now on, the first connection is followed by a warning on standard error if its account could write.
  void warnOfPrivilegesOnConnecting() { privilegesChecked_.clear(); }

private:
  struct Loaded {
    std::shared_ptr<const Catalog> whole;
    std::string version;
    Clock::time_point at;
  };

  struct Snapshot {
    std::shared_ptr<const Catalog> whole;
    std::shared_ptr<const WithheldNames> withheld;
    std::shared_ptr<const SchemaView> view;
    Clock::time_point checked;
  };

  struct Use {
    Intent intent = Intent::Read;
    Pool::Purpose purpose = Pool::Purpose::Catalog;
    std::optional<std::chrono::milliseconds> limit;
    bool repeatable = true;
  };

  template <typename Work>
  auto withConnection(const Use& use, const Call& call, const Work& work);
  template <typename Work>
  auto audited(std::string_view statement, const Call& call, const Work& work);

  Snapshot snapshot(const Call& call);
  Error explained(const Error& error, std::string_view statement, const Call& call);
  void checkPrivileges(const std::stop_token& closing);

  DriverContext context_;
  AuditLog& audit_;
  Withheld* withheld_;
  std::shared_ptr<Driver> driver_;
  Pool pool_;

  std::mutex mutex_; ///< For the four below.
  Loaded loaded_;
  Snapshot snapshot_;
  std::string trouble_;
  Clock::time_point troubledUntil_;

  std::mutex loading_; ///< Also held to replace a catalog or a view, so it is enough for reading one.
  std::atomic_flag privilegesChecked_{true};
  std::jthread privilegeCheck_;
};

} // namespace dbmcp
