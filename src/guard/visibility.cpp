#include "guard/visibility.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace dbmcp {
namespace {

using sql::TableReference;
using sql::Token;
using Kind = TableReference::Kind;

bool answersTo(const TableReference& reference, std::string_view name) {
  return (!reference.name.empty() && equalsIgnoringCase(reference.name.back(), name)) ||
         std::ranges::any_of(reference.aliases,
                             [&](const std::string& a) { return equalsIgnoringCase(a, name); });
}

/// A table of the catalog that the statement may be reading.
struct Use {
  const TableReference* reference;
  const Table* table;
  std::vector<std::string> hidden;
};

/// Names are compared without regard to case or scope. That refuses a few honest statements, which can be
/// reworded, and makes the proof independent of how each engine resolves a name.
class Proof {
public:
  Proof(const sql::Statement& statement, const Rules& rules, const Policy& policy)
      : t_(statement.tokens), outline_(statement.outline), dialect_(*statement.dialect), rules_(rules),
        permissions_(policy.permissions), catalog_(*policy.catalog), inReference_(t_.size()) {}

  void check(Intent intent) {
    checkVerbs(intent);
    if (outline_.tables.size() > maxTables)
      throw Error(Failure::Refused, "Refused: with access rules, a statement may name at most {} tables.",
                  maxTables);
    for (const TableReference& reference : outline_.tables)
      resolve(reference);
    if (!outline_.complete)
      throw Error(Failure::Refused,
                  "Refused: this source has access rules, and it is not certain which tables "
                  "the statement reads. Name each after FROM or JOIN, with a plain alias.");
    noteAliases();
    for (std::size_t i = 0; i < t_.size(); ++i) {
      checkSpelling(i);
      if (t_[i].isName())
        checkName(i);
    }
    for (const Use& use : restricted_)
      checkImplicitColumns(use, intent);
  }

private:
  static constexpr std::size_t maxTables = 1000;

  void checkVerbs(Intent intent) const {
    for (std::size_t verb : outline_.verbs) {
      if (t_[verb].isAny("explain show pragma call exists") ||
          (t_[verb].isAny("describe desc") && outline_.verbs.size() > 1))
        throw Error(Failure::Refused,
                    "Refused: {} could reveal what this source's access rules hide. Use list_tables and "
                    "get_schema.",
                    upper(t_[verb].text));
      if (intent == Intent::Write && !t_[verb].isAny("insert update delete merge replace with select values"))
        throw Error(Failure::Refused,
                    "Refused: {} could undo this source's access rules. With them, only rows can be changed.",
                    upper(t_[verb].text));
    }
  }

  void resolve(const TableReference& reference) {
    for (std::size_t i = reference.firstToken; i < std::min(reference.endToken, t_.size()); ++i)
      inReference_[i] = true;
    if (reference.kind == Kind::Function && !rules_.pureTableFunctions.contains(reference.name.back()) &&
        !admitsFunction(permissions_, reference.name.back()))
      throw functionRefusal(reference.name.back(), "could read what the access rules hide");
    if (reference.kind == Kind::Function || reference.kind == Kind::Derived || reference.name.empty())
      return;

    // A CTE is judged as the table of the same name too, since engines differ on which of them is meant.
    std::vector<const Table*> tables = catalog_.matching(reference.name);
    if (reference.name.size() == 1)
      std::erase_if(tables, [&](const Table* table) { return !catalog_.onSearchPath(table->path); });
    bool exists = !tables.empty() || reference.kind == Kind::Cte ||
                  rules_.emptyTables.contains(join(reference.name, "."));
    if (!exists || std::ranges::any_of(tables, [&](const Table* t) { return hidesTable(permissions_, *t); }))
      throw UnknownName(Failure::UnknownTable, join(reference.name, "."));

    (tables.empty() ? aliases_ : known_).insert(lower(reference.name.back()));
    for (const Table* table : tables) {
      Use use{&reference, table};
      for (const Column& column : table->columns)
        if (hidesColumn(permissions_, *table, column.name))
          use.hidden.push_back(column.name);
        else
          known_.insert(lower(column.name));
      if (!use.hidden.empty())
        restricted_.push_back(std::move(use));
    }
  }

  void noteAliases() {
    for (const TableReference& reference : outline_.tables)
      for (const std::string& alias : reference.aliases)
        aliases_.insert(lower(alias));
    for (std::size_t i = 0; i < t_.size(); ++i)
      if (t_[i].isName() && (t_[i - 1].is("as") || followsValue(i)) && !inCast(i))
        aliases_.insert(lower(t_[i].value()));
  }

  /// As an alias without AS does, and the unit in `INTERVAL '1' year` or `extract(year FROM ...)`.
  bool followsValue(std::size_t i) const {
    const Token& before = t_[i - 1];
    return before.kind == Token::Kind::Number || before.kind == Token::Kind::String || before.is(')') ||
           (before.is('(') && t_[i - 2].is("extract"));
  }

  bool inCast(std::size_t i) const {
    return t_[i - 1].is(':') || (t_[i + 1].is(')') && t_[t_[i + 1].partner - 1].isAny("cast try_cast"));
  }

  /// SQLite and DuckDB take a string for a name in many places, and a string has spellings that a name has
  /// not.
  void checkSpelling(std::size_t i) const {
    bool stringAsName = t_[i].kind == Token::Kind::String && dialect_.stringsNameTables &&
                        (inReference_[i] || t_[i - 1].is('.') || t_[i + 1].is('('));
    if (t_[i].is("using") && t_[i + 1].is('('))
      for (std::size_t k = i; k < t_[i + 1].partner; ++k)
        stringAsName |= t_[k].kind == Token::Kind::String && dialect_.stringsNameTables;
    if (stringAsName || (t_[i].kind == Token::Kind::QuotedName && t_[i].text.size() == 2))
      throw Error(Failure::Refused,
                  "Refused: with access rules, a name cannot be empty or written as a string.");
  }

  void checkName(std::size_t i) const {
    std::string name = t_[i].value();
    std::string lowered = lower(name);
    bool called = t_[i + 1].is('(');
    bool known = known_.contains(lowered);
    if ((rules_.revealingNames.contains(name) && (called || !known)) ||
        (t_[i + 1].is('.') && rules_.revealingNames.contains(name + '.')))
      refuseUnlessAdmitted(name, called);
    // PostgreSQL calls a function on a row when it is written as a column: `pets.describe`.
    if ((called || (t_[i - 1].is('.') && !known)) &&
        std::ranges::any_of(catalog_.functions(), [&](const auto& f) { return equalsIgnoringCase(f, name); }))
      refuseUnlessAdmitted(name, true);
    if (called || inReference_[i])
      return;

    // A table can also be named as a type, or in a place that the outline does not know.
    bool keyword = t_[i].kind == Token::Kind::Word && sql::isReserved(name, dialect_);
    if (!known && !keyword && (!aliases_.contains(lowered) || inCast(i)) && namesGuardedTable(name))
      throw UnknownName(Failure::UnknownColumn, name);
    for (const Use& use : restricted_)
      checkAgainst(use, i, name);
  }

  void refuseUnlessAdmitted(const std::string& name, bool function) const {
    if (!function)
      throw Error(Failure::Refused, "Refused: {} could reveal what this source's access rules hide.", name);
    if (!admitsFunction(permissions_, name))
      throw functionRefusal(name, "could read what the access rules hide");
  }

  bool namesGuardedTable(const std::string& name) const {
    return std::ranges::any_of(catalog_.matching({&name, 1}), [&](const Table* table) {
      return hidesTable(permissions_, *table) || std::ranges::any_of(table->columns, [&](const Column& c) {
               return hidesColumn(permissions_, *table, c.name);
             });
    });
  }

  void checkAgainst(const Use& use, std::size_t i, const std::string& name) const {
    std::string qualifier = t_[i - 1].is('.') ? t_[i - 2].value() : "";
    bool ofThis = answersTo(*use.reference, qualifier);
    bool ofAnother =
        !qualifier.empty() && std::ranges::any_of(outline_.tables, [&](const TableReference& other) {
          return &other != use.reference && answersTo(other, qualifier) &&
                 !std::ranges::contains(use.table->path, qualifier);
        });
    if ((ofAnother && !ofThis) || (t_[i - 1].is("as") && !inCast(i)))
      return;

    // ClickHouse reads `owners.ssn` in one pair of quotes, and has columns named `address.city`.
    auto overlaps = [&](const std::string& hidden) {
      constexpr sql::Words keyAliases = "rowid oid _rowid_ _rowid";
      return equalsIgnoringCase(hidden, name) ||
             (keyAliases.contains(name) && use.table->column(hidden)->primaryKey) ||
             std::ranges::any_of(split(name, '.'), [&](std::string_view part) {
               return equalsIgnoringCase(part, hidden.substr(0, hidden.find('.')));
             });
    };
    if (std::ranges::any_of(use.hidden, overlaps) && known_.contains(lower(name)) && qualifier.empty())
      throw Error(Failure::Refused, "Refused: say which table's {0} is meant, as in TABLE.{0}.", name);
    bool strayField = ofThis && dialect_.rowValues && !use.table->column(name) && !t_[i + 1].is('.');
    if (strayField && ofAnother)
      throw Error(Failure::Refused, "Refused: {} names two tables here. Give each its own alias.", qualifier);
    if (std::ranges::any_of(use.hidden, overlaps) || strayField)
      throw UnknownName(Failure::UnknownColumn, name);

    std::string resolved = t_[i].kind == Token::Kind::Word && dialect_.foldsToLowerCase ? lower(name) : name;
    if (dialect_.rowValues && answersTo(*use.reference, name) && !t_[i + 1].is('.') &&
        !std::ranges::contains(use.table->columns, resolved, &Column::name))
      refuseWhole(use, "a whole row");
  }

  void checkImplicitColumns(const Use& use, Intent intent) const {
    if (intent == Intent::Write)
      throw Error(Failure::Refused, "Refused: {} has hidden columns, which a write could copy or reveal.",
                  use.table->name());
    if (use.reference->whole)
      refuseWhole(use, "the whole table");
    for (const sql::Star& star : outline_.stars)
      if (covers(star, *use.reference))
        refuseWhole(use, "*");
    for (std::size_t i = 0; i < t_.size(); ++i) {
      if (t_[i].isAny("natural corresponding pivot* unpivot match_recognize") ||
          (t_[i].isName() && equalsIgnoringCase(t_[i].value(), "columns") && t_[i + 1].is('(')))
        refuseWhole(use, upper(t_[i].text));
      if (t_[i].is('#') && dialect_.language == sql::Language::DuckDB)
        refuseWhole(use, "a column by its position");
      // DuckDB passes the row to a function that is chained to it: `owners.to_json()`.
      if (t_[i].is('.') && t_[i + 2].is('(') && dialect_.rowValues &&
          answersTo(*use.reference, t_[i - 1].value()))
        refuseWhole(use, "a whole row");
    }
  }

  /// A star that seems to cover no table is taken to cover all.
  bool covers(const sql::Star& star, const TableReference& reference) const {
    auto matches = [&](const TableReference& candidate) {
      return star.qualifier.empty() ? candidate.block == star.block : answersTo(candidate, star.qualifier);
    };
    return matches(reference) || std::ranges::none_of(outline_.tables, matches);
  }

  [[noreturn]] void refuseWhole(const Use& use, std::string_view how) const {
    std::vector<std::string> visible;
    for (const Column& column : use.table->columns)
      if (!std::ranges::contains(use.hidden, column.name))
        visible.push_back(sql::spell(column.name, dialect_));
    throw Error(Failure::Refused,
                "Refused: {} has hidden columns, so {} cannot be used. Name the columns: {}.",
                use.table->name(), how, join(visible, ", "));
  }

  const sql::Tokens& t_;
  const sql::Outline& outline_;
  const sql::Dialect& dialect_;
  const Rules& rules_;
  const Permissions& permissions_;
  const Catalog& catalog_;

  std::vector<bool> inReference_;
  std::vector<Use> restricted_;             ///< The tables that have hidden columns.
  std::unordered_set<std::string> known_;   ///< The visible tables that are read, and their visible columns.
  std::unordered_set<std::string> aliases_; ///< Names that the statement itself defines.
};

} // namespace

void checkVisibility(const sql::Statement& statement, Intent intent, const Rules& rules,
                     const Policy& policy) {
  Proof(statement, rules, policy).check(intent);
}

} // namespace dbmcp
