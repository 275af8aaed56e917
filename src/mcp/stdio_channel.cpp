#include "base/latch.h"
#include "base/line_reader.h"
#include "mcp/channel.h"

namespace dbmcp::mcp {
namespace {

class StdioChannel : public Channel {
public:
  explicit StdioChannel(const Command& command) : server_(command) {}

  ~StdioChannel() override {
    server_.closeInput();
    server_.wait(exitPatience);
  }

  void request(const json::object& message, const Revision* revision, const Receiver& receive,
               const std::stop_token& stop) override {
    post(message, revision);
    for (;;) {
      json::value received = parseJson(nextLine(stop), "The server's output");
      if (received.is_object() && receive(received.get_object()))
        return;
    }
  }

  void post(const json::object& message, const Revision*) override {
    if (!server_.write(toJson(message) + '\n'))
      throw serverHasGone();
  }

  bool isHttp() const override { return false; }

private:
  static constexpr std::chrono::seconds exitPatience{1};

  std::string_view nextLine(const std::stop_token& stop) {
    std::optional<LineReader::Line> line;
    while (!(line = output_.take())) {
      if (stop.stop_possible() && !waitToRead(server_.output(), stop))
        throw Error(Failure::Cancelled, "The request was cancelled.");
      if (!output_.receive())
        throw serverHasGone();
    }
    if (line->tooLong)
      throw Error(Failure::Invalid, "The server's reply is larger than the limit of {} GiB.",
                  maxReplyBytes >> 30U);
    return line->text;
  }

  Error serverHasGone() {
    if (std::optional<int> status = server_.wait(exitPatience))
      return {Failure::Disconnected, "The server exited with status {}.", *status};
    return {Failure::Disconnected, "The server closed its end of the connection."};
  }

  Process server_;
  LineReader output_{server_.output(), maxReplyBytes};
};

} // namespace

std::unique_ptr<Channel> openStdioChannel(Command server) {
  server.piped = true;
  server.ownSession = true;
  return std::make_unique<StdioChannel>(server);
}

} // namespace dbmcp::mcp
