// The part of Slurm's job_desc_msg_t that a policy can read or change, without Slurm's headers.
// Names, widths, unset markers and flag bits are Slurm's own, so a plugin copies field by field.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>

#include "request/request.hpp"

namespace gpol::readers::slurm {

struct Descriptor {
  static constexpr std::uint8_t kNoValue8 = 0xfe;
  static constexpr std::uint16_t kNoValue16 = 0xfffe;
  static constexpr std::uint32_t kNoValue32 = 0xffff'fffe;
  static constexpr std::uint64_t kNoValue64 = 0xffff'ffff'ffff'fffe;
  static constexpr std::uint64_t kMemoryPerCpu = std::uint64_t{1} << 63;  // in pn_min_memory

  // In bitflags.
  static constexpr std::uint64_t kEnforceBinding = 1U << 4;
  static constexpr std::uint64_t kUseMinNodes = 1U << 9;
  static constexpr std::uint64_t kTasksSet = 1U << 14;
  static constexpr std::uint64_t kCpusSet = 1U << 15;
  static constexpr std::uint64_t kDisableBinding = 1U << 19;
  static constexpr std::uint64_t kDefaultAccount = 1U << 25;
  static constexpr std::uint64_t kDefaultPartition = 1U << 26;
  static constexpr std::uint64_t kDefaultQos = 1U << 27;
  static constexpr std::uint64_t kDefaultWckey = 1U << 28;

#define GPOL_DESCRIPTOR_NUMBER(name, bits) std::uint##bits##_t name = kNoValue##bits;
#define GPOL_DESCRIPTOR_TEXT(name) const char* name = nullptr;
#include "readers/slurm/descriptor/descriptor.def"
#undef GPOL_DESCRIPTOR_NUMBER
#undef GPOL_DESCRIPTOR_TEXT

  std::uint64_t bitflags = 0;
  std::span<const char* const> spank_job_env;  // never written
};

// Clears `request` and fills it, whichever release wrote the descriptor. As with readers::read,
// the caller adds who sent it, and whether it is interactive.
void read_descriptor(const Descriptor& descriptor, SiteOptions site_options, Request& request);

// Only the first two numbers of a release matter: {24, 5} for 24.05.
struct Release {
  int year = 22;
  int month = 5;

  auto operator<=>(const Release&) const = default;
};

// A descriptor after a policy's edits and narrowing.
class EditedDescriptor {
 public:
  // `edited` began as read_descriptor(received). What the client fills in is worked out again.
  EditedDescriptor(const Descriptor& received, Request edited, Release release);
  EditedDescriptor(const EditedDescriptor&) = delete;
  EditedDescriptor& operator=(const EditedDescriptor&) = delete;

  // A text that has not changed is the very pointer that was received. The others belong to this
  // object, or are null where a field was cleared.
  [[nodiscard]] const Descriptor& fields() const { return fields_; }

 private:
  void write_texts(const Request& before, const Request& after);
  void write_resources(const Request& before, const Request& after, Release release);
  const char* keep(std::string text);

  Descriptor fields_;
  std::deque<std::string> texts_;
};

}  // namespace gpol::readers::slurm
