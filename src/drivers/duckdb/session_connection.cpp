#include "drivers/duckdb/session_connection.h"

#include "drivers/duckdb/verdict.h"

namespace dbmcp::duckdb {

void SessionConnection::interrupt() {
  std::scoped_lock lock(mutex_);
  if (session_)
    session_->interrupt();
}

std::function<void(duckdb_v2_instance_handle)>
SessionConnection::inSession(std::function<void(const Session&)> work) {
  return [this, work = std::move(work)](duckdb_v2_instance_handle instance) {
    Session session(instance);
    setSession(&session);
    AtExit forget([&] { setSession(nullptr); });
    work(session);
  };
}

Statement SessionConnection::parseOne(const Session& session, std::string_view text) {
  std::vector<Statement> statements = session.parse(text);
  if (statements.size() != 1)
    throw Error(Failure::Refused, "Refused: DuckDB does not read this as exactly one statement.");
  return std::move(statements.front());
}

void SessionConnection::stream(const Session& session, const ApprovedQuery& query, Layers layers,
                               RowSink& rows) {
  Statement statement = parseOne(session, query.text());
  if (layers.verdict)
    checkReads(session, statement, query);
  session.stream(statement, rows);
}

void SessionConnection::setSession(const Session* session) {
  std::scoped_lock lock(mutex_);
  session_ = session;
}

} // namespace dbmcp::duckdb
