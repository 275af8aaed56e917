#include "base/csv.h"

#include "base/text.h"

namespace dbmcp {
namespace {

bool startsFormula(std::string_view text) {
  std::string_view start = trim(text).substr(0, 1);
  return text.starts_with('\t') || text.starts_with('\r') ||
         (start.find_first_of("=+-@") == 0 && !spellsNumber(text));
}

void appendField(std::string& out, std::string text) {
  if (startsFormula(text))
    text.insert(0, 1, '\'');
  // Semicolons and tabs separate fields in some locales, where what follows one could start a formula.
  if (text.empty() || text.find_first_of("\",\r\n;\t") != std::string::npos ||
      trim(text).size() != text.size())
    out.append("\"").append(replaceAll(text, "\"", "\"\"")).append("\"");
  else
    out += text;
}

} // namespace

bool spellsNumber(std::string_view text) {
  if (text.starts_with('-'))
    text.remove_prefix(1);
  if (text.empty() || !isDigit(text.front()))
    return text == "Infinity" || text == "NaN";
  double ignored = 0;
  const char* end = std::to_address(text.end());
  return std::from_chars(std::to_address(text.begin()), end, ignored).ptr == end;
}

void appendCsvRecord(std::string& out, const json::array& cells) {
  const char* separator = "";
  for (const json::value& cell : cells) {
    out += std::exchange(separator, ",");
    if (!cell.is_null())
      appendField(out, cell.is_string() ? std::string(cell.get_string()) : toJson(cell));
  }
  out += '\n';
}

} // namespace dbmcp
