#pragma once

#include "query/sources.h"

namespace dbmcp {

/// "Source 'shop' `fate`: why", for the first few that are in trouble, and then how many others are.
std::vector<std::string> notesOnTrouble(std::span<const Sighting> sightings,
                                        std::string_view fate = "is left out");

} // namespace dbmcp
