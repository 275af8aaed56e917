// The ways in which a null silently changes an answer.
#include "checks/checks.h"
#include "checks/keys.h"
#include "checks/lookups.h"

#include <algorithm>
#include <ranges>

namespace dbmcp::checks {
namespace {

using sql::Language;

bool isNull(const Expression& expression) { return expression.kind == Kind::Null; }

bool mayBeNull(const Expression& expression, const Select& select) {
  const Relation* relation = expression.relation;
  if (relation && relation->table)
    return expression.origins[0].column->nullable || hasOuterJoin(select);
  return !isLiteral(expression) && !expression.calls("count coalesce ifnull");
}

/// Whether a condition cannot be true of a row in which all of the relation's columns are null.
bool needsRowOf(const Expression& condition, const Relation& relation) {
  auto needs = [&](const Expression& operand) { return needsRowOf(operand, relation); };
  if (condition.is("or"))
    return std::ranges::all_of(condition.operands, needs);
  if (condition.isAny("in between") ||
      (condition.is("not") && condition.operands[0].isAny("= like in between")))
    return needs(condition.operands[0]);
  if (condition.isAny("and = <> < <= > >= like ilike + - /") || condition.kind == Kind::Cast ||
      condition.calls("lower upper trim date year month strftime substr substring extract date_trunc"))
    return std::ranges::any_of(condition.operands, needs);
  return condition.relation == &relation;
}

/// Whether the join only looks up what a column refers to. A filter on that means the rows that have it.
bool looksUp(const Relation& relation) {
  if (relation.on.size() != 1 || !relation.on[0].is("="))
    return false;
  return std::ranges::all_of(relation.on[0].operands, [&](const Expression& side) {
    return side.origins.size() == 1 && isWholePrimaryKey(side.origins[0]) == (side.relation == &relation);
  });
}

/// Whether some row that meets `others` finds no partner in the relation.
bool leavesRowsAlone(Inquiry& inquiry, const Select& select, const Relation& relation, const Terms& others) {
  for (const Expression& on : relation.on)
    for (const Expression* term : conjunctsOf(on)) {
      if (!term->is("="))
        continue;
      bool mirrored = term->operands[0].relation == &relation;
      const Expression& outer = term->operands[mirrored ? 1 : 0];
      const Expression& inner = term->operands[mirrored ? 0 : 1];
      if (inner.relation != &relation || !outer.relation || outer.relation == &relation)
        continue;
      auto spelt = [&](const Expression& name) {
        return name.text.empty()
                   ? fmt::format("{}.{}", name.relation->label, sql::spell(name.name[0], inquiry.dialect()))
                   : std::string(name.text);
      };
      Probe probe(select);
      probe.conditions = written(others);
      // ClickHouse fills an outer join with defaults, and not with nulls.
      if (inquiry.language() != Language::ClickHouse)
        return inquiry.finds(probe.where(spelt(inner) + " IS NULL").text());
      return inquiry.finds(
          probe
              .where(fmt::format("{0} IS NULL OR {0} NOT IN (SELECT {1} FROM {2} WHERE {1} IS NOT NULL)",
                                 spelt(outer), spelt(inner), relation.text))
              .text());
    }
  return false;
}

} // namespace

void nullComparison(Inquiry& inquiry, const Select& select) {
  sql::walk(select, [&](const Expression& node) {
    if ((node.isAny("= <>") || (node.is("in") && !node.negated)) &&
        std::ranges::any_of(node.operands, isNull))
      inquiry.warn(
          "{} is never true of a null, since a comparison with NULL is neither true nor false. Write "
          "IS {}NULL.",
          shown(node), node.is("<>") ? "NOT " : "");
    for (std::size_t i = 0; node.kind == Kind::Case && !node.clauses.empty() && i + 1 < node.operands.size();
         i += 2)
      if (isNull(node.operands[i]))
        inquiry.warn("WHEN NULL never matches. Write CASE WHEN {} IS NULL.", shown(node.clauses[0].text));
  });
}

void notInNull(Inquiry& inquiry, const Select& select) {
  // ClickHouse leaves nulls out of the set.
  if (inquiry.language() == Language::ClickHouse)
    return;
  for (const Expression* node : find(select, [](const Expression& e) {
         return (e.is("in") && e.negated) ||
                (e.is("not") && e.operands[0].is("in") && !e.operands[0].negated);
       })) {
    const Expression& in = node->is("not") ? node->operands[0] : *node;
    if (std::ranges::any_of(in.operands, isNull))
      inquiry.warn("{} is true of no row, since the list has a NULL. Take it out, and add IS NOT NULL.",
                   shown(*node));
    if (in.operands.size() != 2 || !in.operands[1].query ||
        std::ranges::contains(conditionsMet(inquiry, select), node))
      continue;
    for (const Select& inner : in.operands[1].query->selects) {
      const Expression& item = inner.items[0].expression;
      if (inner.operation == "except" || inner.query->selects.back().operation == "intersect" ||
          inner.unusual || inner.correlated || inner.limited || inner.items.size() > 1 ||
          inner.query->outputs.size() != 1 || !mayBeNull(item, inner))
        continue;
      std::string listed = item.kind == Kind::Star
                               ? sql::spell(inner.query->outputs[0].name, inquiry.dialect())
                               : written(item);
      if (inquiry.finds(Probe(inner, listed + " AS listed").grouped().within("1", "WHERE listed IS NULL")))
        inquiry.warn(
            "NOT IN is true of no row here, since `{0}` is null in some row of its subquery. Add `{0} IS "
            "NOT NULL` to the subquery, or use NOT EXISTS.",
            shown(listed));
    }
  }
}

void nullsFirst(Inquiry& inquiry, const Select& select) {
  if (!select.limit || select.orderBy.empty() || select.offset || select.query->selects.size() > 1)
    return;
  const auto& [key, descending, placesNulls] = select.orderBy[0];
  Language language = inquiry.language();
  bool comeFirst = descending ? language == Language::PostgreSQL
                              : language == Language::SQLite || language == Language::MySQL;
  if (!comeFirst || placesNulls || key.text.empty() || !mayBeNull(meant(key), select) ||
      (inquiry.givesResult(select) && std::cmp_less(inquiry.result().rowCount(), *select.limit) &&
       !inquiry.result().lacksRows()))
    return;
  if (std::optional<json::value> first = inquiry.firstValueOf(select, meant(key)); first && !first->is_null())
    return;
  Probe probe(select, written(key) + " AS sorted");
  if (inquiry.finds(probe.grouped().within("1", "WHERE sorted IS NULL")) &&
      inquiry.finds(probe.within("1", "WHERE sorted IS NOT NULL")))
    inquiry.warn("Rows in which {} is null sort first here, and take the places under LIMIT of those with "
                 "the {} values. Rule them out with IS NOT NULL.",
                 shown(meant(key)), descending ? "highest" : "lowest");
}

void leftJoinUndone(Inquiry& inquiry, const Select& select) {
  for (const Relation& relation : select.relations) {
    if (relation.join != Relation::Join::Left)
      continue;
    Terms others = filtersOf(select);
    auto culprit =
        std::ranges::find_if(others, [&](const Expression* term) { return needsRowOf(*term, relation); });
    if (culprit == others.end())
      continue;
    const Expression& condition = **culprit;
    if (condition.isAny("= in like ilike") && !condition.negated && looksUp(relation) &&
        !isBlank(inquiry.result()))
      continue;
    std::erase_if(others, [&](const Expression* term) { return relationsIn(*term).contains(&relation); });
    if (leavesRowsAlone(inquiry, select, relation, others))
      inquiry.warn(
          "{} in WHERE drops the rows that have no match in {}, which the LEFT JOIN was to keep. Move "
          "it into the join's ON, or write JOIN if they should go.",
          shown(condition), shown(relation));
  }
}

void leftJoinCount(Inquiry& inquiry, const Select& select) {
  const Terms keys = groupKeysOf(select);
  const Terms filters = filtersOf(select);
  const Terms counts = find(select, [](const Expression& e) {
    return e.calls("count") && !e.windowed && e.clauses.empty() &&
           (e.operands.empty() || e.operands[0].kind == Kind::Star || isLiteral(e.operands[0]));
  });
  if (keys.empty() || counts.empty() || select.relations.size() < 2 ||
      select.relations.back().join != Relation::Join::Left)
    return;
  const Relation& relation = select.relations.back();
  auto usesIt = [&](const Expression* term) { return relationsIn(*term).contains(&relation); };
  // Only a count for each row of the first table is plainly one of its partners.
  bool countsPartners =
      std::ranges::none_of(keys, usesIt) && std::ranges::none_of(filters, usesIt) &&
      !Fixed(inquiry, select).fix(select.relations[0]).has(relation) &&
      find(select, [&](const Expression& e) { return e.calls("count") && usesIt(&e); }).empty();
  if (countsPartners && leavesRowsAlone(inquiry, select, relation, filters))
    inquiry.warn("{} counts 1, not 0, for a row that has no match in {}. Count a column of {} instead.",
                 shown(*counts[0]), shown(relation), shown(relation));
}

} // namespace dbmcp::checks
