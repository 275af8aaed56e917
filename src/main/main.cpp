#include "base/log.h"
#include "demo/seed.h"
#include "drivers/chdb/chdb_driver.h"
#include "main/command_help.h"
#include "main/command_line.h"
#include "main/engines.h"
#include "query/sources.h"
#include "server/reloader.h"
#include "server/server.h"
#include "setup/client_settings.h"
#include "setup/doctor.h"
#include "setup/index_command.h"
#include "setup/new_settings.h"
#include "setup/password_command.h"

#include <csignal>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace dbmcp {
namespace {

using Command = CommandLine::Command;

int seed(const CommandLine& line) {
  std::string report;
  if (!line.seedMongodb.empty())
    report = seedMongodb(line.seedMongodb);
  else
    report = line.seedDatabase.empty() ? seedDemo(line.seedFolder) : seedShop(line.seedDatabase);
  fmt::print("{}", line.quiet ? "" : report);
  return EXIT_SUCCESS;
}

int init(const CommandLine& line, const Settings& settings) {
  if (line.desktopClient.empty()) {
    fmt::print("{}", writeNewSettings(line.initFolder, line.initFrom, line.arguments, settings, makeDriver));
    return EXIT_SUCCESS;
  }
  auto [block, advice] = clientSettings(line.desktopClient, line.wsl, line.arguments, settings);
  fmt::print(stderr, "{}", advice);
  fmt::print("{}", block);
  return EXIT_SUCCESS;
}

int curate(const CommandLine& line, const Settings& settings) {
  AlarmClock clock;
  if (line.curation.action == "add")
    fmt::print("{}", addExample(line.curation, Sources(settings, clock, makeDriver)));
  else
    fmt::print("{}", (line.command == Command::Examples ? curateExamples : curateCorrections)(line.curation,
                                                                                              settings));
  return EXIT_SUCCESS;
}

Settings settingsOf(const CommandLine& line) {
  Arguments arguments = line.arguments;
  if (!line.evaluation.databases.empty())
    arguments.sources.append_range(eval::databasesIn(line.evaluation.databases));
  return loadSettings(arguments, processEnvironment(), fs::current_path());
}

int withSources(const CommandLine& line, const Settings& settings) {
  const Command command = line.command;
  AlarmClock clock;
  if (command == Command::Doctor || command == Command::Index || command == Command::Describe) {
    Sources sources(settings, clock, makeDriver);
    if (command == Command::Doctor)
      return runDoctor(sources);
    return command == Command::Index ? runIndex(sources) : runDescribe(sources);
  }
  // Only the page invites an upload, so a plain server with nothing to serve is more likely a slip.
  auto servable = [&](Settings loaded) {
    if (!line.gui && !loaded.allowAddingSources)
      requireSources(loaded);
    return loaded;
  };
  Toolbox toolbox(servable(settings), clock, makeDriver);
  std::optional<Reloader> reloader;
  if (settings.transport == "http")
    reloader.emplace(toolbox, [&] { return servable(settingsOf(line)); });
  return runServer(settings, toolbox, clock,
                   {.page = line.gui, .anyPort = line.gui && !line.arguments.flags.contains("--port")});
}

int run(const CommandLine& line, Redactor& redact) {
  if (line.command == Command::Seed)
    return seed(line);
  if (line.command == Command::HashPassword)
    return runHashPassword();
  if (line.command == Command::Completions || line.command == Command::Reference) {
    fmt::print("{}", line.command == Command::Reference ? reference() : completionScript(line.shell));
    return EXIT_SUCCESS;
  }
  const Settings settings = settingsOf(line);
  redact = settings.redact;
  if (line.command == Command::Client)
    return client::runClient(settings, line.client);
  if (settings.logFormat == "json")
    logAsJson();
  for (const std::string& warning : settings.warnings)
    warn(warning);
  if (line.command == Command::Eval)
    return eval::run(line.evaluation, settings, makeDriver);
  if (line.command == Command::Import) {
    fmt::print("{}", importFile(line.importRequest, settings));
    return EXIT_SUCCESS;
  }
  if (line.command == Command::Corrections || line.command == Command::Examples)
    return curate(line, settings);
  return line.command == Command::Init ? init(line, settings) : withSources(line, settings);
}

/// By default each large reply's memory goes back to the kernel, and faulting it in again for the next takes
/// a quarter of that call's time.
void keepFreedMemory() {
#ifdef __GLIBC__
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread yet.
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 8 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
#endif
}

} // namespace
} // namespace dbmcp

int main(int count, char** words) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  dbmcp::keepFreedMemory();
  std::span arguments(words, static_cast<std::size_t>(count));
  dbmcp::hostChdbIfAsked(arguments);
  dbmcp::Redactor redact;
  try {
    auto line = dbmcp::parseCommandLine(arguments);
    return line ? dbmcp::run(*line, redact) : line.error();
  } catch (const std::exception& error) {
    dbmcp::warn(redact(error.what()));
    return EXIT_FAILURE;
  }
}
