#include "client/client.h"

#include "agent/model_choice.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "client/session.h"

#include <poll.h>

namespace dbmcp::client {
namespace {

class Program {
public:
  explicit Program(const Settings& settings) : settings_(settings), console_(settings.redact, interrupts_) {}

  int run(const ClientOptions& options) {
    attempt([&] {
      if (options.mode != Mode::Commands)
        agent::chooseModel(settings_);
      Session session(settings_, options.mode, console_, interrupts_.token());
      if (options.query)
        session.run(trim(*options.query), interrupts_.token());
      else if (::isatty(STDIN_FILENO))
        runPrompt(session);
      else
        runScript(session);
    });
    if (int signal = endingSignal())
      return 128 + signal;
    return failed_ ? 1 : 0;
  }

private:
  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      failed_ = true;
      if (interrupts_.signal() != 0)
        console_.say("Cancelled.");
      else if (!console_.readerLeft())
        console_.say(fmt::format("Error: {}", error.what()));
    }
  }

  int endingSignal() { return console_.readerLeft() ? SIGPIPE : interrupts_.signal(); }

  /// Returns false when there is no more to do.
  bool runLine(Session& session, std::string_view line) {
    bool more = true;
    if (!line.empty())
      attempt([&] { more = session.run(line, interrupts_.token()); });
    return more;
  }

  void runScript(Session& session) {
    constexpr std::size_t maxLineBytes = 1U << 20U;
    LineReader reader(STDIN_FILENO, maxLineBytes);
    do {
      while (std::optional<LineReader::Line> line = reader.take()) {
        if (line->tooLong)
          throw Error(Failure::Invalid, "A line of input is longer than the limit of {} MiB.",
                      maxLineBytes >> 20U);
        if (!runLine(session, trim(line->text)) || endingSignal() != 0)
          return;
      }
      awaitDescriptor(STDIN_FILENO, POLLIN, interrupts_.token());
    } while (reader.receive());
  }

  void runPrompt(Session& session) {
    LineEditor editor(settings_.stateDir / "history",
                      [&](std::string_view line) { return session.complete(line, interrupts_.token()); });
    attempt([&] { session.greet(interrupts_.token()); });
    for (interrupts_.resume(); endingSignal() == 0; interrupts_.resume()) {
      std::optional<std::string> line = editor.read(interrupts_.token());
      if (!line || !runLine(session, *line))
        break;
    }
    failed_ = false; // The user has seen each error, and moved on.
  }

  const Settings& settings_;
  Interrupts interrupts_;
  Console console_;
  bool failed_ = false;
};

} // namespace

int runClient(const Settings& settings, const ClientOptions& options) {
  return Program(settings).run(options);
}

} // namespace dbmcp::client
