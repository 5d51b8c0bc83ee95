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
  [[nodiscard]] Descriptor read(const void* job, bool with_rare_members) const;
  // Stores the members that differ. The texts that they held are freed.
  void write(const Descriptor& edited, void* job) const;

  // Strings that Slurm will free must come from its allocator. Null clears.
  void replace_text(char*& field, const char* text) const;

  // Empty for a job that has none.
  [[nodiscard]] std::string_view script_of(const Descriptor& job) const;

  // One entry of the log for each line.
  void log(std::string_view text, bool is_error = false) const;

  const gpol_slurm_host host;
  const SlurmRelease release;
  const bool has_gpol_after;  // later in JobSubmitPlugins than gpol

 private:
  // A member's offsets in Descriptor and in job_desc_msg_t.
  struct Place {
    std::uint16_t ours;
    std::uint16_t theirs;
  };

  // In five runs: texts, then members of 8, 4, 2 and 1 bytes.
  struct Places {
    Places(const gpol_slurm_place* described, bool rare);

    template <class Visit>
    void for_each(Visit visit) const;

    std::array<std::uint8_t, 5> ends{};
    std::array<Place, sizeof(Descriptor) / 4> places{};
  };

  Places usual_;
  Places rare_;
};

}  // namespace gpol::slurm
