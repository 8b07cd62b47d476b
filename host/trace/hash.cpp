#include "host/trace/hash.hpp"

// Inline, so that the interposer brings no library into the user's program.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clprec {

std::uint64_t short_hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::pair<std::uint64_t, std::uint64_t> long_hash(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

}  // namespace clprec
