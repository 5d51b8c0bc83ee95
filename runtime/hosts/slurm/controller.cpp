#include "hosts/slurm/controller.hpp"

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
};

constexpr auto kKnownMembers = std::to_array<KnownMember>({
#define GPOL_SLURM_OTHER(name, type, unset) \
  {#name, offsetof(Descriptor, name), sizeof(type), std::is_same_v<type, const char*>},
#define GPOL_SLURM_NUMBER(name, bits) GPOL_SLURM_OTHER(name, std::uint##bits##_t, 0)
#define GPOL_SLURM_TEXT(name) GPOL_SLURM_OTHER(name, const char*, 0)
#include <gpol/slurm_members.def>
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

}  // namespace

Controller::Controller(const gpol_slurm_host& described)
    : host(described), release{described.year, described.month} {
  std::array<std::vector<Place>, 5> runs;
  for (const KnownMember& member : kKnownMembers) {
    const gpol_slurm_place* place = host.places;
    while (place->name != nullptr && place->name != member.name) ++place;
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
  static_assert(kKnownMembers.size() <= std::tuple_size_v<decltype(places_)>);
  std::uint8_t count = 0;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const Place place : runs[run]) places_[count++] = place;
    ends_[run] = count;
  }
}

template <class Visit>
[[gnu::always_inline]] inline void Controller::for_each_place(Visit visit) const {
  std::size_t i = 0;
  for (; i < ends_[0]; ++i) visit(places_[i], static_cast<char*>(nullptr));
  for (; i < ends_[1]; ++i) visit(places_[i], std::uint64_t{});
  for (; i < ends_[2]; ++i) visit(places_[i], std::uint32_t{});
  for (; i < ends_[3]; ++i) visit(places_[i], std::uint16_t{});
  for (; i < ends_[4]; ++i) visit(places_[i], std::uint8_t{});
}

Descriptor Controller::read(const void* job) const {
  Descriptor copy;
  for_each_place([&]<class Type>(Place place, Type) {
    store_at(&copy, place.ours, value_at<Type>(job, place.theirs));
  });
  return copy;
}

void Controller::write(const Descriptor& edited, void* job) const {
  for_each_place([&]<class Type>(Place place, Type) {
    auto stored = value_at<Type>(job, place.theirs);
    const auto wanted = value_at<Type>(&edited, place.ours);
    if (stored == wanted) return;
    if constexpr (std::is_pointer_v<Type>) {
      replace_text(stored, wanted);
    } else {
      stored = wanted;
    }
    store_at(job, place.theirs, stored);
  });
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
