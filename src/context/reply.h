// What was found for a question, written as JSON within a budget. Pure: it asks no database.
#pragma once

#include "catalog/data_index.h"
#include "context/dossier.h"
#include "context/ranking.h"
#include "knowledge/memory/popularity.h"
#include "knowledge/passages/passages.h"

namespace dbmcp::context {

struct Searched {
  std::shared_ptr<const Dossier> dossier;
  std::shared_ptr<const Usage> usage;
};

/// Every list is best first.
struct Found {
  std::vector<Searched> sources;
  std::vector<Evidence> evidence; ///< For each of the sources.
  std::vector<Ranked> tables;
  std::vector<ValueMatch> values;
  json::array corrections;
  std::size_t moreCorrections = 0;
  std::vector<Passages::Example> examples;
  json::array passages;
  std::vector<std::string> notes;
};

/// The tables that are shown even when the whole schema does not fit.
inline constexpr std::size_t leadingTables = 10;

/// At most `budget` bytes, which say what was left out.
std::string writeReply(const Question& question, const Found& found, bool showValues, std::size_t budget);

} // namespace dbmcp::context
