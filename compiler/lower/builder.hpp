// The language's operations on values, spelled out in the IR. Faults become conditions here.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>

#include "check/type.hpp"
#include "ir/program.hpp"
#include "lower/datum.hpp"
#include "support/diagnostic.hpp"

namespace gpol::lower {

// Thrown to end the lowering.
struct Abandoned {
  Diagnostic diagnostic;
};

enum class Rounding { Down, Up, Nearest };

class Builder {
 public:
  using Value = ir::Value;
  using Body = std::function<Datum(const Datum& key)>;

  explicit Builder(ir::Program& program);

  // Where the next operation stands in the source, for its faults.
  Span at;

  // builder.cpp
  Value constant(Wide value) { return graph_.constant(value); }
  Value op(ir::Op operation, Value a, Value b) { return graph_.binary(operation, a, b); }
  Value both(Value a, Value b) { return op(ir::Op::And, a, b); }
  Value either(Value a, Value b) { return op(ir::Op::Or, a, b); }
  Value is(Value value, Wide number) { return op(ir::Op::Eq, value, constant(number)); }
  Value is_not(Value value, Wide number) { return graph_.negation(is(value, number)); }
  Value negation(Value truth) { return graph_.negation(truth); }
  Value select(Value condition, Value yes, Value no) { return graph_.select(condition, yes, no); }
  [[nodiscard]] std::optional<Wide> known(Value value) const;

  Datum plain(Value value, std::optional<Value> fault = std::nullopt);
  Datum number(Fraction number);
  Datum text(std::string_view text);
  Datum unset();
  Value load(ir::Slot slot, SlotKind kind, std::int64_t largest);
  Datum read(ir::Slot slot, SlotKind kind, std::int64_t largest);
  Datum choose(Value condition, const Datum& yes, const Datum& no);
  Value equal(const Datum& a, const Datum& b, const check::Type& type, Value& fault);

  Value first_fault(Value a, Value b);
  Value faulted(Value fault) { return op(ir::Op::Le, constant(0), fault); }
  // Adds a fault at `at`, after those already in `fault`.
  void fault_if(Value condition, ir::FaultKind kind, Value& fault, std::string_view message = "");

  // arithmetic.cpp
  Datum add(Datum a, Datum b);
  Datum negate(const Datum& a);
  Datum multiply(Datum a, Datum b);
  Datum divide(const Datum& a, const Datum& b);
  Datum remainder(const Datum& a, const Datum& b);
  Datum round(const Datum& a, Rounding rounding);
  Datum round(const Datum& a, const Datum& step, Rounding rounding);
  Datum extreme(ir::Op min_or_max, Datum a, Datum b);
  Value compare(ir::Op eq_lt_or_le, Datum a, Datum b, Value& fault);

  // collections.cpp
  Datum collection(std::vector<Element> elements);
  Datum run(Value handle, const Datum& scale);
  Datum find(const Datum& map, const Datum& key, const check::Type& key_type);
  Value contains(const Datum& list, const Datum& key, const check::Type& key_type, Value& fault);
  Datum length(const Datum& list);
  Datum joined(const Datum& first, const Datum& second);
  // Of a list of strings.
  Value handle_of(const Datum& list);
  Datum any(const Datum& list, const Body& body);
  Datum all(const Datum& list, const Body& body);
  Datum sum(const Datum& list, const Body& body);
  Datum greatest(const Datum& list, const Body& body);
  // The loops around what is being lowered.
  std::size_t open_loops = 0;

  // formatting.cpp
  Value concat(Value a, Value b);
  Value format(const Datum& datum, const check::Type& type);

 private:
  Value checked(ir::Op operation, Value a, Value b, Value& fault);
  Value sign(const Datum& a);
  bool align(Datum& a, Datum& b);
  Datum reduced(Datum a);
  std::optional<Datum> find_in_table(std::span<const Element> entries, const Datum& key);
  Datum find_in_run(const Element& run, const Datum& key);
  Datum fold(const Datum& list, const Body& body, ir::Op loop,
             const std::function<Datum(std::vector<Datum>)>& combine);

  ir::Program& program_;
  ir::Graph& graph_;
  std::map<std::tuple<FileId, std::uint32_t, std::uint32_t, ir::FaultKind>, std::size_t> faults_;
};

// Combines neighbours, so that a long list does not make a deep graph. `parts` is not empty.
template <class Part, class Combine>
Part balanced(std::vector<Part> parts, Combine combine) {
  while (parts.size() > 1) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < parts.size(); i += 2) {
      parts[kept++] = i + 1 < parts.size() ? combine(parts[i], parts[i + 1]) : parts[i];
    }
    parts.resize(kept);
  }
  return parts[0];
}

}  // namespace gpol::lower
