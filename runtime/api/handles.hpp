// What the handles of gpol.h hold.
#pragma once

#include <gpol/gpol.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/bind/bound_request.hpp"
#include "engine/decision.hpp"
#include "engine/policy.hpp"

namespace gpol::api {

// Keeps every exception from the host: it gives `failure` instead.
template <class Result, class Body>
Result guarded(Result failure, Body body) noexcept {
  try {
    return body();
  } catch (...) {
    return failure;
  }
}

template <class Item>
const Item* item_at(const std::vector<Item>& items, std::size_t index) {
  return index < items.size() ? &items[index] : nullptr;
}

// The strings up to a NULL. They must outlive it.
std::vector<const char*> pointer_list(const std::vector<std::string>& words);

// A field that a host may set or read, if `field` is one.
std::optional<Field> public_field(gpol_field field);

struct Loaded {
  Loaded(Compilation compilation, unsigned flags);

  engine::Policy policy;
  std::deque<std::vector<const char*>> choices;
  std::vector<gpol_option> options;
};

// Null, with the error set, if it does not compile.
std::shared_ptr<const Loaded> make_loaded(Compilation compilation, unsigned flags,
                                          gpol_error** error);

void set_error(gpol_error** error, std::string_view message) noexcept;

// Runs `load`. If it throws, sets the error and gives `failure`.
template <class Result, class Load>
Result reporting(gpol_error** error, Result failure, Load load) noexcept {
  if (error != nullptr) *error = nullptr;
  try {
    return load();
  } catch (const std::exception& exception) {
    set_error(error, exception.what());
    return failure;
  }
}

// Who asks, as opposed to what is asked for.
struct Context {
  std::optional<std::string> user, account, actor;
  std::optional<std::vector<std::string>> groups;
  std::vector<Setting> facts;
  std::optional<std::int64_t> now;
  std::optional<std::string> bad_date;
  bool interactive = false;
  bool modifying = false;
};

// A request as it was when it was decided. A decision shares it, so that it can still be rendered
// after the host has changed or freed the request and the policy.
struct Snapshot {
  std::shared_ptr<const Loaded> loaded;
  engine::BoundRequest bound;
  std::string id;
};

// A report in the forms of gpol.h.
struct Views {
  const engine::Report* report = nullptr;
  std::vector<gpol_finding> findings;
  std::vector<gpol_edit> edits;
  std::vector<gpol_candidate> candidates;
  std::vector<gpol_charge> charges;
  std::vector<gpol_suggestion> suggestions;
  std::vector<const char*> argv;
  const char* json = nullptr;
  const char* message = nullptr;
  std::deque<std::string> texts;
  std::deque<std::vector<const char*>> lists;
  std::deque<std::vector<gpol_slurm_member>> changes;

  const char* keep(std::string_view text) { return texts.emplace_back(text).c_str(); }
};

}  // namespace gpol::api

struct gpol_error {
  std::string message;
};

struct gpol_policy {
  std::shared_ptr<const gpol::api::Loaded> loaded;
};

struct gpol_request {
  // What gpol_decide reads comes first, to share a cache line.
  mutable std::atomic<bool> prepared = false;
  mutable std::shared_ptr<gpol::api::Snapshot> snapshot;
  std::shared_ptr<const gpol::api::Loaded> loaded;

  mutable std::mutex preparing;
  // Takes turns with `snapshot` while a decision still holds that.
  mutable std::shared_ptr<gpol::api::Snapshot> spare;

  gpol::Request options;
  gpol::api::Context context;
  std::vector<std::string_view> words;  // scratch for reading argv
  std::string id;
  bool needs_rederiving = false;  // a typed setter has changed the options
  bool failed = false;            // a setter ran out of memory

  // Fills `into` with this request, bound to the policy.
  void take_snapshot(const std::shared_ptr<const gpol::api::Loaded>& policy,
                     gpol::api::Snapshot& into) const;
  // Brings `snapshot` up to date.
  void prepare() const;
};

struct gpol_decision {
  gpol::engine::Decision decision;
  std::shared_ptr<gpol::api::Snapshot> snapshot;
  bool decided = false;
  std::unique_ptr<gpol::api::Views> views;
  // Kept so that text handed out before the search for suggestions stays valid.
  std::unique_ptr<gpol::api::Views> earlier_views;
  std::shared_ptr<gpol::api::Snapshot> own;  // for a request that was made for another policy
};

namespace gpol::api {

// Runs a setter. Options that a setter lost for want of memory must not be taken for the request.
template <class Setter>
bool change(gpol_request* request, Setter setter) noexcept {
  if (request == nullptr) return false;
  request->prepared.store(false, std::memory_order_relaxed);
  try {
    return setter();
  } catch (...) {
    request->failed = true;
    return false;
  }
}

// Ends the reading of new options, and says whether they could be read.
bool finish_reading(gpol_request& request);

// Builds them on first use.
Views& views_of(gpol_decision& decision);

}  // namespace gpol::api
