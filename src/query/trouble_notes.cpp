#include "query/trouble_notes.h"

namespace dbmcp {

std::vector<std::string> notesOnTrouble(std::span<const Sighting> sightings, std::string_view fate) {
  constexpr std::size_t mostNamed = 5;
  constexpr std::size_t longestReason = 300;
  std::vector<std::string> notes;
  std::size_t troubled = 0;
  for (const auto& [source, schema, trouble] : sightings)
    if (trouble && ++troubled <= mostNamed)
      notes.push_back(
          fmt::format("Source '{}' {}: {}", source->name(), fate, abbreviate(*trouble, longestReason)));
  if (troubled > mostNamed)
    notes.push_back(fmt::format("So it is with {} more; list_databases names them.", troubled - mostNamed));
  return notes;
}

} // namespace dbmcp
