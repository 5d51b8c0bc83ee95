#include "request/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "request/gpu_counts.hpp"
#include "request/problems.hpp"
#include "schema/hostlist.hpp"

namespace gpol::readers::slurm {
namespace {

class RequestJob {
 public:
  using Ask = sbatch::GpuAsk<std::int64_t>;

  explicit RequestJob(const Request& request) : release(request.slurm), request_(request) {}

  std::int64_t operator[](Field field) const { return request_.number(field); }
  [[nodiscard]] bool has(Field field) const { return request_.has(field); }
  [[nodiscard]] std::int64_t hosts() const {
    if (!has(Field::nodelist)) return 0;
    return has(Field::listed_hosts) ? (*this)[Field::listed_hosts]
                                    : std::ssize(required_hosts(request_));
  }

  void each(const auto& visit) const {
    const bool several = has(Field::several_gpu_types);
    const std::size_t types = several ? request_.items(Field::gpu_types).size() : 1;
    for (std::size_t type = 0; type < types; ++type) visit(several ? ask_of(type) : totals());
  }
  [[nodiscard]] std::int64_t sum(const auto& body) const { return fold(0, std::plus(), body); }
  [[nodiscard]] std::int64_t greatest(const auto& body) const {
    return fold(0, std::ranges::max, body);
  }
  [[nodiscard]] std::int64_t least(const auto& body) const {
    return fold(kMax31, std::ranges::min, body);
  }

  void refuse(bool condition, sbatch::ConflictKind kind, std::int64_t first, std::int64_t second) {
    if (condition && !conflict) [[unlikely]]
      conflict = {kind, first, second};
  }

  SlurmRelease release;
  std::optional<Conflict> conflict;  // the first

 private:
  [[nodiscard]] std::int64_t fold(std::int64_t result, const auto& join, const auto& body) const {
    each([&](const Ask& ask) { result = join(result, body(ask)); });
    return result;
  }
  [[nodiscard]] Ask totals() const {
    const auto total = [this](int i) { return sbatch::greater((*this)[kGpuCounts[i].total], 0); };
    return {total(0), total(1), total(2), total(3)};
  }
  [[nodiscard, gnu::cold, gnu::noinline]] Ask ask_of(std::size_t type) const {
    const std::string& name = request_.items(Field::gpu_types)[type].name;
    const auto count = [&](int i) { return count_of(request_.items(kGpuCounts[i].by_type), name); };
    return {count(0), count(1), count(2), count(3)};
  }

  const Request& request_;
};

bool asks_both(const Request& request, Field one, Field other) {
  return request.number(one) > 0 && request.number(other) > 0;
}

// Which of the values that may have been filled in are taken to be so.
struct Omitted {
  bool nodes = false;
  bool tasks = false;
  bool tasks_per_node = false;
};

Shape without(Shape shape, Omitted omitted, const Request& request) {
  if (omitted.nodes) shape.nodes = shape.max_nodes = kUnset;
  if (omitted.tasks) shape.tasks = kUnset;
  if (omitted.tasks_per_node) shape.tasks_per_node = kUnset;
  if (request.has(Field::cpus_per_task_filled)) shape.cpus_per_task = kUnset;
  if (request.has(Field::min_cpus_per_node_filled)) shape.min_cpus_per_node = kUnset;
  if (request.has(Field::tasks_per_socket_filled)) shape.tasks_per_socket = kUnset;
  return shape;
}

// Only a total of GPUs lowers the top of a node range for a job that names no task count.
bool may_have_narrowed(const Shape& typed, const Request& request) {
  return typed.max_nodes != kUnset && typed.max_nodes == typed.nodes &&
         (request.has(Field::gpus) || request.has(Field::tasks_per_gpu));
}

// Finds the form of `typed` that makes the client send `sent`. The client may have overwritten two
// things: the top of a node range, and a task count beside --ntasks-per-gpu, which min_cpus keeps.
std::optional<Shape> find_typed(const Shape& typed, const Shape& sent, bool knows_tasks_set,
                                const Request& request) {
  const bool may_widen = may_have_narrowed(typed, request);
  const bool may_recount = typed.tasks != kUnset && request.has(Field::tasks_per_gpu);
  for (const bool widen : {false, true}) {
    for (const bool recount : {false, true}) {
      if ((widen && !may_widen) || (recount && !may_recount)) continue;
      Shape candidate = typed;
      if (widen) ++candidate.max_nodes;
      if (recount) {
        candidate.tasks = std::max<std::int64_t>(
            sent.min_cpus / std::max<std::int64_t>(typed.cpus_per_task, 1), 1);
      }
      Shape result = candidate;
      fill_tasks(result, request);
      if (fill_from_gpus(result, request)) continue;
      if (!knows_tasks_set) result.tasks_set = sent.tasks_set;
      if (result == sent) return candidate;
    }
  }
  return std::nullopt;
}

Omitted find_omitted(const Shape& sent, const Request& request) {
  const bool gpus_give_tasks =
      request.has(Field::tasks_per_gpu) || request.has(Field::gpus_per_task);
  const bool tasks_give_nodes = sent.max_nodes == kUnset && sent.tasks_per_node != kUnset;
  const Omitted possible{
      .nodes = sent.nodes != kUnset && (request.has(Field::nodelist) || tasks_give_nodes ||
                                        asks_both(request, Field::gpus, Field::gpus_per_node)),
      .tasks = sent.tasks != kUnset &&
               (sent.tasks_per_node != kUnset || gpus_give_tasks ||
                (sent.nodes != kUnset &&
                 (request.has(Field::sockets_per_node) || request.has(Field::cores_per_socket) ||
                  request.has(Field::threads_per_core)))),
      .tasks_per_node = asks_both(request, Field::gpus_per_node, Field::gpus_per_task)};
  // From the most omissions to the fewest.
  const unsigned all =
      (possible.nodes ? 4U : 0U) | (possible.tasks ? 2U : 0U) | (possible.tasks_per_node ? 1U : 0U);
  for (unsigned some = all; some != 0; some = (some - 1) & all) {
    const Omitted omitted{(some & 4U) != 0, (some & 2U) != 0, (some & 1U) != 0};
    if (find_typed(without(sent, omitted, request), sent, true, request)) return omitted;
  }
  // Another release, or srun, fills in by other rules; the descriptor's flag is all there is.
  return {.tasks = possible.tasks && gpus_give_tasks && !sent.tasks_set};
}

}  // namespace

std::vector<std::string> required_hosts(const Request& request) {
  std::vector<std::string> names = expand_hosts(request.text(Field::nodelist)).names;
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

void fill_tasks(Shape& shape, const Request& request, bool has_layout) {
  sbatch::fill_tasks(RequestJob(request), shape, has_layout);
  for (std::int64_t* const count : {&shape.tasks_per_node, &shape.tasks_per_socket,
                                    &shape.cpus_per_task, &shape.min_cpus_per_node}) {
    if (*count >= kMax16 - 1) *count = in_16_bits(*count);
  }
}

std::optional<Conflict> fill_from_gpus(Shape& shape, const Request& request) {
  RequestJob job(request);
  sbatch::fill_from_gpus(job, shape);
  return job.conflict;
}

void store_shape(const Shape& sent, Request& request) {
  request.set_number(Field::listed_hosts,
                     request.has(Field::nodelist) ? RequestJob(request).hosts() : kUnset);
  // Once the client has done its sums, a 0 from -B stands for any.
  for (const Field field :
       {Field::sockets_per_node, Field::cores_per_socket, Field::threads_per_core}) {
    if (request.number(field) == 0) request.unset(field);
  }
  request.set_number(Field::nodes, sent.nodes);
  request.set_number(Field::max_nodes, sent.max_nodes);
  request.set_number(Field::tasks, sent.tasks);
  request.set_number(Field::tasks_per_node, sent.tasks_per_node);
  request.set_number(Field::tasks_per_socket, sent.tasks_per_socket);
  request.set_number(Field::cpus_per_task, sent.cpus_per_task);
  request.set_number(Field::min_cpus_per_node, sent.min_cpus_per_node);
  request.set_number(Field::min_cpus, sent.min_cpus);

  const auto mark = [&request](Field flag, bool value) { request.set_number(flag, value ? 1 : 0); };
  const bool has_cpus = sent.cpus_per_task != kUnset;
  mark(Field::cpus_per_task_filled,
       has_cpus && !sent.cpus_set && asks_both(request, Field::cpus_per_gpu, Field::gpus_per_task));
  mark(Field::min_cpus_per_node_filled,
       has_cpus && sent.cpus_set && sent.min_cpus_per_node == sent.cpus_per_task);
  mark(Field::tasks_per_socket_filled,
       sent.tasks_per_socket != kUnset && !request.has(Field::several_gpu_types) &&
           asks_both(request, Field::gpus_per_socket, Field::gpus_per_task));
  const Omitted omitted = find_omitted(sent, request);
  mark(Field::nodes_filled, omitted.nodes);
  mark(Field::tasks_filled, omitted.tasks);
  mark(Field::tasks_per_node_filled, omitted.tasks_per_node);
}

Shape stored_shape(const Request& request) {
  return {
      .nodes = request.number(Field::nodes),
      .max_nodes = request.number(Field::max_nodes),
      .tasks = request.number(Field::tasks),
      .tasks_per_node = request.number(Field::tasks_per_node),
      .tasks_per_socket = request.number(Field::tasks_per_socket),
      .cpus_per_task = request.number(Field::cpus_per_task),
      .min_cpus_per_node = request.number(Field::min_cpus_per_node),
      .min_cpus = request.number(Field::min_cpus),
      .tasks_set = request.has(Field::tasks) && !request.has(Field::tasks_filled),
      .cpus_set = request.has(Field::cpus_per_task) && !request.has(Field::cpus_per_task_filled)};
}

Shape typed_shape(const Request& request) {
  const Shape typed = sbatch::own_shape(RequestJob(request));
  if (!may_have_narrowed(typed, request) && !request.has(Field::tasks_per_gpu)) return typed;
  return find_typed(typed, stored_shape(request), false, request).value_or(typed);
}

bool span_node_counts(Request& request) {
  const std::vector<std::int64_t>& counts = request.fine_print.node_counts;
  if (counts.empty()) return false;
  std::int64_t step = 0;
  for (const std::int64_t count : counts) step = std::gcd(step, count - counts.front());
  request.set_number(Field::nodes, counts.front());
  request.set_number(Field::max_nodes, counts.back());
  request.set_number(Field::node_step, step > 0 ? step : kUnset);
  return true;
}

void settle_node_counts(Request& request) {
  std::vector<std::int64_t>& counts = request.fine_print.node_counts;
  if (counts.empty() || (counts.front() == request.number(Field::nodes) &&
                         counts.back() == request.number(Field::max_nodes))) {
    return;
  }
  counts.clear();
  request.unset(Field::node_step);
}

void check_node_count(Request& request) {
  if (request.number(Field::nodes) == 0 && request.number(Field::max_nodes) <= 0) {
    refuse(request, rules::kBadValue, "the job asks for no nodes", "write --nodes=1 or more");
  }
}

}  // namespace gpol::readers::slurm

namespace gpol::readers {

Problem Conflict::problem() const {
  static constexpr auto kWords = std::to_array<std::pair<std::string_view, std::string_view>>({
#define GPOL_CONFLICT(name, message, hint) {message, hint},
#include "schema/conflicts.def"
#undef GPOL_CONFLICT
  });
  const auto figure = [this](std::int64_t number) {
    return kind == sbatch::ConflictKind::Rivals
               ? std::string(kFields[static_cast<std::size_t>(number)].option)
               : std::to_string(number);
  };
  const auto& [message, hint] = kWords[static_cast<std::size_t>(kind)];
  return {Problem::Kind::Refusal, std::string(rules::kConflict),
          fmt::format(fmt::runtime(message), figure(first), figure(second)), std::string(hint)};
}

std::optional<Conflict> rederive(Request& request) {
  slurm::Shape shape = slurm::typed_shape(request);
  slurm::fill_tasks(shape, request);
  if (const auto conflict = slurm::fill_from_gpus(shape, request)) return conflict;
  slurm::store_shape(shape, request);
  return std::nullopt;
}

void set_node_range(Request& request, std::int64_t least, std::int64_t most) {
  const std::int64_t before = request.number(Field::tasks);
  request.set_number(Field::nodes, least);
  request.set_number(Field::max_nodes, most);
  request.unset(Field::nodes_filled);
  const auto is_outside = [&](std::int64_t count) { return count < least || count > most; };
  if (std::erase_if(request.fine_print.node_counts, is_outside) > 0 &&
      !slurm::span_node_counts(request)) {
    request.unset(Field::node_step);
  }
  const std::int64_t checked = std::max(before, request.number(Field::nodes));
  const bool is_refused = rederive(request).has_value();
  const std::int64_t after = request.number(Field::tasks);
  const bool follows_nodes = before == kUnset && request.has(Field::tasks_per_node);
  if (!is_refused && (after == before || after == checked || follows_nodes)) return;
  request.set_number(Field::tasks, checked);
  request.unset(Field::tasks_filled);
  rederive(request);
}

}  // namespace gpol::readers
