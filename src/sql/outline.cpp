#include "sql/outline.h"

#include "base/error.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace dbmcp::sql {
namespace {

using Kind = TableReference::Kind;

constexpr std::size_t maxCtes = 2000;

constexpr Words queryStarts = "select with values table";
constexpr Words duckdbQueryStarts = "pivot pivot_wider unpivot pivot_longer summarize describe desc show";
constexpr Words writesWithTarget = "insert replace merge update";

/// Only words that no engine with whole-row values accepts as an alias: one that is missed would be a leak.
constexpr Words neverAliases =
    "where join inner left right full cross natural on using group order having limit "
    "offset fetch union intersect except window for tablesample select with";

/// How far a run of tokens at one depth has got.
struct Place {
  std::size_t block = 0;
  bool inQuery = false; ///< So FROM starts a clause, which it does not in `extract(year FROM x)`.
  bool inFrom = false;  ///< So a comma comes before a table.
  bool selected = false;
  bool writes = false;
  bool expectsTable = false;
};

class Outliner {
public:
  Outliner(const Tokens& tokens, const Dialect& dialect) : t_(tokens), dialect_(dialect) {}

  Outline of(std::size_t begin, std::size_t end) && {
    statement(begin, end);
    return std::move(outline_);
  }

private:
  bool speaks(Language language) const { return dialect_.language == language; }

  bool startsQuery(std::size_t i) const {
    return t_[i].isAny(queryStarts) || (dialect_.fromFirst && t_[i].is("from")) ||
           (speaks(Language::DuckDB) && t_[i].isAny(duckdbQueryStarts));
  }

  void statement(std::size_t i, std::size_t end) {
    std::size_t outerCtes = ctes_.size();
    Place place{.block = ++blocks_, .inQuery = true};
    while (true) {
      std::size_t verb = i;
      while (t_[verb].is('('))
        ++verb;
      outline_.verbs.push_back(verb);
      if (t_[i].is("with")) {
        i = commonTables(i + 1, end);
      } else if (t_[i].isAny("explain describe desc summarize")) {
        bool takesTable = !t_[i].is("explain") || speaks(Language::MySQL);
        i = afterExplainOptions(i + 1);
        if (takesTable && !t_[i].is('(') && !startsQuery(i) && !t_[i].isAny(writesWithTarget) &&
            !t_[i].is("delete")) {
          i = wholeTable(i, place);
          break;
        }
      } else {
        i = afterVerb(i, place);
        break;
      }
    }
    walk(i, end, place);
    ctes_.resize(outerCtes);
  }

  std::size_t afterExplainOptions(std::size_t i) const {
    if (t_[i].is('(') && !t_[i + 1].is('(') && !startsQuery(i + 1))
      i = t_[i].partner + 1;
    while (true) {
      if (t_[i].isName() && t_[i + 1].is('='))
        i += t_[i + 3].is(',') ? 4 : 3;
      else if (t_[i].isAny("analyze analyse verbose query plan tree extended ast syntax pipeline estimate") &&
               t_[i + 1].kind != Token::Kind::End)
        ++i;
      else
        return i;
    }
  }

  /// Reads the table that a verb takes without a FROM.
  std::size_t afterVerb(std::size_t i, Place& place) {
    place.writes = t_[i].isAny(writesWithTarget) || t_[i].is("delete");
    if (t_[i].isAny("pivot pivot_wider unpivot pivot_longer"))
      return wholeTable(i + 1, place);
    if (!t_[i].isAny(writesWithTarget))
      return i;
    place.inFrom = t_[i].is("update");
    while (t_[++i].isAny(
        "or replace ignore abort fail rollback into low_priority high_priority delayed table")) {
    }
    TableReference target{.firstToken = i, .block = place.block};
    target.endToken = i = readName(i, target.name);
    outline_.complete &= !target.name.empty();
    outline_.tables.push_back(std::move(target));
    return i;
  }

  /// The bracket around the body of the CTE that is named at `i`, or 0.
  std::size_t cteBody(std::size_t i) const {
    if (!t_[i].isName() && t_[i].kind != Token::Kind::String)
      return 0;
    i = t_[i + 1].is('(') ? t_[i + 1].partner + 1 : i + 1;
    if (t_[i].is("using") && t_[i + 2].is('('))
      i = t_[i + 2].partner + 1;
    if (!t_[i].is("as"))
      return 0;
    while (t_[++i].isAny("not materialized")) {
    }
    return t_[i].is('(') ? i : 0;
  }

  std::size_t commonTables(std::size_t i, std::size_t end) {
    bool seesItself = t_[i].is("recursive") || speaks(Language::SQLite);
    i += t_[i].is("recursive") && !cteBody(i) ? 1 : 0;
    for (;; ++i) {
      if (std::size_t body = cteBody(i)) {
        if (ctes_.size() == maxCtes)
          throw Error(Failure::Refused, "Refused: more than {} CTEs are in scope at once.", maxCtes);
        std::string name = lower(t_[i].value());
        ctes_.push_back(seesItself ? name : "");
        statement(body + 1, t_[body].partner);
        ctes_.back() = std::move(name);
        i = afterSearchAndCycle(t_[body].partner + 1, end);
      } else { // ClickHouse's `WITH expression AS name`
        std::size_t start = i;
        while (i < end && !t_[i].is(',') && !t_[i].isAny("select from insert"))
          i = t_[i].opens() ? t_[i].partner + 1 : i + 1;
        walk(start, i, {.block = blocks_});
      }
      if (!t_[i].is(','))
        return i;
    }
  }

  /// `SEARCH ... SET name` and `CYCLE ... USING name` hold only names and constants.
  std::size_t afterSearchAndCycle(std::size_t i, std::size_t end) const {
    while (t_[i].isAny("search cycle")) {
      std::string_view last = t_[i].is("search") ? "set" : "using";
      while (i < end && !t_[i].is(last) && !t_[i].opens())
        ++i;
      i = t_[i].is(last) ? std::min(i + 2, end) : i;
    }
    return i;
  }

  void walk(std::size_t i, std::size_t end, Place place) {
    while (i < end) {
      const Token& token = t_[i];
      if (std::exchange(place.expectsTable, false)) {
        i = table(i, place);
      } else if (token.opens()) {
        i = brackets(i, place);
      } else if (token.kind == Token::Kind::Word && !t_[i - 1].is('.')) {
        noteCall(i);
        i = keyword(i, end, place);
      } else {
        place.expectsTable = place.inFrom && token.is(',');
        noteCall(i);
        noteStar(i++, place);
      }
    }
  }

  std::size_t brackets(std::size_t i, const Place& place) {
    if (t_[i].is('(') && startsQuery(i + 1) && !(t_[i - 1].is("trim") && t_[i + 1].is("from")))
      statement(i + 1, t_[i].partner);
    else
      walk(i + 1, t_[i].partner, {.block = place.block});
    return t_[i].partner + 1;
  }

  /// ClickHouse's own tables have one.
  bool isColumnNamedTable(std::size_t i) const {
    return speaks(Language::ClickHouse) &&
           (t_[i - 1].is(',') || t_[i - 1].isAny("select where prewhere having and or not by on when")) &&
           t_[i + 1].isAny("from as in global not like ilike between is and or asc desc order having limit");
  }

  /// Returns the next token to look at.
  std::size_t keyword(std::size_t i, std::size_t end, Place& place) {
    const Token& word = t_[i];
    const Token& next = t_[i + 1];
    if (word.is("as") && next.kind == Token::Kind::Word && !next.isAny(queryStarts) && !t_[i + 2].is('('))
      return i + 2;
    if (std::size_t distinct = i + (next.is("not") ? 2 : 1);
        word.is("is") && t_[distinct].is("distinct") && t_[distinct + 1].is("from"))
      return distinct + 2;
    if (word.is("table") && next.isName() && !t_[i - 1].isAny("create replace") && !isColumnNamedTable(i))
      return wholeTable(i + 1, place);
    if (word.is("in") && dialect_.inTakesTable)
      return tableAfterIn(i + 1, place);
    if (word.is("with") && !place.inFrom && (cteBody(i + 1) || (next.is("recursive") && cteBody(i + 2))))
      return commonTables(i + 1, end);
    clause(i, place);
    return i + 1;
  }

  /// Moves on, if the word at `i` starts a clause.
  void clause(std::size_t i, Place& place) {
    const Token& word = t_[i];
    if (speaks(Language::MySQL) && t_[i - 1].is("for")) // USE INDEX FOR JOIN, FOR ORDER BY
      return;
    bool arrayJoin = word.is("join") && speaks(Language::ClickHouse) && t_[i - 1].is("array");
    if (word.is("select") && !place.selected) {
      std::erase_if(outline_.stars,
                    [&](const Star& star) { return place.inFrom && star.block == place.block; });
      place = {.block = place.block, .inQuery = true, .selected = true};
    } else if (word.is("from") && place.inQuery) {
      if (!place.selected && !place.writes)
        outline_.stars.push_back({.block = place.block});
      place.inFrom = place.expectsTable = true;
    } else if (arrayJoin || (place.inFrom && startsList(i, place))) {
      place.inFrom = false;
    } else if (word.is("join") || (word.is("straight_join") && place.inFrom) ||
               (word.is("using") && place.writes && !t_[i + 1].is('('))) {
      place.inFrom = place.expectsTable = true;
    } else if (word.isAny("union intersect except")) {
      setOperation(i, place);
    }
  }

  /// Whether a clause with commas of its own starts here. Two tokens decide, since one word may be a name.
  bool startsList(std::size_t i, const Place& place) const {
    const Token& next = t_[i + 1];
    return (t_[i].isAny("group order limit") && next.is("by")) ||
           (t_[i].is("limit") && next.kind == Token::Kind::Number) ||
           (t_[i].is("window") && next.isName() && t_[i + 2].is("as")) ||
           (t_[i].is("settings") && speaks(Language::ClickHouse) && next.isName() && t_[i + 2].is('=')) ||
           (t_[i].isAny("set returning") && place.writes);
  }

  void setOperation(std::size_t i, Place& place) {
    while (t_[++i].isAny("all distinct by name corresponding")) {
    }
    if (startsQuery(i))
      place = {.block = ++blocks_, .inQuery = true};
  }

  std::size_t tableAfterIn(std::size_t i, const Place& place) {
    std::size_t brackets = speaks(Language::ClickHouse) && t_[i].is('(') ? 1 : 0;
    if (speaks(Language::ClickHouse) && t_[i + brackets].kind == Token::Kind::String)
      return i;
    TableReference reference{.firstToken = i + brackets, .block = place.block, .whole = true};
    reference.endToken = readName(reference.firstToken, reference.name);
    const Token& after = t_[reference.endToken];
    if (reference.name.empty() || (brackets && !after.is(')')) ||
        (after.is('(') && !speaks(Language::SQLite)))
      return i;
    reference.kind = after.is('(') ? Kind::Function : kindOf(reference.name);
    outline_.tables.push_back(std::move(reference));
    return i;
  }

  std::size_t wholeTable(std::size_t i, const Place& place) {
    std::size_t first = outline_.tables.size();
    i = table(i, place);
    for (TableReference& reference : outline_.tables | std::views::drop(first))
      reference.whole |= reference.block == place.block;
    return i;
  }

  std::size_t table(std::size_t i, const Place& place) {
    while (t_[i].isAny("lateral only") && (t_[i + 1].isName() || t_[i + 1].is('(')))
      ++i;
    std::size_t first = outline_.tables.size();
    TableReference reference{.firstToken = i, .block = place.block};
    std::vector<std::string> aliases;
    if (speaks(Language::DuckDB) && t_[i + 1].is(':')) { // `alias: table`
      aliases.push_back(t_[i].value());
      i += 2;
    }
    i += t_[i].is("table") && t_[i + 1].is('(') ? 1 : 0;
    i += t_[i].is("rows") && t_[i + 1].is("from") ? 2 : 0;

    if (t_[i].is('(') && !startsQuery(i + 1)) {
      walk(i + 1, t_[i].partner,
           {.block = place.block, .inQuery = true, .inFrom = true, .selected = true, .expectsTable = true});
      i = t_[i].partner + 1;
    } else {
      i = source(i, reference, place);
    }
    return alias(i, std::move(aliases), first, place);
  }

  /// Gives the alias at `i`, if there is one, to the tables of this block from `first` on.
  std::size_t alias(std::size_t i, std::vector<std::string> aliases, std::size_t first, const Place& place) {
    i += t_[i].is('*') ? 1 : 0; // PostgreSQL's mark for "with its children"
    i += t_[i].is("with") && t_[i + 1].is("ordinality") ? 2 : 0;
    std::size_t name = i + (t_[i].is("as") ? 1 : 0);
    bool renamesColumns = false;
    if (isNamePart(name) && (name > i || !t_[name].isAny(neverAliases))) {
      aliases.push_back(t_[name].value());
      outline_.complete &= t_[name].isName(); // A string may go on in the next.
      renamesColumns = t_[name + 1].is('(');
      // Unless AS says that it is an alias, it may yet be a keyword of the dialect, so it is read again.
      i = name > i ? name + 1 : i;
    }
    for (TableReference& named : outline_.tables | std::views::drop(first))
      if (named.block == place.block) {
        named.aliases.append_range(aliases);
        named.whole |= renamesColumns;
        named.endToken = named.endToken != 0 ? named.endToken : std::max(i, aliases.empty() ? i : name + 1);
      }
    return i;
  }

  /// A table, table function or subquery.
  std::size_t source(std::size_t i, TableReference& reference, const Place& place) {
    i = readName(i, reference.name);
    if (t_[i].is('(')) {
      reference.kind = reference.name.empty() ? Kind::Derived : Kind::Function;
      reference.endToken = i;
      if (!reference.name.empty())
        noteCall(i - 1);
      i = brackets(i, place);
    } else if (reference.name.empty()) {
      outline_.complete = false;
      return i;
    } else {
      reference.kind = kindOf(reference.name);
    }
    outline_.tables.push_back(std::move(reference));
    return i;
  }

  Kind kindOf(const NameParts& name) const {
    return name.size() == 1 && !ctes_.empty() && std::ranges::contains(ctes_, lower(name[0])) ? Kind::Cte
                                                                                              : Kind::Table;
  }

  bool isNamePart(std::size_t i) const {
    return t_[i].isName() || (dialect_.stringsNameTables && t_[i].kind == Token::Kind::String);
  }

  std::size_t readName(std::size_t i, NameParts& name) const {
    for (; isNamePart(i); i += 2) {
      name.push_back(t_[i].value());
      if (!t_[i + 1].is('.') || !isNamePart(i + 2))
        return i + 1;
    }
    return i;
  }

  void noteCall(std::size_t i) {
    if (!t_[i + 1].is('(') || !isNamePart(i))
      return;
    std::size_t first = i;
    while (t_[first - 1].is('.') && t_[first - 2].isName())
      first -= 2;
    readName(first, outline_.calls.emplace_back(FunctionCall{.token = i}).name);
  }

  void noteStar(std::size_t i, const Place& place) {
    const Token& before = t_[i - 1];
    if (!t_[i].is('*') || multiplies(i) || (before.is('(') && t_[i - 2].is("count") && t_[i + 1].is(')')))
      return;
    outline_.stars.push_back({before.is('.') && isNamePart(i - 2) ? t_[i - 2].value() : "", place.block});
  }

  bool multiplies(std::size_t i) const {
    const Token& before = t_[i - 1];
    const Token& after = t_[i + 1];
    if (before.is(')') ? t_[before.partner - 1].is("on") : t_[i - 2].is("top"))
      return false;
    auto isKeyword = [&](const Token& token) {
      return token.kind == Token::Kind::Word && isReserved(token.text, dialect_);
    };
    bool operandBefore = before.is(')') || before.is(']') || before.is("end") ||
                         (before.kind != Token::Kind::Symbol && !isKeyword(before));
    return operandBefore && !after.is(',') && !after.is(')') && !after.is("from");
  }

  const Tokens& t_;
  const Dialect& dialect_;
  Outline outline_;
  std::vector<std::string> ctes_; ///< Those in scope, in lower case.
  std::size_t blocks_ = 0;
};

} // namespace

Statement::Statement(std::string_view text, const Dialect& dialect)
    : dialect(&dialect), tokens(text, dialect) {
  std::size_t begin = 0;
  std::size_t end = tokens.size();
  while (tokens[begin].is(';'))
    ++begin;
  while (end > begin && tokens[end - 1].is(';'))
    --end;
  if (begin == end)
    throw Error(Failure::Refused, "Refused: the statement is empty.");
  for (std::size_t i = begin; i < end; ++i)
    if (tokens[i].is(';'))
      throw Error(Failure::Refused, "Refused: this is more than one statement. Send one at a time.");

  this->text = {begin > 0 ? tokens[begin - 1].text.end() : text.begin(),
                end < tokens.size() ? tokens[end].text.begin() : text.end()};
  outline = Outliner(tokens, dialect).of(begin, end);
}

} // namespace dbmcp::sql
