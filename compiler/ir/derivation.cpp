#include "ir/derivation.hpp"

#include "ir/arithmetic.hpp"
#include "schema/derivation.hpp"

namespace gpol::ir {
namespace {

// A value of a graph, or a literal, with the operators of a number.
class GraphNumber {
 public:
  GraphNumber(std::int64_t literal) : literal_(literal) {}
  GraphNumber(Graph& graph, Value value) : graph_(&graph), value_(value) {}

  [[nodiscard]] Value in(Graph& graph) const {
    return graph_ != nullptr ? value_ : graph.constant(literal_);
  }

  friend GraphNumber operator-(GraphNumber a, GraphNumber b) { return apply(Op::Sub, a, b); }
  friend GraphNumber operator*(GraphNumber a, GraphNumber b) { return apply(Op::Mul, a, b); }
  friend GraphNumber operator==(GraphNumber a, GraphNumber b) { return apply(Op::Eq, a, b); }
  friend GraphNumber operator!=(GraphNumber a, GraphNumber b) { return !apply(Op::Eq, a, b); }
  friend GraphNumber operator<(GraphNumber a, GraphNumber b) { return apply(Op::Lt, a, b); }
  friend GraphNumber operator>(GraphNumber a, GraphNumber b) { return apply(Op::Lt, b, a); }
  friend GraphNumber operator<=(GraphNumber a, GraphNumber b) { return apply(Op::Le, a, b); }
  friend GraphNumber operator>=(GraphNumber a, GraphNumber b) { return apply(Op::Le, b, a); }
  friend GraphNumber operator&&(GraphNumber a, GraphNumber b) { return apply(Op::And, a, b); }
  friend GraphNumber operator||(GraphNumber a, GraphNumber b) { return apply(Op::Or, a, b); }
  friend GraphNumber operator!(GraphNumber a) {
    if (a.graph_ == nullptr) return a.literal_ == 0 ? 1 : 0;
    return {*a.graph_, a.graph_->negation(a.value_)};
  }
  friend GraphNumber lesser(GraphNumber a, GraphNumber b) { return apply(Op::Min, a, b); }
  friend GraphNumber greater(GraphNumber a, GraphNumber b) { return apply(Op::Max, a, b); }
  friend GraphNumber quotient(GraphNumber a, GraphNumber b) { return apply(Op::FloorDiv, a, b); }
  friend GraphNumber pick(GraphNumber condition, GraphNumber yes, GraphNumber no) {
    if (condition.graph_ == nullptr) return condition.literal_ != 0 ? yes : no;
    Graph& graph = *condition.graph_;
    const Value first = yes.in(graph);
    return {graph, graph.select(condition.value_, first, no.in(graph))};
  }
  friend bool never(GraphNumber condition) {
    const Graph* const graph = condition.graph_;
    return (graph != nullptr ? (*graph)[condition.value_].range.high : condition.literal_) == 0;
  }

 private:
  static GraphNumber apply(Op op, GraphNumber a, GraphNumber b) {
    if (a.graph_ == nullptr && b.graph_ == nullptr) {
      return static_cast<std::int64_t>(ir::apply(op, Wide{a.literal_}, Wide{b.literal_}));
    }
    Graph& graph = a.graph_ != nullptr ? *a.graph_ : *b.graph_;
    const Value first = a.in(graph);
    return {graph, graph.binary(op, first, b.in(graph))};
  }

  Graph* graph_ = nullptr;
  Value value_{};
  std::int64_t literal_ = 0;
};

class GraphJob {
 public:
  using Number = GraphNumber;
  using Ask = sbatch::GpuAsk<Number>;
  using Body = std::function<Number(const Ask&)>;

  GraphJob(Graph& graph, const std::function<Value(Field)>& frame, SlurmRelease slurm,
           GpuCounts counts)
      : release(slurm), graph_(graph), frame_(frame), counts_(counts) {}

  Number operator[](Field field) const { return {graph_, frame_(field)}; }
  [[nodiscard]] Number has(Field field) const {
    return (*this)[field] >= (may_be_unset(info(field).kind) ? 0 : 1);
  }
  [[nodiscard]] Number hosts() const {
    return pick(has(Field::nodelist), (*this)[Field::listed_hosts], 0);
  }

  Number greatest(const Body& body) { return over_types(Op::Greatest, body); }
  Number sum(const Body& body) { return over_types(Op::Sum, body); }
  Number least(const Body& body) {
    if (counts_ == GpuCounts::Totals) return body(totals());
    return kMax31 - greatest([&](const Ask& ask) { return kMax31 - body(ask); });
  }
  void each(const std::function<void(const Ask&)>& visit) {
    const Number before = conflicts;
    const Number found = greatest([&](const Ask& ask) {
      conflicts = 0;
      visit(ask);
      return conflicts;
    });
    conflicts = before || found;
  }

  void refuse(Number condition, sbatch::ConflictKind kind, Number /*first*/, Number /*second*/) {
    using enum sbatch::ConflictKind;
    const bool is_alone =
        kind == TasksPerGpuAlone || kind == MemoryPerGpuAlone || kind == CpusPerGpuAlone;
    Number& flag = is_alone ? lacks_gpus : conflicts;
    flag = flag || condition;
  }

  SlurmRelease release;
  Number conflicts = 0;
  Number lacks_gpus = 0;

 private:
  [[nodiscard]] Ask totals() const {
    const auto total = [this](Field field) { return greater((*this)[field], 0); };
    return {total(Field::gpus), total(Field::gpus_per_node), total(Field::gpus_per_socket),
            total(Field::gpus_per_task)};
  }

  Number over_types(Op loop, const Body& body) {
    const Ask all = totals();
    if (counts_ == GpuCounts::AtMostOne) {
      // Taken apart, the counts have no ratios, so no division is left for the solver.
      const Number none(graph_, graph_.constant(0));
      Number result = none;
      for (const auto count : {&Ask::job, &Ask::node, &Ask::socket, &Ask::task}) {
        Ask alone{none, none, none, none};
        alone.*count = all.*count;
        result = greater(result, body(alone));
      }
      return result;
    }
    const Number of_one = body(all);
    if (counts_ == GpuCounts::Totals || never(has(Field::several_gpu_types))) return of_one;

    const Value types = frame_(Field::gpu_types);
    const Value position = graph_.index();
    const Value type = graph_.call(Builtin::KeyAt, {types, position});
    const auto count = [&](Field field) {
      const Number found(graph_, graph_.call(Builtin::Find, {frame_(field), type}));
      return sbatch::capped(greater(found, 0));
    };
    const Number of_each =
        body({count(Field::gpus_by_type), count(Field::gpus_per_node_by_type),
              count(Field::gpus_per_socket_by_type), count(Field::gpus_per_task_by_type)});
    const Value length = graph_.call(Builtin::Length, {types});
    return pick(has(Field::several_gpu_types),
                {graph_, graph_.loop(loop, length, of_each.in(graph_), position)}, of_one);
  }

  Graph& graph_;
  const std::function<Value(Field)>& frame_;
  GpuCounts counts_;
};

}  // namespace

Derived derive(Graph& graph, const std::function<Value(Field)>& frame, SlurmRelease release,
               GpuCounts counts) {
  GraphJob job(graph, frame, release, counts);
  const sbatch::Shape<GraphNumber> own = sbatch::own_shape(job);
  sbatch::Shape<GraphNumber> sent = own;
  sbatch::fill_tasks(job, sent);
  sbatch::fill_from_gpus(job, sent);

  Derived derived{.conflicts = job.conflicts.in(graph), .lacks_gpus = job.lacks_gpus.in(graph)};
  const auto put = [&](Field field, GraphNumber value) {
    derived.fields[field] = greater(lesser(value, info(field).largest), kUnset).in(graph);
  };
  const auto fill = [&](Field field, Field flag, GraphNumber typed, GraphNumber value) {
    put(field, value);
    put(flag, typed == kUnset && value != kUnset);
  };
  fill(Field::nodes, Field::nodes_filled, own.nodes, sent.nodes);
  fill(Field::tasks, Field::tasks_filled, own.tasks, sent.tasks);
  fill(Field::tasks_per_node, Field::tasks_per_node_filled, own.tasks_per_node,
       sent.tasks_per_node);
  fill(Field::tasks_per_socket, Field::tasks_per_socket_filled, own.tasks_per_socket,
       sent.tasks_per_socket);
  fill(Field::cpus_per_task, Field::cpus_per_task_filled, own.cpus_per_task, sent.cpus_per_task);
  put(Field::min_cpus_per_node, sent.min_cpus_per_node);
  put(Field::min_cpus_per_node_filled, own.min_cpus_per_node < own.cpus_per_task);
  put(Field::max_nodes, sent.max_nodes);
  put(Field::min_cpus, sent.min_cpus);
  return derived;
}

}  // namespace gpol::ir
