// Sets who asks, and the values that a site has names of its own for.
#include <algorithm>

#include "api/handles.hpp"
#include "support/calendar.hpp"

namespace gpol::api {
namespace {

bool set_context_text(gpol_request* request, std::optional<std::string> Context::* member,
                      const char* text) {
  return change(request, [&] {
    if (text != nullptr) {
      request->context.*member = text;
    } else {
      (request->context.*member).reset();
    }
    return true;
  });
}

bool set_setting(std::vector<Setting>& settings, const char* name, const char* value) {
  if (name == nullptr) return false;
  std::erase_if(settings, [&](const Setting& setting) { return setting.name == name; });
  if (value != nullptr) settings.push_back({name, value});
  return true;
}

}  // namespace
}  // namespace gpol::api

bool gpol_request_set_user(gpol_request* request, const char* user) {
  return gpol::api::set_context_text(request, &gpol::api::Context::user, user);
}

bool gpol_request_set_account(gpol_request* request, const char* account) {
  return gpol::api::set_context_text(request, &gpol::api::Context::account, account);
}

bool gpol_request_set_actor(gpol_request* request, const char* actor) {
  return gpol::api::set_context_text(request, &gpol::api::Context::actor, actor);
}

bool gpol_request_set_groups(gpol_request* request, size_t count, const char* const* groups) {
  return gpol::api::change(request, [&] {
    request->context.groups.reset();
    if (groups == nullptr) return count == 0;
    if (std::count(groups, groups + count, nullptr) > 0) return false;
    request->context.groups.emplace(groups, groups + count);
    return true;
  });
}

bool gpol_request_set_fact(gpol_request* request, const char* name, const char* value) {
  return gpol::api::change(
      request, [&] { return gpol::api::set_setting(request->context.facts, name, value); });
}

bool gpol_request_set_option(gpol_request* request, const char* name, const char* value) {
  return gpol::api::change(
      request, [&] { return gpol::api::set_setting(request->options.site_options, name, value); });
}

bool gpol_request_set_now(gpol_request* request, const char* date) {
  return gpol::api::change(request, [&] {
    gpol::api::Context& context = request->context;
    context.now.reset();
    context.bad_date.reset();
    if (date == nullptr) return true;
    context.now = std::string_view(date) == "today" ? gpol::local_time() : gpol::parse_date(date);
    if (!context.now) context.bad_date = date;
    return context.now.has_value();
  });
}

bool gpol_request_set_interactive(gpol_request* request, bool interactive) {
  return gpol::api::change(request, [&] {
    request->context.interactive = interactive;
    return true;
  });
}

bool gpol_request_set_modifying(gpol_request* request, bool modifying) {
  return gpol::api::change(request, [&] {
    request->context.modifying = modifying;
    return true;
  });
}
