#include "client/grid.h"

#include "base/csv.h"
#include "base/error.h"
#include "base/text.h"
#include "client/printable.h"

#include <algorithm>

namespace dbmcp::client {
namespace {

struct Column {
  std::vector<std::string> cells; ///< The heading, then the rows.
  std::size_t width = 0;
  bool numeric = true;

  void add(std::string_view text) {
    width = std::max(width, displayWidth(cells.emplace_back(printableLine(text))));
  }
};

std::vector<Column> columnsOf(const Grid& grid) {
  std::vector<Column> columns(grid.columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].add(grid.columns[i]);
    for (const json::value& row : grid.rows) {
      const json::value& cell = row.get_array()[i];
      columns[i].add(textOf(cell));
      columns[i].numeric = columns[i].numeric && (cell.is_null() || spellsNumber(columns[i].cells.back()));
    }
  }
  return columns;
}

/// Pads the line with nothing at its end.
void appendLine(std::string& out, const std::vector<Column>& columns, std::size_t line) {
  for (const Column& column : columns) {
    const std::string& cell = column.cells[line];
    std::size_t padding = column.width - displayWidth(cell);
    bool last = &column == &columns.back();
    if (column.numeric)
      out.append(padding, ' ').append(cell);
    else
      out.append(cell).append(last ? 0 : padding, ' ');
    out += last ? "\n" : " │ ";
  }
}

std::string records(const std::vector<Column>& columns, std::size_t count) {
  std::size_t width = 0;
  for (const Column& column : columns)
    width = std::max(width, displayWidth(column.cells.front()));
  std::string out;
  for (std::size_t row = 1; row <= count; ++row) {
    out += fmt::format("── {} ──\n", row);
    for (const Column& column : columns)
      out.append(column.cells.front())
          .append(width - displayWidth(column.cells.front()), ' ')
          .append(" │ " + column.cells[row] + '\n');
  }
  return out;
}

} // namespace

Grid gridOfResult(json::object& result) {
  const json::array* names = arrayAt(result, "columns");
  const json::array* rows = arrayAt(result, "rows");
  auto fits = [&](const json::value& row) {
    return row.is_array() && row.get_array().size() == names->size();
  };
  if (!names || !rows || !std::ranges::all_of(*rows, fits))
    throw Error(Failure::Invalid, "The server's result does not hold columns and rows that match.");
  Grid grid{.rows = std::move(result.at("rows").get_array())};
  for (const json::value& name : *names)
    grid.columns.push_back(textOf(name));
  return grid;
}

Grid gridOfObjects(const json::array& objects, const json::value& absent) {
  Grid grid;
  for (const json::value& object : objects)
    for (const auto& member : object.as_object())
      if (!std::ranges::contains(grid.columns, std::string_view(member.key())))
        grid.columns.emplace_back(member.key());
  for (const json::value& object : objects) {
    json::array row;
    for (const std::string& column : grid.columns) {
      const json::value* cell = object.get_object().if_contains(column);
      row.push_back(cell ? *cell : absent);
    }
    grid.rows.emplace_back(std::move(row));
  }
  return grid;
}

std::string textOf(const json::value& cell) {
  if (cell.is_string())
    return std::string(cell.get_string());
  return cell.is_null() ? "NULL" : toJson(cell);
}

std::string alignedTable(const Grid& grid, std::size_t maxWidth) {
  std::vector<Column> columns = columnsOf(grid);
  std::string rule;
  for (const Column& column : columns)
    rule += fmt::format("{}{:─<{}}", &column == &columns.front() ? "" : "─┼─", "", column.width);
  if (displayWidth(rule) > maxWidth && columns.size() > 1 && !grid.rows.empty())
    return records(columns, grid.rows.size());

  std::string out;
  appendLine(out, columns, 0);
  out += rule + '\n';
  for (std::size_t row = 1; row <= grid.rows.size(); ++row)
    appendLine(out, columns, row);
  return out;
}

std::string csv(const Grid& grid) {
  std::string out;
  appendCsvRecord(out, json::array(grid.columns.begin(), grid.columns.end()));
  for (const json::value& row : grid.rows)
    appendCsvRecord(out, row.get_array());
  return out;
}

} // namespace dbmcp::client
