// Owning C++17 wrappers for the handles of gpol.h, which documents what each call does. Nothing
// here throws but the standard containers; get() gives the handle for the rest of the C API.
#pragma once

#include <gpol/gpol.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpol {
namespace detail {

template <class Handle, void (*release)(Handle*)>
class Owner {
 public:
  Owner() = default;
  explicit Owner(Handle* handle) : handle_(handle) {}

  [[nodiscard]] Handle* get() const { return handle_.get(); }
  explicit operator bool() const { return handle_ != nullptr; }

 private:
  struct Release {
    void operator()(Handle* handle) const { release(handle); }
  };
  std::unique_ptr<Handle, Release> handle_;
};

// Calls a function that may set an error, and keeps the error's message.
template <class Call>
auto with_error(std::string* message, Call call) {
  gpol_error* raw = nullptr;
  auto result = call(&raw);
  const Owner<gpol_error, gpol_error_free> error(raw);
  if (message != nullptr) *message = error ? gpol_error_message(raw) : "";
  return result;
}

template <class Item, class Handle>
std::vector<Item> collect(Handle* handle, const Item* (*getter)(Handle*, size_t)) {
  std::vector<Item> items;
  while (const Item* item = getter(handle, items.size())) items.push_back(*item);
  return items;
}

inline std::vector<const char*> pointers(const std::vector<std::string>& words) {
  std::vector<const char*> result;
  result.reserve(words.size());
  for (const std::string& word : words) result.push_back(word.c_str());
  return result;
}

inline std::string_view view(const char* text) { return text != nullptr ? text : ""; }

}  // namespace detail

// False if it could not be loaded.
class Policy : public detail::Owner<gpol_policy, gpol_policy_free> {
 public:
  using Owner::Owner;

  static Policy load(const std::string& path, std::string* error = nullptr, unsigned flags = 0) {
    return detail::with_error(error, [&](gpol_error** raw) {
      return Policy(gpol_policy_load_with(path.c_str(), flags, raw));
    });
  }

  [[nodiscard]] std::string_view cluster() const {
    return detail::view(gpol_policy_cluster(get()));
  }
  [[nodiscard]] std::string_view engine() const { return detail::view(gpol_policy_engine(get())); }
  [[nodiscard]] bool accepts_on_error() const { return gpol_policy_accepts_on_error(get()); }
  [[nodiscard]] std::vector<gpol_option> options() const {
    return detail::collect<gpol_option, const gpol_policy>(get(), gpol_policy_option);
  }
};

class Reloader : public detail::Owner<gpol_reloader, gpol_reloader_free> {
 public:
  explicit Reloader(const std::string& path, unsigned flags = 0)
      : Owner(gpol_reloader_new(path.c_str(), flags)) {}

  gpol_reload reload(std::string* error = nullptr) {
    return detail::with_error(error,
                              [&](gpol_error** raw) { return gpol_reloader_reload(get(), raw); });
  }
  gpol_reload poll(std::string* error = nullptr) {
    return detail::with_error(error,
                              [&](gpol_error** raw) { return gpol_reloader_poll(get(), raw); });
  }
  [[nodiscard]] Policy current() const { return Policy(gpol_reloader_current(get())); }
};

class Request : public detail::Owner<gpol_request, gpol_request_free> {
 public:
  explicit Request(const Policy& policy) : Owner(gpol_request_new(policy.get())) {}

  void clear() { gpol_request_clear(get()); }
  bool set_argv(const std::vector<std::string>& argv) {
    return gpol_request_set_argv(get(), static_cast<int>(argv.size()),
                                 detail::pointers(argv).data());
  }
  bool set_json(const std::string& json) { return gpol_request_set_json(get(), json.c_str()); }
  bool set_user(const std::string& user) { return gpol_request_set_user(get(), user.c_str()); }
  bool set_groups(const std::vector<std::string>& groups) {
    return gpol_request_set_groups(get(), groups.size(), detail::pointers(groups).data());
  }
  bool set_account(const std::string& name) {
    return gpol_request_set_account(get(), name.c_str());
  }
  bool set_fact(const std::string& name, const std::string& value) {
    return gpol_request_set_fact(get(), name.c_str(), value.c_str());
  }
  bool set_now(const std::string& date) { return gpol_request_set_now(get(), date.c_str()); }
};

// What its getters give is valid until it decides again.
class Decision : public detail::Owner<gpol_decision, gpol_decision_free> {
 public:
  Decision() : Owner(gpol_decision_new()) {}

  gpol_verdict decide(const Policy& policy, const Request& request) {
    return gpol_decide(policy.get(), request.get(), get());
  }
  [[nodiscard]] gpol_verdict verdict() const { return gpol_decision_verdict(get()); }
  [[nodiscard]] bool lets_through() const { return gpol_decision_lets_through(get()); }

  std::string_view json() { return detail::view(gpol_decision_json(get())); }
  std::string_view message() { return detail::view(gpol_decision_message(get())); }
  std::vector<gpol_finding> findings() { return detail::collect(get(), gpol_decision_finding); }
  std::vector<gpol_edit> edits() { return detail::collect(get(), gpol_decision_edit); }
  std::vector<gpol_candidate> candidates() {
    return detail::collect(get(), gpol_decision_candidate);
  }
  std::vector<gpol_charge> charges() { return detail::collect(get(), gpol_decision_charge); }
  std::vector<gpol_suggestion> suggest() {
    gpol_decision_suggest(get());
    return detail::collect(get(), gpol_decision_suggestion);
  }
  std::vector<std::string> argv() {
    std::vector<std::string> words;
    const char* const* word = gpol_decision_argv(get());
    for (; word != nullptr && *word != nullptr; ++word) words.emplace_back(*word);
    return words;
  }
};

}  // namespace gpol
