// Which member of a descriptor holds which field, for reading and writing alike.
#pragma once

#include <array>
#include <string_view>

#include "readers/slurm/descriptor/descriptor.hpp"

namespace gpol::readers::slurm {

struct TextMember {
  const char* Descriptor::* member;
  Field field;
  std::uint64_t default_flag = 0;  // in bitflags while the user has named none
};

// Those that hold a field's text as it stands.
inline constexpr auto kPlainTexts = std::to_array<TextMember>({
    {&Descriptor::account, Field::account, Descriptor::kDefaultAccount},
    {&Descriptor::admin_comment, Field::admin_comment},
    {&Descriptor::clusters, Field::clusters},
    {&Descriptor::comment, Field::comment},
    {&Descriptor::features, Field::constraint},
    {&Descriptor::mail_user, Field::mail_user},
    {&Descriptor::name, Field::name},
    {&Descriptor::qos, Field::qos, Descriptor::kDefaultQos},
    {&Descriptor::reservation, Field::reservation},
    {&Descriptor::wckey, Field::wckey, Descriptor::kDefaultWckey},
    {&Descriptor::work_dir, Field::work_dir},
});

inline constexpr auto kTresTexts = std::to_array<TextMember>({
    {&Descriptor::tres_per_job, Field::gpus},
    {&Descriptor::tres_per_node, Field::gpus_per_node},
    {&Descriptor::tres_per_socket, Field::gpus_per_socket},
    {&Descriptor::tres_per_task, Field::gpus_per_task},
});

inline constexpr auto kPerGpuTexts = std::to_array<TextMember>({
    {&Descriptor::cpus_per_tres, Field::cpus_per_gpu},
    {&Descriptor::mem_per_tres, Field::memory_per_gpu},
});

inline std::string_view view_of(const char* text) { return text == nullptr ? "" : text; }

}  // namespace gpol::readers::slurm
