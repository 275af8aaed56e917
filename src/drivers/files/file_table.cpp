#include "drivers/files/file_table.h"

#include "base/text.h"
#include "config/file_names.h"
#include "drivers/files/delimited.h"
#include "drivers/files/documents.h"
#include "drivers/files/store.h"
#include "drivers/files/workbook.h"

#include <set>

namespace dbmcp::files {

void makeNamesUnique(std::vector<Column>& columns) {
  std::set<std::string> written;
  std::set<std::string> given;
  std::map<std::string, int> copies;
  for (const Column& column : columns)
    written.insert(lower(column.name));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    std::string& name = columns[i].name;
    if (!name.empty() && given.insert(lower(name)).second)
      continue;
    std::string base = name.empty() ? fmt::format("column{}", i + 1) : name;
    name = base;
    for (int& copy = copies.try_emplace(base, 1).first->second; !written.insert(lower(name)).second;)
      name = fmt::format("{}_{}", base, ++copy);
  }
}

std::vector<FileTable> surveyFile(const Input& input, const std::stop_token& stop) {
  std::string signature = signatureOf(input);
  if (signature.empty())
    throw input.fault(0, "it is empty");
  FileFormat format = formatOf(input.path).value_or(FileFormat::Delimited);
  if (signature == "PAR1" || format == FileFormat::Parquet)
    return {
        {.scan = fmt::format("read_parquet({}, hive_partitioning = false)", literal(globFor(input.path)))}};
  if (signature == "\xD0\xCF\x11\xE0" || format == FileFormat::OtherWorkbook)
    throw input.fault(0, "only .xlsx workbooks with no password can be read. Save it as one, or as CSV");
  if (signature == "PK\x03\x04" || format == FileFormat::Workbook)
    return surveyWorkbook(input, std::bind_front(openMember, input), stop);
  for (std::string_view start : {"%pdf", "<!do", "<htm", "<?xm"})
    if (equalsIgnoringCase(signature, start))
      throw input.fault(0, "it is a web page, XML or PDF, whatever its name says. Export it again");
  Opener open = [input](const std::stop_token& s) { return openFile(input, s); };
  if (format != FileFormat::Delimited)
    return surveyDocuments(input, open, format == FileFormat::Json, stop);
  std::vector<FileTable> tables = surveyDelimited(input, open, stop);
  if (isGzip(signature))
    tables.front().scan.clear();
  return tables;
}

} // namespace dbmcp::files
