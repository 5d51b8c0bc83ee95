// Times gpol through the shared library. Usage: bench_gpol JOBS POLICY MODE. The modes:
//   decide       gives the verdict and the charge of a request that is already read
//   options      reads the request's options first
//   details      also gives the first broken rule, or the edits and the narrowing, as numbers
//   report       also writes out the edits, the layouts, the messages and the new options
//   interpreter  as `decide`, without the JIT
//   load         prints only the milliseconds that the policy takes to load
#include <gpol/gpol.h>

#include <string_view>

#include "job.hpp"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string_view mode = argv[3];

  const auto start = std::chrono::steady_clock::now();
  const gpol_policy* policy =
      gpol_policy_load_with(argv[2], mode == "interpreter" ? GPOL_INTERPRET : 0, nullptr);
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  if (policy == nullptr || gpol_policy_fallback_reason(policy) != nullptr) return 2;
  if (mode == "load") return std::printf("%.2f\n", took.count()) < 0 ? 2 : 0;

  std::array<gpol_request*, bench::kBatch> requests{};
  for (gpol_request*& request : requests) request = gpol_request_new(policy);
  std::array<std::vector<const char*>, bench::kBatch> options;
  std::array<bool, bench::kBatch> routed{};
  gpol_decision* decision = gpol_decision_new();
  const auto read = [&](std::size_t slot, gpol_request* request) {
    gpol_request_set_argv(request, static_cast<int>(options[slot].size()), options[slot].data());
  };
  const auto prepare = [&](std::size_t slot, const bench::Line& line) {
    routed[slot] = line.job.partition == 0;
    options[slot].clear();
    for (const std::string& word : line.argv) options[slot].push_back(word.c_str());
    if (mode != "options") read(slot, requests[slot]);
  };
  const auto decide = [&](std::size_t slot) {
    const gpol_verdict verdict = gpol_decide(policy, requests[slot], decision);
    if (verdict == GPOL_REJECT) return bench::kRejected;
    double charge = -2;  // which no other contestant gives
    gpol_decision_amount(decision, 0, &charge, nullptr);
    return charge;
  };

  if (mode == "options") {
    return bench::time_decisions(argv[1], prepare, [&](std::size_t slot) {
      read(slot, requests[0]);
      return decide(0);
    });
  }
  if (mode == "details") {
    const std::array fields{gpol_field_find("partitions"), gpol_field_find("time"),
                            gpol_field_find("memory_per_cpu"), gpol_field_find("max_nodes")};
    return bench::time_decisions(argv[1], prepare, [&](std::size_t slot) {
      bench::Details details{.charge = decide(slot)};
      if (details.charge == bench::kRejected) {
        // The fourth letters of the four rules of policy.gpol differ.
        const char* rule = gpol_decision_denial(decision, 0);
        if (rule != nullptr)
          details.first_rule = 1 + (rule[3] == 'e') + 2 * (rule[3] == 'o') + 3 * (rule[3] == '_');
        return details.digest();
      }
      const char* partition = gpol_decision_item(decision, fields[0], 0, nullptr);
      details.route = partition != nullptr && routed[slot] ? *partition : '\0';
      details.minutes = gpol_decision_number(decision, fields[1]);
      details.memory_per_cpu = std::max<std::int64_t>(gpol_decision_number(decision, fields[2]), 0);
      details.max_nodes = std::max<std::int64_t>(gpol_decision_number(decision, fields[3]), 0);
      return details.digest();
    });
  }
  if (mode == "report") {
    return bench::time_decisions(argv[1], prepare, [&](std::size_t slot) {
      const double answer = decide(slot);
      gpol_decision_finding(decision, 0);
      return answer;
    });
  }
  return bench::time_decisions(argv[1], prepare, decide);
}
