// Decides, and answers what needs no text.
#include "api/handles.hpp"

namespace gpol::api {
namespace {

static_assert(static_cast<int>(engine::Verdict::Accept) == GPOL_ACCEPT &&
              static_cast<int>(engine::Verdict::Reject) == GPOL_REJECT &&
              static_cast<int>(engine::Verdict::Error) == GPOL_ERROR);
static_assert(kUnset == GPOL_UNSET && kUnlimited == GPOL_UNLIMITED);

const std::shared_ptr<Snapshot>& snapshot_for(const gpol_policy& policy,
                                              const gpol_request& request,
                                              gpol_decision& decision) {
  if (request.loaded == policy.loaded) {
    if (!request.prepared.load(std::memory_order_acquire)) request.prepare();
    return request.snapshot;
  }
  if (!decision.own) decision.own = std::make_shared<Snapshot>();
  request.take_snapshot(policy.loaded, *decision.own);
  return decision.own;
}

}  // namespace
}  // namespace gpol::api

gpol_decision* gpol_decision_new(void) {
  return gpol::api::guarded<gpol_decision*>(nullptr, [] { return new gpol_decision; });
}

void gpol_decision_free(gpol_decision* decision) { delete decision; }

gpol_verdict gpol_decide(const gpol_policy* policy, const gpol_request* request,
                         gpol_decision* decision) {
  if (decision == nullptr) return GPOL_ERROR;
  decision->decided = false;
  if (decision->views) {
    decision->views.reset();
    decision->earlier_views.reset();
  }
  if (policy == nullptr || request == nullptr) return GPOL_ERROR;
  return gpol::api::guarded(GPOL_ERROR, [&] {
    decision->snapshot = gpol::api::snapshot_for(*policy, *request, *decision);
    const gpol::engine::Verdict verdict = decision->decision.decide(decision->snapshot->bound);
    decision->decided = true;
    return static_cast<gpol_verdict>(verdict);
  });
}

gpol_verdict gpol_decision_verdict(const gpol_decision* decision) {
  if (decision == nullptr || !decision->decided) return GPOL_ERROR;
  return static_cast<gpol_verdict>(decision->decision.verdict());
}

bool gpol_decision_lets_through(const gpol_decision* decision) {
  return decision != nullptr && decision->decided && decision->decision.lets_through();
}

const char* gpol_decision_denial(gpol_decision* decision, size_t index) {
  if (decision == nullptr || !decision->decided) return nullptr;
  return gpol::api::guarded<const char*>(nullptr, [&] {
    const std::span<const std::uint32_t> rules = decision->decision.denials();
    const gpol::ir::Program& program = decision->snapshot->loaded->policy.program();
    return index < rules.size() ? program.rules[rules[index]].name.c_str() : nullptr;
  });
}

bool gpol_decision_amount(gpol_decision* decision, size_t index, double* min, double* max) {
  if (decision == nullptr || !decision->decided) return false;
  return gpol::api::guarded(false, [&] {
    const auto amounts = decision->decision.amounts(index);
    if (!amounts) return false;
    if (min != nullptr) *min = amounts->least;
    if (max != nullptr) *max = amounts->most;
    return true;
  });
}
