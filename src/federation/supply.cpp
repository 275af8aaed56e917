#include "federation/supply.h"

#include "federation/requests.h"

#include <algorithm>
#include <ranges>

namespace dbmcp::federation {
namespace {

using Test = Filter::Test;

constexpr std::size_t mostKeys = 10'000;
/// ClickHouse reads no longer a statement than 256 KiB.
constexpr std::size_t mostKeyBytes = 150'000;

/// The rows expected of it.
std::int64_t weightOf(const Reference& reference) {
  constexpr std::int64_t selectivity = 100;
  // A view may be slow however few its rows, so nothing waits for one.
  bool narrowed = (reference.table->estimatedRows || reference.table->isLocal()) &&
                  narrows(*reference.table, reference.filter);
  return reference.table->size() / (narrowed ? selectivity : 1);
}

std::set<std::string> valuesOf(Leg& leg, std::size_t column, Legs& legs) {
  std::set<std::string> values;
  for (std::size_t i = 0; std::shared_ptr<const Batch> batch = legs.batch(leg, i); ++i)
    for (Cells cells(batch->cells); !cells.empty();)
      for (std::size_t each : leg.columns)
        if (Cell cell = cells.next(); each == column && cell.tag != Cell::Tag::Null)
          values.insert(cell.text());
  return values;
}

/// Integers that are too many to list, or that leave few gaps, go as a range, which is quicker to test.
Filter among(const std::set<std::string>& keys, std::size_t column, const ColumnType& type) {
  constexpr std::size_t shortList = 100;
  std::vector<std::int64_t> integers;
  std::size_t bytes = 0;
  for (const std::string& key : keys) {
    bytes += key.size() + (type.isInteger() ? 2 : 20);
    if (std::optional<std::int64_t> integer = parseNumber<std::int64_t>(key))
      integers.push_back(*integer);
  }
  bool tooMany = keys.size() > mostKeys || bytes > mostKeyBytes;
  if (type.isInteger() && integers.size() == keys.size() && keys.size() > shortList) {
    auto [least, greatest] = std::ranges::minmax(integers);
    if (tooMany || Wide{greatest} - least < Wide{keys.size() + keys.size() / 4})
      return {.parts = {{Test::GreaterOrEqual, column, {std::to_string(least)}},
                        {Test::LessOrEqual, column, {std::to_string(greatest)}}}};
  }
  return tooMany ? Filter{} : Filter{Test::In, column, {keys.begin(), keys.end()}};
}

class Supplier {
public:
  Supplier(const Plan& plan, References& references, Legs& legs, Fetch fetch)
      : plan_(plan), references_(references), legs_(legs), fetch_(fetch) {}

  void run() {
    std::vector<Reference*> order;
    for (const auto& [number, columns] : plan_.columns) {
      Reference& reference = *order.emplace_back(&references_.at(number));
      reference.columns.assign_range(columns);
      reference.filter = {
          .parts = {{.test = Test::Any, .parts = {reference.offers.begin(), reference.offers.end()}}}};
    }
    std::ranges::stable_sort(order, {}, [](const Reference* reference) { return weightOf(*reference); });
    for (Reference* reference : order)
      if (waitsForKeys(*reference))
        waiting_.insert(reference);
      else if (fetch_ == Fetch::Everything)
        legOf(*reference);
    for (Reference* reference : order)
      narrow(*reference);
    if (fetch_ == Fetch::Everything)
      for (Reference* reference : order)
        count(*reference);
  }

private:
  auto linksTo(const Reference& reference) const {
    return plan_.links | std::views::filter([this, &reference](const Plan::Link& link) {
             return &references_.at(link.to.reference) == &reference && reference.table->source &&
                    reference.table->columns[link.to.index].compared != RemoteColumn::Compared::Never;
           });
  }

  bool waitsForKeys(const Reference& reference) const {
    return reference.table->size() >= worthWaiting &&
           std::ranges::any_of(linksTo(reference), [&](const Plan::Link& link) {
             return weightOf(references_.at(link.from.reference)) <=
                    std::min(reference.table->size() / 4, fewRows);
           });
  }

  Leg& legOf(Reference& reference) {
    if (!reference.leg)
      reference.leg = &legs_.start(*reference.table, reference.columns, reference.request());
    return *reference.leg;
  }

  void narrow(Reference& reference) {
    auto links = linksTo(reference);
    bool waited = waiting_.erase(&reference) > 0;
    if (!waited && (fetch_ == Fetch::KeysOnly || links.empty() || legs_.isSmall(*reference.leg)))
      return;
    bool narrowed = false;
    for (const Plan::Link& link : links) {
      Reference& other = references_.at(link.from.reference);
      if (waiting_.contains(&other) || (waited && weightOf(other) > fewRows) || !legs_.isSmall(legOf(other)))
        continue;
      std::set<std::string> values = valuesOf(*other.leg, link.from.index, legs_);
      Filter keys = among(values, link.to.index, reference.table->columns[link.to.index].type);
      if (link.nullsMatch)
        keys = {.test = Test::Any, .parts = {keys, {Test::IsNull, link.to.index}}};
      if (!narrows(*reference.table, keys))
        continue;
      reference.filter.parts.push_back(std::move(keys));
      if (reference.request().size() > mostKeyBytes * 3 / 2) {
        reference.filter.parts.pop_back();
        continue;
      }
      narrowed = true;
      if (!values.empty())
        keyed_[&reference].push_back(
            fmt::format("{} among the values of {}.{}", reference.table->columns[link.to.index].name,
                        other.table->name, other.table->columns[link.from.index].name));
    }
    if (narrowed && reference.leg)
      legs_.drop(*std::exchange(reference.leg, nullptr));
    if (fetch_ == Fetch::Everything)
      legOf(reference);
  }

  void count(Reference& reference) {
    if (!legs_.isSmall(*reference.leg))
      return;
    reference.rows = 0;
    for (std::size_t i = 0; std::shared_ptr<const Batch> batch = legs_.batch(*reference.leg, i); ++i)
      *reference.rows += batch->rows;
    if (reference.rows == 0 && keyed_.contains(&reference))
      reference.unmatched =
          fmt::format("No row of {} both meets its own conditions and has its {}. Compare the "
                      "values on the two sides of the join.",
                      reference.table->name, join(keyed_[&reference], " and "));
  }

  const Plan& plan_;
  References& references_;
  Legs& legs_;
  Fetch fetch_;
  std::set<const Reference*> waiting_;
  std::map<const Reference*, std::vector<std::string>> keyed_; ///< Which keys each was given, in words.
};

} // namespace

std::string Reference::request() const { return requestFor(*table, columns, filter); }

void supply(const Plan& plan, References& references, Legs& legs, Fetch fetch) {
  Supplier(plan, references, legs, fetch).run();
}

Leg& takeLeg(Reference& reference, std::span<const std::size_t> columns, Legs& legs) {
  auto isFetched = [&](std::size_t column) { return std::ranges::contains(reference.leg->columns, column); };
  if (!reference.leg || !std::ranges::all_of(columns, isFetched) ||
      (reference.taken && !legs.isSmall(*reference.leg))) {
    reference.columns.assign_range(std::set(columns.begin(), columns.end()));
    reference.leg = &legs.start(*reference.table, reference.columns, reference.request());
  }
  reference.taken = true;
  return *reference.leg;
}

} // namespace dbmcp::federation
