#include "targets/support.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <stdexcept>

#include "engine/bind/bound_request.hpp"
#include "parser.hpp"
#include "schema/scan.hpp"

namespace gpol::fuzz {
namespace {

constexpr std::string_view kSmallCluster = R"(gpol 1
cluster "small" { default_partition = "cpu" }
gpu "a" { memory = 40 GB, generation = "new" }
gpu "b" { memory = 16 GB }
node "c" { hosts = "c[01-04]", sockets = 2, cores = 20, threads_per_core = 2, memory = 96 GB, features = ["old"] }
node "m" {
  hosts = "m[1-3]", sockets = 2, cores = 24, memory = 190 GB, gpus = { "a": 2, "b": 4 }
  gres = { "nvme": 800 }, features = ["ib", "new"]
}
partition "cpu" { nodes = ["c"], max_time = 2 d, default_memory_per_cpu = 2 GB }
partition "gpu" { nodes = ["c", "m"], max_memory_per_cpu = 8 GB }
option mode: "shared" | "exclusive" = "exclusive"
fact running: int = 0
)";

constexpr std::string_view kSmallRules = R"(
default time = 1 h
when job.wants_gpus {
  route all ["gpu"]
  clamp time <= 1 d notice "GPU jobs end after a day"
  default memory_per_cpu = 4 GB
  add licenses "cuda"
  rule cores {
    require job.held.cores <= 4 cores/gpu * job.held.gpus
    message "{job.held.cores} for {job.held.gpus}"
  }
  charge use in gpu*h = job.held.gpus * job.time
}
rule few_nodes {
  require job.nodes <= 3
  message "{request.name ?? job.user} asks for {job.nodes}"
}
)";

constexpr std::size_t kReportsPerSuggestion = 32;

bool imports_from_afar(std::string_view text) {
  Sources sources;
  ast::Ast tree;
  Diagnostics ignored;
  parse(sources, sources.add("", std::string(text)), tree, ignored);
  return std::ranges::any_of(tree.stmts, [](const auto& statement) {
    const auto* import = std::get_if<ast::Import>(&statement.node);
    return import != nullptr &&
           (import->name.text.find('/') != std::string::npos || import->name.text == "..");
  });
}

}  // namespace

void ensure(bool holds, std::string_view invariant, std::string_view evidence) {
  if (!holds) throw std::logic_error(fmt::format("broken: {}\n{}", invariant, evidence));
}

void ensure_same(std::string_view first, std::string_view second, std::string_view invariant) {
  if (first != second) ensure(false, invariant, fmt::format("{}\n{}", first, second));
}

std::string_view take_part(std::string_view& input) {
  constexpr std::string_view kDivider = "\n---\n";
  const std::string_view part = input.substr(0, input.find(kDivider));
  input.remove_prefix(std::min(input.size(), part.size() + kDivider.size()));
  return part;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(readers::slurm::take_until(text, '\n'));
  return lines;
}

std::optional<Compilation> compile_in_memory(std::string_view text, std::string_view other) {
  if (imports_from_afar(text) || imports_from_afar(other)) return std::nullopt;
  return compile_text(
      "site.gpol", std::string(text),
      {.overlay = [other](const std::string&) { return std::string(other); }, .tests = true});
}

std::string complaints(const Compilation& compilation) {
  std::string text;
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    text += render(diagnostic, compilation.sources, false);
  }
  return text;
}

std::string_view small_cluster() { return kSmallCluster; }

const engine::Policy& small_policy() {
  static const engine::Policy policy([] {
    Compilation compilation =
        compile_in_memory(fmt::format("{}{}", kSmallCluster, kSmallRules)).value();
    ensure(compilation.program != nullptr, "the small policy compiles", complaints(compilation));
    return compilation;
  }());
  return policy;
}

std::string decide(const engine::Policy& policy, const Request& request) {
  // Used again, as a host uses them, so that what one request leaves behind meets the next.
  static engine::BoundRequest bound;
  static engine::Decision decision;
  static simdjson::dom::parser parser;
  bound.request() = request;
  bound.bind(policy);
  const engine::Verdict verdict = decision.decide(bound);
  std::string json = to_json(decision.report());
  if (json.size() % kReportsPerSuggestion == 0) json = to_json(decision.suggest());
  ensure(decision.report().verdict == verdict, "the report has the verdict", json);
  ensure(verdict == engine::Verdict::Accept || !decision.report().findings.empty(),
         "a job that is not accepted is told why", json);
  ensure(parser.parse(json).error() == simdjson::SUCCESS, "a decision is valid JSON", json);
  return json;
}

}  // namespace gpol::fuzz
