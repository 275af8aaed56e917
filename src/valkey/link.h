// One connection to Valkey. hiredis connects and reads the replies; the bytes go through a net::Stream,
// since hiredis keeps its TLS in another library. One thread at a time may use a Link.
#pragma once

#include "base/error.h"
#include "base/handle.h"
#include "config/source_settings.h"
#include "net/stream.h"
#include "valkey/valkey.h"

#include <hiredis/hiredis.h>

namespace dbmcp::valkey {

struct Server {
  /// Throws Failure::Invalid.
  explicit Server(const std::string& url);

  Address address;
  std::optional<net::TlsClient> tls;
};

/// Failures are Failure::Unavailable, and leave it unusable.
class Link {
public:
  Link(const Server& server, std::chrono::milliseconds patience);

  Valkey::Reply send(const Valkey::Words& command, std::chrono::milliseconds patience);
  std::string ownAddress() const;

private:
  Error broken() const;

  Handle<redisContext, redisFree> context_;
  net::Stream stream_;
};

} // namespace dbmcp::valkey
