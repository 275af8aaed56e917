// Whatever bytes a connection carries, it is served to its end, and the client's address is the proxy's own
// or an IP address that the request holds.
#include "net/stream.h"
#include "server/addressing.h"

#include <sys/socket.h>

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace dbmcp;
  constexpr std::string_view proxy = "192.0.2.1";
  static const Settings settings = [] {
    Settings made;
    made.trustedProxies = {"192.0.2.0/24", "2001:db8::/32"};
    made.corsOrigins = {"http://localhost:*"};
    return made;
  }();
  // No more than a socket takes with nobody reading.
  std::string_view text(data, std::min<std::size_t>(size, 2048));
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    std::abort();
  Descriptor client(ends[0]);
  Descriptor server(ends[1]);
  writeAll(client.get(), text);
  ::shutdown(client.get(), SHUT_WR);

  auto handle = [&](net::HttpExchange& http) {
    std::string_view address = clientAddress(http, settings);
    if (address != proxy &&
        (!text.contains(address) || address.find_first_not_of("0123456789abcdefABCDEF.:") < address.size()))
      std::abort();
    checkAddressing(http, settings);
    if (!answerPreflight(http, settings))
      http.reply(200, http.parameter("name").value_or(http.contentType()).append(http.body()));
  };
  net::Stream stream(server.get(), nullptr, std::chrono::seconds(1));
  net::Activity activity;
  net::serveConnection(stream, proxy, {.bodyBytes = 256}, handle, activity);
  return 0;
}
