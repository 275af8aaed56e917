#include <db-mcp.h>

#include <iostream>

int main(int count, char** words) try {
  if (count != 3)
    throw db_mcp::Error("Usage: example SOURCE SQL");
  auto client = db_mcp::Client::open({words[1]});
  for (const db_mcp::Table& table : client.tables())
    std::cout << table.kind << ' ' << table.name << '\n';

  for (const auto& row : client.query(words[2]).rows) {
    for (const db_mcp::Value& value : row)
      std::cout << value.value_or("NULL") << '\t';
    std::cout << '\n';
  }
} catch (const db_mcp::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
