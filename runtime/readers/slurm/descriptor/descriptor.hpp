// The part of Slurm's job_desc_msg_t that gpol reads or changes, without Slurm's headers.
// Names, widths, unset markers and flag bits are Slurm's own, so a plugin copies field by field.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <string>
#include <type_traits>

#include "request/field_set.hpp"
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
  static constexpr std::uint64_t kSpreadJob = 1U << 8;
  static constexpr std::uint64_t kUseMinNodes = 1U << 9;
  static constexpr std::uint64_t kTasksSet = 1U << 14;
  static constexpr std::uint64_t kImplicitMaxNodes = 1ULL << 47;  // from 26.05
  static constexpr std::uint64_t kCpusSet = 1U << 15;
  static constexpr std::uint64_t kDisableBinding = 1U << 19;
  static constexpr std::uint64_t kMemorySet = 1U << 23;
  static constexpr std::uint64_t kDefaultAccount = 1U << 25;
  static constexpr std::uint64_t kDefaultPartition = 1U << 26;
  static constexpr std::uint64_t kDefaultQos = 1U << 27;
  static constexpr std::uint64_t kDefaultWckey = 1U << 28;

#define GPOL_SLURM_NUMBER(name, bits) std::uint##bits##_t name = kNoValue##bits;
#define GPOL_SLURM_TEXT(name) const char* name = nullptr;
#define GPOL_SLURM_OTHER(name, type, unset) type name = unset;
#include "include/gpol/slurm_members.def"
  bool has_rare_members = false;  // whether they were copied from the controller's

  bool operator==(const Descriptor&) const = default;
  [[nodiscard]] std::span<const char* const> variables() const {
    return {spank_job_env, spank_job_env_size};
  }
  // NAME=VALUE, or null.
  [[nodiscard]] std::span<const char* const> exported() const {
    return {environment, environment != nullptr ? env_size : 0};
  }
};

// Calls `visit` with the name of each member that a policy can read, and a pointer to it.
template <class Visit>
void for_each_member(Visit visit) {
#define GPOL_SLURM_NUMBER(name, bits) visit(#name, &Descriptor::name);
#define GPOL_SLURM_TEXT(name) visit(#name, &Descriptor::name);
#define GPOL_SLURM_OTHER(name, type, unset)
#include "include/gpol/slurm_members.def"
}

// Likewise for the members that hold an option which few policies read, with the field of each.
template <class Visit>
void for_each_passed_member(Visit visit) {
  visit("begin_time", &Descriptor::begin_time, Field::begin);
  visit("deadline", &Descriptor::deadline, Field::deadline);
  visit("dependency", &Descriptor::dependency, Field::dependency);
  visit("mail_type", &Descriptor::mail_type, Field::mail_types);
  visit("network", &Descriptor::network, Field::network);
  visit("nice", &Descriptor::nice, Field::nice);
  visit("pn_min_tmp_disk", &Descriptor::pn_min_tmp_disk, Field::tmp);
  visit("prefer", &Descriptor::prefer, Field::prefer);
  visit("priority", &Descriptor::priority, Field::hold);
  visit("req_switch", &Descriptor::req_switch, Field::switches);
  visit("requeue", &Descriptor::requeue, Field::requeue);
  visit("std_err", &Descriptor::std_err, Field::error);
  visit("std_in", &Descriptor::std_in, Field::input);
  visit("std_out", &Descriptor::std_out, Field::output);
  visit("wait4switch", &Descriptor::wait4switch, Field::switch_wait);
}

// The fields from `first` to `last`.
inline FieldSet fields_between(Field first, Field last) {
  return ~FieldSet() >> (kFields.size() - 1 - index(last) + index(first)) << index(first);
}

// Each width of number has its own marker, one below its greatest value.
template <class Type>
constexpr bool is_set(Type value) {
  if constexpr (std::is_pointer_v<Type>) {
    return value != nullptr;
  } else if constexpr (std::is_signed_v<Type>) {
    return value != 0;  // a moment
  } else {
    return value != std::numeric_limits<Type>::max() - 1;
  }
}

// Clears `request` and fills it, whichever release wrote the descriptor. As with readers::read,
// the caller adds who sent it, and whether it is interactive.
void read_descriptor(const Descriptor& descriptor, SiteOptions site_options, Request& request);

// Adds those of `wanted` that read_descriptor leaves out: the fields from `output` to
// `submit_host`, but for the script.
void read_rare_fields(const Descriptor& job, const FieldSet& wanted, Request& request);

// Holds the texts that are written into descriptors. Used again, it keeps its memory.
class TextPool {
 public:
  // An empty one, which stays where it is until clear().
  std::string& next() {
    std::string& text = used_++ < texts_.size() ? texts_[used_ - 1] : grow();
    text.clear();
    return text;
  }
  void clear() { used_ = 0; }

 private:
  [[gnu::cold]] std::string& grow() {
    texts_.resize(used_);
    return texts_.back();
  }

  std::deque<std::string> texts_;
  std::size_t used_ = 0;
};

// Brings `job` up to date with the request that was read from it, in which `changed` have since
// changed. A text that stays the same keeps its pointer; a new one is in `texts`, or null.
void write_descriptor(const Request& request, const FieldSet& changed, SlurmRelease release,
                      TextPool& texts, Descriptor& job);

// The part of write_descriptor for the fields from `output` to `oversubscribe`.
void write_rare_fields(const Request& request, const FieldSet& changed, TextPool& texts,
                       Descriptor& job);

// Makes the lists of GPUs and other resources say what the controller will do, and says whether
// any changed. It skips an entry without its release's prefix, so each gets one. In an update of
// `job`, some releases show the new list but still allocate the entries that it leaves out or sets
// to zero, so those are written in.
bool spell_out_resources(Descriptor& asked, const Descriptor* job, SlurmRelease release,
                         TextPool& texts);

}  // namespace gpol::readers::slurm
