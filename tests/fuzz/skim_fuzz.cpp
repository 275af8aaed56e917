// Any bytes, as dbt's manifest, are skimmed or fail with an Error; and no entry keeps a field that was not
// asked for.
#include "base/error.h"
#include "base/handle.h"
#include "knowledge/dbt/skim.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace dbmcp;
  static constexpr std::array<std::string_view, 2> wanted{"a", "b"};
  Descriptor file(::memfd_create("manifest", 0));
  if (!writeAll(file.get(), {data, size}))
    std::abort();
  auto check = [](std::string_view section, std::string_view, const json::value& entry) {
    auto isWanted = [](const auto& field) {
      return std::ranges::contains(wanted, std::string_view(field.key()));
    };
    if (!std::ranges::contains(wanted, section) ||
        (entry.is_object() && !std::ranges::all_of(entry.get_object(), isWanted)))
      std::abort();
  };
  try {
    dbt::skimJson(fmt::format("/dev/fd/{}", file.get()), "It", SIZE_MAX, {wanted, wanted, check});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
