// A join that repeats the rows which are summed, averaged, counted or listed.
#include "catalog/names.h"
#include "checks/checks.h"
#include "checks/grain.h"
#include "checks/keys.h"
#include "checks/lookups.h"

#include <algorithm>

namespace dbmcp::checks {
namespace {

using Relations = std::set<const Relation*>;

constexpr std::size_t fewestListed = 5;
constexpr std::size_t mostCompared = 500;

struct Repeats {
  std::int64_t rows;
  std::int64_t joined;
};

/// Of some group in which the join repeats a row of `grain`, and which has at least `fewest` of them.
std::optional<Repeats> repeatsOf(Inquiry& inquiry, Probe probe, const Grain& grain, const Terms& groups,
                                 int fewest) {
  if (!grain.mayRepeat(inquiry, groups))
    return std::nullopt;

  std::vector<std::string> keys = written(groups);
  std::vector<std::string> labels;
  probe.columns = "count(*) AS copies";
  for (const std::string& key : keys)
    probe.columns +=
        fmt::format(", {} AS {}", key, labels.emplace_back(fmt::format("group_{}", labels.size())));
  keys.append_range(grain.identify(inquiry, probe));
  probe.tail = " GROUP BY " + join(keys, ", ");
  for (const json::array& row :
       inquiry.ask(probe.within("count(*) AS own, sum(copies) AS joined",
                                fmt::format("{}{} HAVING max(copies) > 1 AND count(*) >= {} LIMIT 1",
                                            labels.empty() ? "" : "GROUP BY ", join(labels, ", "), fewest))))
    return Repeats{integerOf(row.at(0)), integerOf(row.at(1))};
  return std::nullopt;
}

void checkValue(Inquiry& inquiry, const Expression& call, const Select& select, const Terms& groups) {
  const Expression& value = call.operands[0];
  const Grain grain(value);
  // `count(kind) ... GROUP BY kind` is a way to write count(*).
  bool countsGroup = call.calls("count") && std::ranges::any_of(groups, [&](const Expression* key) {
                       return isSameColumn(*key, value);
                     });
  if (grain.empty() || countsGroup)
    return;
  Probe probe(select);
  probe.where(fmt::format("({}) IS NOT NULL", written(value)));
  for (const Expression& filter : call.clauses)
    probe.where(written(filter));
  // A count of one row's copies is a count of its partners, and their average is still its value.
  bool sums = call.calls("sum total");
  if (std::optional<Repeats> repeats = repeatsOf(inquiry, probe, grain, groups, sums ? 1 : 2))
    inquiry.warn("The join repeats rows of {}, so {} takes {} values where there {}{}. {}",
                 shown(grain.relation()), shown(call), repeats->joined,
                 repeats->rows == 1 ? "is 1 row" : fmt::format("are {} rows", repeats->rows),
                 groups.empty() ? "" : ", in one of the groups",
                 call.calls("count")
                     ? "Use count(DISTINCT ...) of its key, or EXISTS in place of the join."
                     : "Aggregate the other table in a subquery first, or use EXISTS in place of the join.");
}

/// The one table that a count is named after, as in `count(*) AS total_orders`; or null.
const Relation* namesakeOf(const Expression& call, const Select& select) {
  auto item = std::ranges::find(select.items, &call, [](const sql::Item& each) { return &each.expression; });
  if (item == select.items.end() || !call.clauses.empty())
    return nullptr;
  std::vector<std::string> words = catalog::wordsOfName(item->alias);
  std::erase_if(words, [](const std::string& word) {
    return sql::Words("n num number of count cnt total").contains(word);
  });
  auto isNamed = [&](const Relation& relation) {
    return relation.table && catalog::wordsOfName(relation.table->name()) == words;
  };
  return !words.empty() && std::ranges::count_if(select.relations, isNamed) == 1
             ? &*std::ranges::find_if(select.relations, isNamed)
             : nullptr;
}

void checkCountOf(const Relation& counted, Inquiry& inquiry, const Expression& call, const Select& select,
                  const Terms& groups) {
  if (std::optional<Repeats> repeats =
          repeatsOf(inquiry, Probe(select), Grain(Relations{&counted}), groups, 2))
    inquiry.warn("The join repeats rows of {}, so {} gives {} where there are {} of them{}. Use "
                 "count(DISTINCT ...) of its key.",
                 shown(counted), shown(call), repeats->joined, repeats->rows,
                 groups.empty() ? "" : ", in one of the groups");
}

/// `count(*)` counts the rows of whichever table is not repeated. If all are, it counts nothing real.
void checkCount(Inquiry& inquiry, const Expression& call, const Select& select, const Terms& groups) {
  std::set<const Table*> tables;
  for (const Relation& relation : select.relations)
    if (!relation.table || relation.join == Relation::Join::Cross || !tables.insert(relation.table).second ||
        Fixed(inquiry, select).fix(groups).fix(relation).hasAll())
      return;
  for (const Relation& relation : select.relations)
    if (Fixed(inquiry, select).fix(groups).fix(relation).discover(inquiry).hasAll())
      return;
  if (std::ranges::all_of(select.relations, [&](const Relation& relation) {
        return repeatsOf(inquiry, Probe(select), Grain(Relations{&relation}), groups, 1).has_value();
      }))
    inquiry.warn("The join repeats rows of every one of its tables, so {} counts their combinations. Use "
                 "count(DISTINCT ...) of the key of what is to be counted.",
                 shown(call));
}

} // namespace

void fanOut(Inquiry& inquiry, const Select& select) {
  const bool joins = select.relations.size() > 1;
  if ((!joins && std::ranges::none_of(select.relations, passesOnJoin)) || isBlank(inquiry.result()) ||
      inquiry.hasWarned("missing_join"))
    return;
  const Terms groups = groupKeysOf(select);
  std::set<const Relation*> counted; // Null stands for the rows of the join.
  for (const Expression* call : find(select, [](const Expression& e) {
         return e.calls("sum total avg count") && !e.distinct && !e.windowed && e.operands.size() <= 1;
       })) {
    if (!takesEveryRow(*call)) {
      checkValue(inquiry, *call, select, groups);
      continue;
    }
    const Relation* namesake = namesakeOf(*call, select);
    if (!joins || !counted.insert(namesake).second)
      continue;
    if (namesake)
      checkCountOf(*namesake, inquiry, *call, select, groups);
    else
      checkCount(inquiry, *call, select, groups);
  }
}

void repeatedRows(Inquiry& inquiry, const Select& select) {
  const ResultEncoder& result = inquiry.result();
  if (!inquiry.givesResult(select) || result.rowCount() < fewestListed || select.distinct || select.limited ||
      aggregates(select) || inquiry.hasWarned("missing_join unrelated_join") ||
      std::ranges::contains(select.relations, Relation::Join::Cross, &Relation::join))
    return;
  std::set<std::string_view> different;
  std::size_t seen = std::min(result.rowCount(), mostCompared);
  for (std::size_t row = 0; row < seen; ++row)
    different.insert(result.row(row));
  if (different.size() == seen || different.contains(""))
    return;
  Relations grain;
  for (const sql::Item& item : select.items)
    grain.merge(relationsIn(item.expression));
  bool hasSubquery = std::ranges::any_of(select.items, [](const sql::Item& item) {
    return !find(item.expression, [](const Expression& e) {
              return e.query && !e.query->selects[0].correlated;
            }).empty();
  });
  if (grain.empty() && hasSubquery && different.size() == 1) {
    inquiry.warn(
        "Nothing that is selected comes from the FROM clause, so the same answer is given for each of "
        "its rows. Leave that FROM out.");
    return;
  }
  if (grain.empty() || grain.size() == select.relations.size())
    return;
  // A few repeats are as often meant as not.
  if (std::optional<Repeats> repeats = repeatsOf(inquiry, Probe(select), Grain(grain), {}, 1);
      repeats && repeats->joined >= 2 * repeats->rows)
    inquiry.warn(
        "The join lists the same rows of {} again and again: {} rows for {}. Add DISTINCT, or use EXISTS "
        "in place of the join.",
        shown(**grain.begin()), repeats->joined, repeats->rows);
}

} // namespace dbmcp::checks
