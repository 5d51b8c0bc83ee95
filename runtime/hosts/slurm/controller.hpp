// The controller that has loaded the plugin: its descriptors, its allocator and its log.
#pragma once

#include <gpol/slurm.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "readers/slurm/descriptor/descriptor.hpp"

namespace gpol::slurm {

using readers::slurm::Descriptor;
using readers::slurm::is_set;

class Controller {
 public:
  // Throws if a member of its descriptors is not as gpol knows it.
  explicit Controller(const gpol_slurm_host& described);

  // The texts stay the job's.
  [[nodiscard]] Descriptor read(const void* job) const;
  // Stores the members that differ. The texts that they held are freed.
  void write(const Descriptor& edited, void* job) const;

  // Strings that Slurm will free must come from its allocator. Null clears.
  void replace_text(char*& field, const char* text) const;

  // One entry of the log for each line.
  void log(std::string_view text, bool is_error = false) const;

  const gpol_slurm_host host;
  const SlurmRelease release;

 private:
  // A member's offsets in Descriptor and in job_desc_msg_t.
  struct Place {
    std::uint16_t ours;
    std::uint16_t theirs;
  };

  template <class Visit>
  void for_each_place(Visit visit) const;

  // The places are in five runs: texts, then members of 8, 4, 2 and 1 bytes.
  std::array<std::uint8_t, 5> ends_{};
  std::array<Place, sizeof(Descriptor) / 4> places_{};
};

}  // namespace gpol::slurm
