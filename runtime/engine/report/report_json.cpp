// A report as JSON. docs/decisions.md describes it; keys are added, and never renamed.
#include <fmt/core.h>

#include <array>

#include "engine/report/json_writer.hpp"
#include "engine/report/report.hpp"

namespace gpol::engine {
namespace {

class ReportJson {
 public:
  explicit ReportJson(const Report& report) : report_(report) {}

  std::string write(std::string_view id) {
    json_.open('{').key("format").number(1);
    if (!id.empty()) json_.key("id").raw(id);
    json_.key("verdict").text(name(report_.verdict));
    objects("findings", report_.findings);
    objects("edits", report_.edits);
    objects("narrowings", report_.narrowings);
    json_.key("argv").texts(report_.argv);
    objects("candidates", report_.candidates);
    charges(report_.charges);
    objects("suggestions", report_.suggestions);
    return json_.close('}').take();
  }

 private:
  template <typename Item>
  void objects(std::string_view key, const std::vector<Item>& items) {
    json_.key(key).open('[');
    for (const Item& item : items) {
      json_.open('{');
      members(item);
      json_.close('}');
    }
    json_.close(']');
  }

  void component(std::uint32_t position) {
    if (!report_.request.later_components.empty()) json_.key("component").number(position);
  }

  void members(const Finding& finding) {
    json_.key("rule").text(finding.rule).key("mode").text(name(finding.mode));
    json_.key("message").text(finding.message).key("hint").text(finding.hint);
    json_.key("partition").text(finding.partition).key("node").text(finding.node);
    json_.key("at").text(finding.at).key("slurm_error").text(finding.slurm_error);
    component(finding.component);
  }

  void members(const FieldEdit& edit) {
    json_.key("field").text(info(edit.field).name).key("value");
    edit.value ? json_.text(*edit.value) : json_.null();
    json_.key("at").text(edit.at);
    component(edit.component);
  }

  void members(const Narrowing& narrowing) {
    static constexpr std::array kKinds{"partition", "exclude", "gpu_type", "nodes"};
    json_.key("kind").text(kKinds[static_cast<std::size_t>(narrowing.kind)]);
    json_.key("value").text(narrowing.value).key("rules").texts(narrowing.rules);
    json_.key("message").text(narrowing.message);
    component(narrowing.component);
  }

  void members(const Holding& holding) {
    json_.key("cpus").number(holding.cpus).key("cores").number(holding.cores);
    json_.key("gpus").number(holding.gpus).key("memory_mib").number(holding.memory_mib);
  }

  void members(const Placement& job) {
    json_.key("partition").text(job.partition).key("node").text(job.node).key("gpu_type");
    job.gpu_type.empty() ? json_.null() : json_.text(job.gpu_type);
    json_.key("exact").truth(job.exact).key("nodes").number(job.nodes);
    json_.key("tasks").number(job.tasks).key("tasks_per_node").open('[');
    for (const std::int64_t tasks : job.tasks_per_node) json_.number(tasks);
    json_.close(']');
    members(job.asked);
    json_.key("time_min");
    job.time_min ? json_.number(*job.time_min) : json_.null();
    json_.key("held").open('{');
    members(job.held);
    json_.close('}');
    if (job.bound) {
      json_.key("bound").open('{').key("nodes").number(job.bound->nodes);
      members(job.bound->held);
      json_.close('}');
    }
    component(job.component);
  }

  void members(const Suggestion& suggestion) {
    json_.key("argv").texts(suggestion.argv);
    json_.key("added").texts(suggestion.added).key("removed").texts(suggestion.removed);
    charges(suggestion.charges);
  }

  static std::string decimal(Fraction amount) {
    return amount.is_whole() ? amount.exact() : fmt::format("{}", amount.approximate());
  }

  void charges(const std::vector<BillLine>& lines) {
    json_.key("charges").open('{');
    for (const auto& [charge, unit, quote] : lines) {
      json_.key(charge).open('{');
      if (quote.kind == Quote::Kind::Amount) {
        json_.key("min").raw(decimal(quote.least)).key("max").raw(decimal(quote.most));
        json_.key("exact").texts({quote.least.exact(), quote.most.exact()});
      } else {
        json_.key("min").null().key("max").null().key("exact").null();
      }
      json_.key("unit").text(unit).close('}');
    }
    json_.close('}');
  }

  const Report& report_;
  JsonWriter json_;
};

}  // namespace

std::string to_json(const Report& report, std::string_view id) {
  return ReportJson(report).write(id);
}

}  // namespace gpol::engine
