#include "hosts/slurm/controller.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

#include "schema/scan.hpp"

namespace gpol::slurm {
namespace {

struct KnownMember {
  std::string_view name;
  std::size_t offset;
  std::size_t size;
  bool is_text;
  bool is_rare;
};

constexpr auto kKnownMembers = std::to_array<KnownMember>({
#define GPOL_KNOWN(name, type, rare) \
  {#name, offsetof(Descriptor, name), sizeof(type), std::is_same_v<type, const char*>, rare},
#define GPOL_SLURM_OTHER(name, type, unset) GPOL_KNOWN(name, type, false)
#define GPOL_SLURM_RARE(name, type, unset) GPOL_KNOWN(name, type, true)
#define GPOL_SLURM_NUMBER(name, bits) GPOL_SLURM_OTHER(name, std::uint##bits##_t, 0)
#define GPOL_SLURM_TEXT(name) GPOL_SLURM_OTHER(name, const char*, 0)
#include <gpol/slurm_members.def>
#undef GPOL_KNOWN
});

template <class Type>
Type value_at(const void* base, std::size_t offset) {
  Type value;
  std::memcpy(static_cast<void*>(&value), static_cast<const char*>(base) + offset, sizeof value);
  return value;
}

template <class Type>
void store_at(void* base, std::size_t offset, Type value) {
  std::memcpy(static_cast<char*>(base) + offset, static_cast<void*>(&value), sizeof value);
}

// A plugin that was built for an earlier gpol has a shorter struct.
gpol_slurm_host completed(const gpol_slurm_host& described) {
  gpol_slurm_host whole{};
  std::memcpy(&whole, &described, std::min(described.size, sizeof whole));
  return whole;
}

bool lists_gpol_after(const char* plugins) {
  bool follows_gpol = false;
  for (std::string_view rest = plugins != nullptr ? plugins : ""; !rest.empty();) {
    std::string_view name = readers::slurm::take_until(rest, ',');
    readers::slurm::take(name, "job_submit/");
    if (name == "gpol_after") return follows_gpol;
    follows_gpol = follows_gpol || name == "gpol";
  }
  return false;
}

}  // namespace

Controller::Controller(const gpol_slurm_host& described)
    : host(completed(described)),
      release{host.year, host.month},
      has_gpol_after(lists_gpol_after(host.submit_plugins)),
      usual_(host.places, false),
      rare_(host.places, true) {}

Controller::Places::Places(const gpol_slurm_place* described, bool rare) {
  std::array<std::vector<Place>, 5> runs;
  for (const KnownMember& member : kKnownMembers) {
    if (member.is_rare != rare) continue;
    const gpol_slurm_place* place = described;
    while (place->name != nullptr && place->name != member.name) ++place;
    if (place->name == nullptr && rare) continue;
    // They came in 22.05 and 23.02.
    if (place->name == nullptr && (member.name == "prefer" || member.name == "job_size_str"))
      continue;
    // The flags had 32 bits before 21.08.
    const bool is_low_half =
        member.name == "bitflags" && place->size == 4 && std::endian::native == std::endian::little;
    if (place->name == nullptr || place->offset > kMax16 ||
        (place->size != member.size && !is_low_half)) {
      throw std::runtime_error("this gpol does not know Slurm's " + std::string(member.name));
    }
    runs[member.is_text ? 0 : 4 - std::countr_zero(place->size)].push_back(
        {static_cast<std::uint16_t>(member.offset), static_cast<std::uint16_t>(place->offset)});
  }
  static_assert(kKnownMembers.size() <= std::tuple_size_v<decltype(places)>);
  std::uint8_t count = 0;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const Place place : runs[run]) places[count++] = place;
    ends[run] = count;
  }
}

template <class Visit>
[[gnu::always_inline]] inline void Controller::Places::for_each(Visit visit) const {
  std::size_t i = 0;
  for (; i < ends[0]; ++i) visit(places[i], static_cast<char*>(nullptr));
  for (; i < ends[1]; ++i) visit(places[i], std::uint64_t{});
  for (; i < ends[2]; ++i) visit(places[i], std::uint32_t{});
  for (; i < ends[3]; ++i) visit(places[i], std::uint16_t{});
  for (; i < ends[4]; ++i) visit(places[i], std::uint8_t{});
}

Descriptor Controller::read(const void* job, bool with_rare_members) const {
  Descriptor copy;
  const auto copy_member = [&]<class Type>(Place place, Type) {
    store_at(&copy, place.ours, value_at<Type>(job, place.theirs));
  };
  usual_.for_each(copy_member);
  if (with_rare_members) [[unlikely]]
    rare_.for_each(copy_member);
  copy.has_rare_members = with_rare_members;
  return copy;
}

void Controller::write(const Descriptor& edited, void* job) const {
  const auto store_member = [&]<class Type>(Place place, Type) {
    auto stored = value_at<Type>(job, place.theirs);
    const auto wanted = value_at<Type>(&edited, place.ours);
    if (stored == wanted) return;
    if constexpr (std::is_pointer_v<Type>) {
      replace_text(stored, wanted);
    } else {
      stored = wanted;
    }
    store_at(job, place.theirs, stored);
  };
  usual_.for_each(store_member);
  if (edited.has_rare_members) [[unlikely]]
    rare_.for_each(store_member);
}

std::string_view Controller::script_of(const Descriptor& job) const {
  if (job.script != nullptr) return static_cast<const char*>(job.script);
  if (job.script_buf == nullptr || host.script_text == nullptr) return {};
  std::size_t size = 0;
  const char* const text = host.script_text(job.script_buf, &size);
  return text != nullptr ? std::string_view(text, strnlen(text, size)) : "";
}

void Controller::replace_text(char*& field, const char* text) const {
  void* old = std::exchange(field, host.copy_text(text));
  if (old != nullptr) host.free_memory(&old);
}

[[gnu::cold]] void Controller::log(std::string_view text, bool is_error) const {
  while (!text.empty()) {
    host.log(is_error, std::string(readers::slurm::take_until(text, '\n')).c_str());
  }
}

}  // namespace gpol::slurm
