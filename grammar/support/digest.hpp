// Tells texts apart, alike on every machine (FNV-1a). It is no defence against a forger.
#pragma once

#include <cstdint>
#include <string_view>

namespace gpol {

// Pass the last result as `digest` to take in one text after another.
constexpr std::uint64_t digest_of(std::string_view text, std::uint64_t digest = 0) {
  constexpr std::uint64_t kBasis = 0xcbf29ce484222325;
  constexpr std::uint64_t kPrime = 0x100000001b3;
  digest ^= kBasis;
  for (const char byte : text) digest = (digest ^ static_cast<unsigned char>(byte)) * kPrime;
  return digest;
}

}  // namespace gpol
