// db-mcp as a library, for C++17 and later: the same tools, guard and agent as the program has.
//
// Any number of threads may call a Client at once; its questions take turns. Every failure is a
// db_mcp::Error.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace db_mcp {

/// Its text says what happened and what to do next, and holds no password or key.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// By the names of their variables, such as {"MCP_QUERY_TIMEOUT", "5"}. They come before the environment's.
using Settings = std::map<std::string, std::string>;

struct Table {
  std::string database;
  std::string name;
  std::string kind; ///< Such as "table" or "view".
};

/// Empty for NULL. Text is as stored, a number has every digit, and a nested value is its JSON.
using Value = std::optional<std::string>;

struct Result {
  std::vector<std::string> columns;
  std::vector<std::string> types;
  std::vector<std::vector<Value>> rows;
  std::vector<std::string> warnings; ///< Why the answer is probably wrong.
  std::vector<std::string> notes;    ///< Such as the corrections that apply.
};

struct Answer {
  struct Evidence {
    std::string query;
    std::string result; ///< The JSON that the tool returned, within the caps for a model.
  };

  std::string text;
  std::vector<Evidence> evidence;
};

class Client {
public:
  /// Runs the tools in this process. Each source is `[NAME=]PATH` or `[NAME=]URL`, and is reached at first
  /// use.
  static Client open(const std::vector<std::string>& sources, const Settings& settings = {});
  /// Calls a server over MCP. `url` is such as "https://data.example.com/mcp".
  static Client connect(const std::string& url, const std::string& token, const Settings& settings = {});

  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client();

  /// With `database` empty, those of every source.
  std::vector<Table> tables(const std::string& database = "");
  /// All the rows, or an Error. `database` is needed only if the tables named leave doubt.
  Result query(const std::string& sql, const std::string& database = "");
  /// Any tool, as a model would call it. The arguments and the result are JSON objects.
  std::string call(const std::string& tool, const std::string& arguments = "{}");
  /// Has the model that the settings name answer. A question may refer to earlier ones.
  Answer ask(const std::string& question);

  /// Makes the calls that are running on other threads throw. Later ones are not affected.
  void cancel();

private:
  struct __attribute__((visibility("hidden"))) State;
  explicit Client(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

} // namespace db_mcp

#pragma GCC visibility pop
