// Which tables a question needs. Pure: it asks no database.
//
// From each of the tables that match best it grows a reading: a few joined tables that between them cover the
// question's concepts, each once. A table ranks by the best reading that it is in, or next to.
#pragma once

#include "context/lexicon.h"

namespace dbmcp::context {

/// What speaks for the tables of one source.
struct Evidence {
  const Lexicon* lexicon;
  std::vector<Mention> mentions;
  /// By table, from 0 to about 1, whatever the words: popularity, say.
  std::vector<float> favour;
  bool keyworded = false; ///< The question has one of the source's keywords.

  /// Notes that a column holds `value`, for which the question says `said`.
  void addValue(const Question& question, std::size_t table, std::size_t column, std::string_view said,
                float closeness);
  /// Notes that `said`, in the question, is explained in words of which `mention` is one.
  void addParaphrase(const Question& question, std::string_view said, const Mention& mention);
};

struct Ranked {
  std::size_t source;
  std::size_t table;
  float score;
  bool needed; ///< It is part of the best reading.
};

/// At most `most` tables, best first.
std::vector<Ranked> rank(const Question& question, std::span<const Evidence> sources, std::size_t most);

} // namespace dbmcp::context
