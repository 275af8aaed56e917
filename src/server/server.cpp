#include "server/server.h"

#include "base/latch.h"
#include "embedded/server.h"
#include "mcp/stdio_transport.h"
#include "net/http_server.h"
#include "server/http_routes.h"
#include "server/toolbox_handlers.h"
#include "version.h"

#include <csignal>

namespace dbmcp {
namespace {

constexpr std::chrono::seconds cancellationPatience{3};

/// A signal handler can reach nothing but a global.
std::atomic<const Latch*> openedBySignals;

/// While it lives, SIGINT and SIGTERM open the latch.
class SignalWatch {
public:
  explicit SignalWatch(const Latch& latch) {
    openedBySignals = &latch;
    handleWith([](int) { openedBySignals.load()->open(); });
  }
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch() { handleWith(SIG_DFL); }

private:
  static void handleWith(void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    for (int signal : {SIGINT, SIGTERM})
      ::sigaction(signal, &action, nullptr);
  }
};

template <typename Transport>
void serveUntil(const Latch& end, mcp::Server& server, std::unique_ptr<Transport> transport) {
  end.wait();
  Alarm giveUp(server.clock, cancellationPatience, [](const std::stop_token&) {
    fmt::println(stderr, "A call did not stop within {} s of being cancelled. Exiting without it.",
                 cancellationPatience.count());
    std::_Exit(EXIT_FAILURE);
  });
  server.calls.stopAll();
  transport.reset();
}

void serveHttpUntil(const Latch& end, mcp::Server& server, const Settings& settings, Toolbox& toolbox) {
  net::Listener listener(settings.host, static_cast<std::uint16_t>(settings.port));
  if (settings.noAuth && !listener.isLoopback())
    throw Error(Failure::Refused,
                "--no-auth works on loopback only, and {} can be reached from other machines. "
                "Leave it out, and give clients the token.",
                settings.host);
  HttpRoutes routes(settings, toolbox, server, "http://" + listener.authority());

  if (!settings.noAuth && settings.authToken.empty())
    fmt::println(stderr, "Clients need the bearer token in {}", httpTokenFile(settings).string());
  fmt::println(stderr, "Serving MCP at http://{}/mcp", listener.authority());
  serveUntil(end, server,
             std::make_unique<net::HttpServer>(
                 std::move(listener), net::HttpLimits{.bodyBytes = mcp::maxRequestBytes}, std::ref(routes)));
}

} // namespace

int runServer(const Settings& settings, Toolbox& toolbox, AlarmClock& clock) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  Latch end;
  SignalWatch signals(end);
  ToolboxHandlers handlers(toolbox);
  mcp::Server server{
      .identity = {settings.serverName, version, std::string(embedded::server::instructions_md)},
      .handlers = handlers,
      .redactor = settings.redact,
      .clock = clock};
  if (settings.transport == "http") {
    serveHttpUntil(end, server, settings, toolbox);
  } else {
    if (::isatty(STDIN_FILENO))
      fmt::println(stderr,
                   "Waiting for an MCP client on standard input. To type queries, run `db-mcp client`.");
    serveUntil(end, server, std::make_unique<mcp::StdioTransport>(server, "stdio", [&] { end.open(); }));
  }
  return EXIT_SUCCESS;
}

} // namespace dbmcp
