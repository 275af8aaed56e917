#include "config/file_names.h"

#include "base/text.h"

#include <algorithm>
#include <array>

namespace dbmcp {
namespace {

struct Extension {
  std::string_view text;
  FileFormat format;
};

constexpr auto extensions = std::to_array<Extension>({
    {".csv", FileFormat::Delimited},
    {".tsv", FileFormat::Delimited},
    {".tab", FileFormat::Delimited},
    {".psv", FileFormat::Delimited},
    {".json", FileFormat::Json},
    {".jsonl", FileFormat::JsonLines},
    {".ndjson", FileFormat::JsonLines},
    {".parquet", FileFormat::Parquet},
    {".pq", FileFormat::Parquet},
    {".xlsx", FileFormat::Workbook},
    {".xlsm", FileFormat::Workbook},
    {".xls", FileFormat::OtherWorkbook},
    {".xlsb", FileFormat::OtherWorkbook},
    {".ods", FileFormat::OtherWorkbook},
});

fs::path withoutGzip(const fs::path& path) {
  return equalsIgnoringCase(path.extension().native(), ".gz") ? path.stem() : path.filename();
}

} // namespace

std::optional<FileFormat> formatOf(const fs::path& path) {
  const auto* found =
      std::ranges::find(extensions, lower(withoutGzip(path).extension().native()), &Extension::text);
  return found == extensions.end() ? std::nullopt : std::optional(found->format);
}

std::string stemOf(const fs::path& path) { return withoutGzip(path).stem(); }

bool isFile(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

bool hasWildcards(std::string_view path) { return path.find_first_of("*?[") != std::string_view::npos; }

fs::path fixedPartOf(const fs::path& glob) {
  fs::path fixed = glob;
  while (hasWildcards(fixed.native()) && !stampOf(fixed))
    fixed = fixed.parent_path();
  return fixed;
}

bool isIdentifier(std::string_view text) {
  return !text.empty() && !isDigit(text[0]) && std::ranges::all_of(text, isWordCharacter);
}

std::string identifierFrom(std::string_view text, bool anyLetters) {
  if (isIdentifier(text))
    return std::string(text);
  std::string name;
  for (char c : text)
    if (isLetter(c) || isDigit(c) || (anyLetters && static_cast<unsigned char>(c) >= 0x80))
      name += lower(c);
    else if (!name.empty() && !name.ends_with('_'))
      name += '_';
  if (name.ends_with('_'))
    name.pop_back();
  if (name.empty())
    return "db";
  return isDigit(name[0]) ? "db_" + name : name;
}

} // namespace dbmcp
