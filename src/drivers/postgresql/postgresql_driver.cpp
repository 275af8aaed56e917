#include "drivers/postgresql/postgresql_driver.h"

#include "base/text.h"
#include "drivers/catalog_rows.h"
#include "drivers/postgresql/result_reader.h"
#include "drivers/postgresql/verdict.h"
#include "embedded/postgresql_driver.h"

namespace dbmcp {
namespace postgresql {
namespace {

namespace text = embedded::postgresql_driver;

class PostgresqlConnection final : public Connection {
public:
  PostgresqlConnection(const DriverContext& context, Intent intent, const std::stop_token& stop)
      : session_(context, stop), verdict_(context.source.permissions, intent), layers_(context.layers),
        hasRules_(hidesAnything(context.source.permissions)) {}

  void read(const ApprovedQuery& query, RowSink& rows, const std::stop_token& stop) override {
    types_.forgetRowTypes();
    ResultReader reader(types_, rows);
    auto take = std::bind_front(&ResultReader::take, &reader);
    runJudged(query.statement(), !layers_.readOnly, take, stop);
    if (reader.unknownTypes().empty())
      return;
    types_.learn(fetch({std::string(text::types_sql), {arrayParameter(reader.unknownTypes())}}, stop));
    if (!reader.release())
      runJudged(query.statement(), !layers_.readOnly, take, stop);
  }

  std::optional<std::int64_t> write(const ApprovedWrite& statement, const std::stop_token& stop) override {
    std::optional<std::int64_t> affected;
    auto count = [&](const Result& result) {
      if (std::optional rows = parseNumber<std::int64_t>(PQcmdTuples(result.get())))
        affected = rows;
      return true;
    };
    runJudged(statement.statement(), true, count, stop);
    return affected;
  }

  Catalog loadCatalog(const std::stop_token& stop) override {
    auto ofRelations = [&](std::string_view select) {
      return fetch({fmt::format("{}{}", text::relations_sql, select)}, stop);
    };
    CatalogRows rows{ofRelations(text::tables_sql), ofRelations(text::columns_sql),
                     ofRelations(text::keys_sql)};
    if (hasRules_)
      rows.kin = ofRelations(text::kin_sql);
    std::vector<NameParts> searchPath;
    for (std::string& schema : fetch({"SELECT unnest(current_schemas(false))"}, stop).texts())
      searchPath.push_back({std::move(schema)});
    return {rows.assemble(), std::move(searchPath), fetch({std::string(text::functions_sql)}, stop).texts()};
  }

  /// While the snapshot stays the same, nothing at all has been committed.
  std::string catalogVersion(const std::stop_token& stop) override {
    std::string snapshot =
        fetch({"SELECT concat(pg_current_snapshot(), current_schemas(false))"}, stop).scalar();
    if (snapshot != versionSnapshot_) {
      version_ = fetch({std::string(text::version_sql)}, stop).scalar();
      versionSnapshot_ = std::move(snapshot);
    }
    return version_;
  }

  std::vector<std::string> excessPrivileges(const std::stop_token& stop) override {
    return fetch({std::string(text::privileges_sql)}, stop).texts();
  }

  void interrupt() override { session_.cancel(); }
  void sever() override { session_.sever(); }
  bool reusable() override { return session_.usable(); }

private:
  void runJudged(const sql::Statement& statement, bool commits, const Session::Consumer& consume,
                 const std::stop_token& stop) {
    std::vector<Mention> mentions = layers_.verdict ? mentionsIn(statement) : std::vector<Mention>();
    Transaction transaction{.statement = {std::string(statement.text)}, .commits = commits};
    if (!verdict_.needsInquiry(mentions)) {
      Clock::time_point now = Clock::now();
      transaction.preludes = verdict_.tripwires(mentions, now);
      if (session_.run(transaction, consume, stop)) {
        verdict_.passed(mentions, now);
        return;
      }
      transaction.preludes.clear();
    }
    verdict_.judge(mentions, fetch(verdict_.inquiry(mentions), stop));
    session_.run(transaction, consume, stop);
  }

  /// For our own statements, whose columns all have types that need no learning.
  CollectedRows fetch(Request request, const std::stop_token& stop) {
    CollectedRows rows;
    ResultReader reader(types_, rows);
    // Estimates over the catalog run high enough to have it compiled, which takes longer than running it.
    session_.run({.preludes = {{"SET LOCAL jit = off"}}, .statement = std::move(request)},
                 std::bind_front(&ResultReader::take, &reader), stop);
    return rows;
  }

  Session session_;
  Types types_;
  Verdict verdict_;
  Layers layers_;
  bool hasRules_;
  std::string versionSnapshot_;
  std::string version_;
};

class PostgresqlDriver final : public Driver {
public:
  explicit PostgresqlDriver(const DriverContext& context) : context_(context) {}

  const sql::Dialect& dialect() const override { return sql::dialectOf(sql::Language::PostgreSQL); }

  std::unique_ptr<Connection> connect(Intent intent, const std::stop_token& stop) override {
    return std::make_unique<PostgresqlConnection>(context_, intent, stop);
  }

  std::string readOnlyGrants() const override { return std::string(text::grants_sql); }

private:
  DriverContext context_;
};

} // namespace
} // namespace postgresql

std::unique_ptr<Driver> makePostgresqlDriver(const DriverContext& context) {
  return std::make_unique<postgresql::PostgresqlDriver>(context);
}

} // namespace dbmcp
