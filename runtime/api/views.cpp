// A decision's report, in the forms of gpol.h.
#include <utility>

#include "api/handles.hpp"

namespace gpol::api {
namespace {

const engine::Report& undecided_report() {
  static const engine::Report report{
      .findings = {{.rule = "request.unreadable",
                    .mode = engine::FindingMode::Error,
                    .message = "nothing was decided: a handle was missing, or memory ran out"}}};
  return report;
}

gpol_resources resources_of(const engine::Holding& holding) {
  return {holding.cpus, holding.cores, holding.gpus, holding.memory_mib};
}

std::unique_ptr<Views> make_views(const engine::Report& report) {
  auto views = std::make_unique<Views>();
  views->report = &report;
  for (const engine::Finding& finding : report.findings) {
    views->findings.push_back({finding.rule.c_str(), views->keep(name(finding.mode)),
                               finding.message.c_str(), finding.hint.c_str(),
                               finding.partition.c_str(), finding.node.c_str(), finding.at.c_str(),
                               finding.slurm_error.c_str()});
  }
  for (const engine::FieldEdit& edit : report.edits) {
    views->edits.push_back({views->keep(info(edit.field).name),
                            edit.value ? edit.value->c_str() : nullptr, edit.at.c_str()});
  }
  for (const engine::Placement& place : report.candidates) {
    views->candidates.push_back({place.partition.c_str(), place.node.c_str(),
                                 place.gpu_type.c_str(), place.exact, place.nodes, place.tasks,
                                 place.time_min.value_or(GPOL_UNLIMITED), resources_of(place.asked),
                                 resources_of(place.held)});
  }
  for (const engine::BillLine& line : report.charges) {
    views->charges.push_back({line.name.c_str(), line.unit.c_str(), views->keep(describe(line)),
                              line.quote.kind == engine::Quote::Kind::Amount,
                              line.quote.least.approximate(), line.quote.most.approximate()});
  }
  for (const engine::Suggestion& suggestion : report.suggestions) {
    views->suggestions.push_back({views->keep(describe(suggestion)),
                                  views->lists.emplace_back(pointer_list(suggestion.argv)).data()});
  }
  views->argv = pointer_list(report.argv);
  return views;
}

template <class Result, class Read>
Result from_views(gpol_decision* decision, Result failure, Read read) {
  if (decision == nullptr) return failure;
  return guarded<Result>(failure, [&] { return read(views_of(*decision)); });
}

template <class Item>
const Item* view_at(gpol_decision* decision, std::vector<Item> Views::* items, std::size_t index) {
  return from_views<const Item*>(decision, nullptr,
                                 [&](Views& views) { return item_at(views.*items, index); });
}

}  // namespace

Views& views_of(gpol_decision& decision) {
  if (!decision.views) {
    decision.views = make_views(decision.decided ? decision.decision.report() : undecided_report());
  }
  return *decision.views;
}

}  // namespace gpol::api

const char* gpol_decision_json(gpol_decision* decision) {
  return gpol::api::from_views<const char*>(decision, nullptr, [&](gpol::api::Views& views) {
    if (views.json == nullptr) {
      views.json =
          views.keep(to_json(*views.report, decision->decided ? decision->snapshot->id : ""));
    }
    return views.json;
  });
}

const char* gpol_decision_message(gpol_decision* decision) {
  return gpol::api::from_views<const char*>(decision, nullptr, [](gpol::api::Views& views) {
    if (views.message == nullptr) {
      views.message =
          views.keep(message_for_user(views.report->findings, views.report->suggestions));
    }
    return views.message;
  });
}

size_t gpol_decision_suggest(gpol_decision* decision) {
  return gpol::api::from_views<size_t>(decision, 0, [&](gpol::api::Views&) {
    if (decision->decided && !decision->earlier_views) {
      auto with_suggestions = gpol::api::make_views(decision->decision.suggest());
      decision->earlier_views = std::exchange(decision->views, std::move(with_suggestions));
    }
    return decision->views->suggestions.size();
  });
}

const gpol_finding* gpol_decision_finding(gpol_decision* decision, size_t index) {
  return gpol::api::view_at(decision, &gpol::api::Views::findings, index);
}

const gpol_edit* gpol_decision_edit(gpol_decision* decision, size_t index) {
  return gpol::api::view_at(decision, &gpol::api::Views::edits, index);
}

const gpol_candidate* gpol_decision_candidate(gpol_decision* decision, size_t index) {
  return gpol::api::view_at(decision, &gpol::api::Views::candidates, index);
}

const gpol_charge* gpol_decision_charge(gpol_decision* decision, size_t index) {
  return gpol::api::view_at(decision, &gpol::api::Views::charges, index);
}

const gpol_suggestion* gpol_decision_suggestion(gpol_decision* decision, size_t index) {
  return gpol::api::view_at(decision, &gpol::api::Views::suggestions, index);
}

const char* const* gpol_decision_argv(gpol_decision* decision) {
  return gpol::api::view_at(decision, &gpol::api::Views::argv, 0);
}

int64_t gpol_decision_number(gpol_decision* decision, gpol_field field) {
  const std::optional<gpol::Field> known = gpol::api::public_field(field);
  if (!known || info(*known).largest == 0) return GPOL_UNSET;
  if (decision == nullptr) return GPOL_UNSET;
  return gpol::api::guarded(GPOL_UNSET, [&] {
    const std::int64_t number = decision->decided
                                    ? decision->decision.number(*known)
                                    : gpol::api::undecided_report().request.number(*known);
    return number == GPOL_UNSET ? number : number - gpol::zero_of(*known);
  });
}

const char* gpol_decision_text(gpol_decision* decision, gpol_field field) {
  const std::optional<gpol::Field> known = gpol::api::public_field(field);
  if (!known || !is_text(info(*known).kind)) return nullptr;
  return gpol::api::from_views<const char*>(decision, nullptr, [&](gpol::api::Views& views) {
    const gpol::Request& request = views.report->request;
    return request.has(*known) ? views.keep(request.text(*known)) : nullptr;
  });
}

const char* gpol_decision_item(gpol_decision* decision, gpol_field field, size_t index,
                               int64_t* count) {
  const std::optional<gpol::Field> known = gpol::api::public_field(field);
  if (!known || !is_list(info(*known).kind)) return nullptr;
  if (known == gpol::Field::partitions && gpol_decision_verdict(decision) == GPOL_ACCEPT) {
    return gpol::api::guarded<const char*>(nullptr, [&]() -> const char* {
      const std::span<const std::uint32_t> kept = decision->decision.partitions();
      if (index >= kept.size()) return nullptr;
      if (count != nullptr) *count = 1;
      return decision->snapshot->loaded->policy.cluster().partitions[kept[index]].name.c_str();
    });
  }
  return gpol::api::from_views<const char*>(decision, nullptr, [&](gpol::api::Views& views) {
    const gpol::Counted* item = gpol::api::item_at(views.report->request.items(*known), index);
    if (item != nullptr && count != nullptr) *count = item->count;
    return item != nullptr ? item->name.c_str() : nullptr;
  });
}
