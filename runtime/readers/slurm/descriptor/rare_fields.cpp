// Reads and writes the fields that few policies use.
#include <algorithm>

#include "readers/slurm/descriptor/descriptor.hpp"
#include "readers/slurm/descriptor/descriptor_fields.hpp"
#include "schema/option_values.hpp"
#include "support/calendar.hpp"

namespace gpol::readers::slurm {
namespace {

constexpr auto kRareTexts = std::to_array<TextMember>({
    {&Descriptor::std_out, Field::output},
    {&Descriptor::std_err, Field::error},
    {&Descriptor::std_in, Field::input},
    {&Descriptor::dependency, Field::dependency},
    {&Descriptor::network, Field::network},
    {&Descriptor::prefer, Field::prefer},
    {&Descriptor::alloc_node, Field::submit_host},
});

template <class Type>
struct RareMember {
  Type Descriptor::* member;
  Field field;
  std::int64_t scale = 1;  // of the member's units in one of the field's
};

constexpr auto kRareNumbers = std::to_array<RareMember<std::uint32_t>>({
    {&Descriptor::nice, Field::nice},
    {&Descriptor::req_switch, Field::switches},
    {&Descriptor::wait4switch, Field::switch_wait, 60},
    {&Descriptor::pn_min_tmp_disk, Field::tmp},
});

constexpr auto kRareMoments = std::to_array<RareMember<std::int64_t>>({
    {&Descriptor::begin_time, Field::begin},
    {&Descriptor::deadline, Field::deadline},
});

constexpr std::uint16_t kOversubscribe = 1;  // in `shared`

}  // namespace

void read_rare_fields(const Descriptor& job, const FieldSet& wanted, Request& request) {
  const auto wants = [&](Field field) { return wanted[index(field)]; };
  for (const TextMember& text : kRareTexts) {
    const std::string_view value = wants(text.field) ? view_of(job.*text.member) : "";
    if (!value.empty()) request.set_text(text.field, value);
  }
  // sbatch sends this for a job that names none.
  if (request.text(Field::input) == "/dev/null") request.unset(Field::input);
  for (const auto& [member, field, scale] : kRareNumbers) {
    if (wants(field) && is_set(job.*member)) {
      request.set_number(field, (job.*member + scale - 1) / scale);
    }
  }
  for (const auto& moment : kRareMoments) {
    const std::int64_t seconds = std::min(job.*moment.member, kMaxDate * 60);
    if (wants(moment.field) && seconds > 0)
      request.set_number(moment.field, to_local_date(seconds));
  }
  if (wants(Field::mail_types) && is_set(job.mail_type)) {
    for (std::size_t bit = 0; bit < kMailTypes.size(); ++bit) {
      if ((job.mail_type >> bit & 1) != 0) request.append_item(Field::mail_types, kMailTypes[bit]);
    }
  }
  if (wants(Field::requeue) && is_set(job.requeue)) request.set_number(Field::requeue, job.requeue);
  if (wants(Field::hold) && job.priority == 0) request.set_number(Field::hold, 1);
  if (wants(Field::oversubscribe) && job.shared == kOversubscribe &&
      !request.has(Field::exclusive)) {
    request.set_number(Field::oversubscribe, 1);
  }
  if (wants(Field::arguments) && job.argv != nullptr) {
    for (std::uint32_t i = 1; i < job.argc; ++i) {
      request.append_item(Field::arguments, view_of(job.argv[i]));
    }
  }
  if (!wants(Field::env)) return;
  for (const char* const variable : job.exported()) {
    const std::string_view text = view_of(variable);
    if (text.find('=') != std::string_view::npos) request.append_item(Field::env, text);
  }
}

[[gnu::cold]] void write_rare_fields(const Request& request, const FieldSet& changed,
                                     TextPool& texts, Descriptor& job) {
  const auto differs = [&](Field field) { return changed[index(field)]; };
  for (const TextMember& text : kRareTexts) {
    const std::string_view value = request.text(text.field);
    if (!differs(text.field) || value == view_of(job.*text.member)) continue;
    job.*text.member = value.empty() ? nullptr : (texts.next() = value).c_str();
  }
  for (const auto& [member, field, scale] : kRareNumbers) {
    if (!differs(field)) continue;
    const std::int64_t value =
        std::min<std::int64_t>(request.number(field) * scale, Descriptor::kNoValue32 - 1);
    job.*member = request.has(field) ? static_cast<std::uint32_t>(value) : Descriptor::kNoValue32;
  }
  for (const auto& moment : kRareMoments) {
    if (!differs(moment.field)) continue;
    job.*moment.member =
        request.has(moment.field) ? from_local_date(request.number(moment.field)) : 0;
  }
  if (differs(Field::mail_types)) {
    unsigned bits = 0;
    for (const Counted& type : request.items(Field::mail_types)) {
      bits |= parse_mail_types(type.name).value_or(0);
    }
    job.mail_type = static_cast<std::uint16_t>(bits);
  }
  if (differs(Field::requeue)) {
    job.requeue = request.has(Field::requeue)
                      ? static_cast<std::uint16_t>(request.number(Field::requeue))
                      : Descriptor::kNoValue16;
  }
  if (differs(Field::hold)) job.priority = request.has(Field::hold) ? 0 : Descriptor::kNoValue32;
  if (differs(Field::oversubscribe) && !request.has(Field::exclusive)) {
    job.shared = request.has(Field::oversubscribe) ? kOversubscribe : Descriptor::kNoValue16;
  }
}

}  // namespace gpol::readers::slurm
