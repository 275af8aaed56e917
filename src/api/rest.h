// The REST face, which openapi.yaml describes. It keeps no conversation. Every connection's thread calls it.
#pragma once

#include "net/http_connection.h"
#include "query/call.h"

#include <memory>

namespace dbmcp {
class Toolbox;
} // namespace dbmcp

namespace dbmcp::api {

class Models;
class Request;

struct Route {
  std::string_view method;
  std::string_view path; ///< With a `*` at its end, a prefix.
  void (*handle)(Request&);
  bool open = false; ///< It needs no token.
};

std::span<const Route> routes();

class Rest {
public:
  /// Both must outlive it.
  Rest(Toolbox& toolbox, AlarmClock& clock);
  Rest(const Rest&) = delete;
  Rest& operator=(const Rest&) = delete;
  ~Rest();

  /// Replies, or throws a net::Refusal. Only an open route may have no caller.
  void serve(const Route& route, net::HttpExchange& http, const std::optional<Caller>& caller);

private:
  Toolbox& toolbox_;
  AlarmClock& clock_;
  std::unique_ptr<Models> models_;
};

} // namespace dbmcp::api
