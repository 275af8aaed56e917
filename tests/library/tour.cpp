// Calls all that the library has, and prints a line for each: `tour SOURCE`, or `tour URL TOKEN`.
#include <db-mcp.h>

#include <future>
#include <iostream>

namespace {

template <typename Work>
std::string failureOf(Work work) {
  try {
    work();
    return "no failure";
  } catch (const db_mcp::Error& error) {
    return error.what();
  }
}

} // namespace

int main(int count, char** words) try {
  auto client = count == 2 ? db_mcp::Client::open({words[1]}, {{"MCP_MAX_ROWS", "10"}})
                           : db_mcp::Client::connect(words[1], words[2]);
  const std::string numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n";
  std::cout << client.tables().size() << '\n';
  std::cout << client.query(numbers + " WHERE i < 3000) SELECT i FROM n").rows.size() << '\n';
  std::cout << client.call("get_schema", R"({"table": "pets"})") << '\n';
  std::cout << failureOf([&] { client.query("DELETE FROM pets"); }) << '\n';
  std::cout << failureOf([&] { client.call("get_schema", "[]"); }) << '\n';
  db_mcp::Answer answer = client.ask("How many pets?");
  std::cout << answer.text << ' ' << answer.evidence.at(0).query << '\n';

  auto endless = std::async(std::launch::async, [&] {
    return failureOf([&] { client.query(numbers + ") SELECT count(*) FROM n"); });
  });
  while (endless.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready)
    client.cancel();
  std::cout << endless.get() << '\n';
  std::cout << client.query("SELECT 1").rows.at(0).at(0).value_or("NULL") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
