#include "import/import.h"

#include "base/secrets.h"
#include "config/file_names.h"
#include "drivers/files/shelf.h"
#include "drivers/files/store.h"
#include "import/target.h"

#include <ranges>

namespace dbmcp::importing {
namespace {

using files::ShelvedTable;
using files::spelling;

std::vector<std::string> namesOf(const std::vector<Column>& columns) {
  return columns | std::views::transform(&Column::name) | std::ranges::to<std::vector>();
}

/// SQLite keeps whatever name was declared, such as NVARCHAR(40).
bool holdsText(std::string_view type) {
  std::string name = lower(type.substr(0, type.find('(')));
  return !type.ends_with(']') && (name.contains("char") || name.contains("text") || name.contains("clob"));
}

/// One table of a file, in a DuckDB instance that may also reach the database.
class Reading {
public:
  Reading(SourceSettings source, const Settings& settings, const std::string& sheet)
      : source_(std::move(source)), context_{source_, settings, clock_, {.readOnly = false}},
        shelf_(context_, files::listFiles(source_.path), nullptr), table_(choose(sheet)) {
    if (!table_.content->failure.empty())
      throw Error(Failure::Invalid, "{}", table_.content->failure);
  }

  const Table& table() const { return table_.table; }
  const files::FileTable& content() const { return *table_.content; }
  duckdb_v2_instance_handle instance() const { return shelf_.instance(); }
  void load() { shelf_.load(table_, {}); }

private:
  const ShelvedTable& choose(const std::string& sheet) {
    std::vector<const ShelvedTable*> tables = shelf_.survey([](const files::Listed&) { return true; }, {});
    std::vector<std::string> names;
    std::erase_if(tables, [&](const ShelvedTable* each) {
      names.push_back(each->table.name());
      return sheet.empty() ? each->content->incidental
                           : !equalsIgnoringCase(sheet, names.back()) &&
                                 !equalsIgnoringCase(sheet, each->content->part);
    });
    if (names.empty())
      throw Error(Failure::Invalid, "{} has no file that can be read.", source_.path.string());
    if (tables.size() != 1)
      throw Error(Failure::Invalid, "{} holds these tables: {}. Name one with --sheet.",
                  source_.path.string(), join(names, ", "));
    return *tables.front();
  }

  SourceSettings source_;
  AlarmClock clock_;
  DriverContext context_;
  files::Shelf shelf_;
  const ShelvedTable& table_;
};

class Import {
public:
  Import(const ImportRequest& request, const Settings& settings, const SourceSettings& database,
         const fs::path& path)
      : request_(request) {
    SourceSettings source = parseSource(request.file, {}, "files");
    for (;;) {
      target_.reset();
      session_.reset();
      reading_ = std::make_unique<Reading>(source, settings, request.sheet);
      reading_->load();
      name_ = request.table.empty() ? reading_->table().name() : request.table;
      session_ = std::make_unique<duckdb::Session>(reading_->instance());
      target_ = (database.engine == "sqlite" ? sqliteTarget : duckdbTarget)(*session_, path, name_);
      existing_.columns = target_->columns();
      if (!keepAsText(source.address.options[reading_->table().name() + ".text"],
                      source.address.options["text"]))
        break;
    }
  }

  std::string run() {
    std::vector<std::string> remarks = reading_->content().notes;
    remarks.append_range(reading_->content().warnings);
    std::string query = rowsToAdd();
    if (existing_.columns.empty())
      create(remarks);
    else
      checkFit();
    std::int64_t added = target_->append(query, columns(), request_.keys);
    std::int64_t left = reading_->content().rows - added;
    std::string report = fmt::format("{} {} {} row{}", existing_.columns.empty() ? "Created" : "Appended to",
                                     name_ + ':', added, added == 1 ? "" : "s");
    if (!request_.keys.empty())
      report += fmt::format(", and {} left out as duplicate{}", left, left == 1 ? "" : "s");
    remarks.insert(remarks.begin(), report + '.');
    return join(remarks, "\n") + '\n';
  }

private:
  const std::vector<Column>& columns() const { return reading_->table().columns; }
  std::string from() const { return "memory.main." + spelling(reading_->table().name()); }

  /// What goes into a column of text must be as it was written: 1.5, and not 1.50. Returns whether the file
  /// has to be read again for that.
  bool keepAsText(std::string& patterns, const std::string& general) {
    if (std::exchange(readAgain_, true) || !reading_->content().feed)
      return false;
    std::string more;
    for (const Column& column : columns())
      if (const Column* old = existing_.column(column.name);
          old && column.type != "VARCHAR" && holdsText(old->type))
        more += ',' + replaceAll(column.name, ",", "?");
    patterns = (patterns.empty() ? general : patterns) + more;
    return !more.empty();
  }

  /// Of the rows that share a key, the first. A key with a null is like no other, as in SQL.
  std::string rowsToAdd() const {
    if (request_.keys.empty())
      return "FROM " + from();
    std::vector<std::string> keys;
    for (const std::string& key : request_.keys) {
      if (!reading_->table().column(key))
        throw Error(Failure::Invalid, "The key '{}' is not a column of the file.{} They are: {}.", key,
                    didYouMean(key, namesOf(columns())), join(namesOf(columns()), ", "));
      keys.push_back(spelling(key));
    }
    return fmt::format(
        R"(SELECT {} FROM (SELECT *, row_number() OVER () AS "its line" FROM {}) QUALIFY )"
        R"(row_number() OVER (PARTITION BY {} ORDER BY "its line") = 1 OR {} IS NULL ORDER BY "its line")",
        listOf(columns()), from(), join(keys, ", "), join(keys, " IS NULL OR "));
  }

  /// A value that a column of this type would change.
  std::optional<std::string> misfit(const Column& column, const std::string& type) const {
    std::string condition = target_->changes(column, type);
    if (condition.empty())
      return std::nullopt;
    std::vector<std::string> found = session_
                                         ->collect(fmt::format("SELECT {}::VARCHAR FROM {} WHERE {} LIMIT 1",
                                                               spelling(column.name), from(), condition))
                                         .texts();
    return found.empty() ? std::nullopt : std::optional(abbreviate(found.front(), 60));
  }

  void create(std::vector<std::string>& remarks) {
    std::vector<std::string> definitions;
    for (const Column& column : columns()) {
      std::vector<std::string> types = target_->typesFor(column);
      std::optional<std::string> changed = misfit(column, types.front());
      if (changed)
        remarks.push_back(fmt::format("{} is {}, since as a number '{}' would change.", column.name,
                                      types.back(), *changed));
      else if (std::string caveat = target_->caveat(column); !caveat.empty())
        remarks.push_back(caveat);
      definitions.push_back(spelling(column.name) + ' ' + (changed ? types.back() : types.front()));
    }
    target_->create(fmt::format("({})", join(definitions, ", ")));
  }

  void checkFit() const {
    std::vector<std::string> names = namesOf(existing_.columns);
    for (const Column& column : columns()) {
      const Column* old = existing_.column(column.name);
      if (!old)
        throw Error(Failure::Invalid, "The table {} has no column '{}'.{} It has: {}.", name_, column.name,
                    didYouMean(column.name, names), join(names, ", "));
      if (std::optional<std::string> changed = misfit(column, old->type))
        throw Error(Failure::Invalid, "The column {} of {} is {}, which cannot hold '{}' unchanged.",
                    old->name, name_, old->type, *changed);
    }
  }

  const ImportRequest& request_;
  std::string name_;
  Table existing_;
  bool readAgain_ = false;
  std::unique_ptr<Reading> reading_;
  std::unique_ptr<duckdb::Session> session_;
  std::unique_ptr<Target> target_;
};

} // namespace
} // namespace dbmcp::importing

std::string dbmcp::importFile(const ImportRequest& request, const Settings& settings) {
  SourceSettings database = parseSource(request.into);
  if ((database.engine != "sqlite" && database.engine != "duckdb") || database.path.empty())
    throw Error(Failure::Invalid,
                "--into takes a SQLite or DuckDB file, such as data.sqlite or data.duckdb.");
  // A new database is made beside its place, and appears there only once it is whole.
  bool fresh = !stampOf(database.path);
  fs::path path = fresh ? fs::path(database.path) += ".import-" + randomToken().substr(0, 8) : database.path;
  std::error_code error;
  if (!fs::is_directory(path.parent_path(), error))
    throw Error(Failure::Invalid, "There is no folder {}.", path.parent_path().string());
  AtExit removeDraft([&] {
    if (std::error_code ignored; fresh)
      fs::remove(path, ignored);
  });
  try {
    std::string report = importing::Import(request, settings, database, path).run();
    if (fresh)
      fs::create_hard_link(path, database.path, error);
    if (error)
      throw Error(Failure::Unavailable, "Cannot create {}: {}.", database.path.string(), error.message());
    return report;
  } catch (const Error& failure) {
    throw Error(failure.failure(), "{}\nNothing was imported.", failure.what());
  }
}
