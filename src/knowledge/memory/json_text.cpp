#include "knowledge/memory/json_text.h"

#include <utility>

namespace dbmcp {

std::size_t offsetOf(std::string_view text, std::string_view member, std::optional<std::size_t> element) {
  auto after = [&](std::size_t i) { return text.find_first_not_of(" \t\r\n", i + 1); };
  bool inMember = false;
  for (std::size_t i = 0, depth = 0, passed = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      std::size_t start = i;
      while (text[++i] != '"')
        i += text[i] == '\\' ? 1 : 0;
      if (depth == 1 && text[after(i)] == ':')
        inMember = text.substr(start + 1, i - start - 1) == member;
    }
    bool opens = text[i] == '[' || text[i] == '{';
    depth += opens ? 1 : 0;
    depth -= text[i] == ']' || text[i] == '}' ? 1 : 0;
    if (inMember && (!element || (depth == 2 && (opens || text[i] == ',') && passed++ == *element)))
      return after(i);
  }
  return 0;
}

void appendIndented(std::string& out, const json::value& value, std::size_t depth) {
  const char* separator = "\n";
  auto startLine = [&](std::size_t level) -> std::string& {
    return out.append(std::exchange(separator, ",\n")).append(2 * level, ' ');
  };
  if (const json::object* object = value.if_object(); object && !object->empty()) {
    out += '{';
    for (const auto& [key, member] : *object) {
      appendJsonString(startLine(depth + 1), key);
      appendIndented(out += ": ", member, depth + 1);
    }
    out.append("\n").append(2 * depth, ' ') += '}';
  } else if (const json::array* array = value.if_array(); array && !array->empty()) {
    out += '[';
    for (const json::value& element : *array)
      appendIndented(startLine(depth + 1), element, depth + 1);
    out.append("\n").append(2 * depth, ' ') += ']';
  } else {
    std::size_t start = out.size();
    appendJson(out, value);
    if (value.is_double() && out.find_first_of(".e", start) == std::string::npos)
      out += ".0";
  }
}

} // namespace dbmcp
