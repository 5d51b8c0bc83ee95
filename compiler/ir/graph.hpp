// Expressions of the IR: a graph of pure, total operations on 128-bit integers. Truth is 0 or 1.
// Nothing in it faults; the lowering spells out each fault as a condition.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "schema/builtins.hpp"
#include "schema/fraction.hpp"
#include "schema/frame.hpp"

namespace gpol::ir {

// A node's index. Operands come before their users.
enum class Value : std::uint32_t {};

enum class Space : std::uint8_t {
  Request,    // by Field, then the policy's options and facts; read only
  Edited,     // by Field; only Program::edited_fields are present
  Placed,     // by Placed; in a test's expressions, the charges follow
  Candidate,  // by Constant; read only
};

struct Slot {
  Space space = Space::Request;
  std::uint32_t index = 0;

  bool operator==(const Slot&) const = default;
};

using gpol::Builtin;  // both engines leave these to ir/builtins.hpp

enum class Op : std::uint8_t {
  Const,  // range.low
  Load,   // slot
  Index,  // the position in the enclosing Sum or Greatest that has this as its operands[2]
  Add,    // Add, Sub and Mul wrap at 128 bits
  Sub,
  Mul,
  FloorDiv,  // both divisions give 0 unless the divisor is positive
  CeilDiv,
  Min,
  Max,
  Eq,
  Lt,  // Graph::binary writes it with Le and Not, so no node has it
  Le,
  And,
  Or,
  Not,
  Select,  // operands[0] ? operands[1] : operands[2]
  AddOverflows,
  SubOverflows,
  MulOverflows,
  Lookup,    // tables[id] at operands[0]
  Call,      // Builtin{id} on up to three operands
  Sum,       // of operands[1] for each Index operands[2] below operands[0]
  Greatest,  // likewise, and at least 0
};

// Bounds that hold for every input. They let checks fold away and the JIT use narrow registers.
struct Range {
  Wide low = 0;
  Wide high = 0;

  bool operator==(const Range&) const = default;
  [[nodiscard]] bool within(Wide least, Wide most) const { return least <= low && high <= most; }
};

struct Node {
  Op op = Op::Const;
  std::uint8_t arity = 0;
  Slot slot;
  std::uint32_t id = 0;
  std::array<Value, 3> operands{};
  std::uint32_t scope = 0;  // 0 unless it reads the Index of a loop around it
  Range range;
};

// `values[key - first]`, or `otherwise` outside them.
struct Table {
  std::int64_t first = 0;
  std::vector<std::int64_t> values;
  std::int64_t otherwise = 0;

  auto operator<=>(const Table&) const = default;
  [[nodiscard]] std::int64_t at(Wide key) const {
    const bool inside = key >= first && key < Wide{first} + static_cast<Wide>(values.size());
    return inside ? values[static_cast<std::size_t>(key - first)] : otherwise;
  }
};

// Builds nodes: equal ones are shared, constants are folded, and what ranges decide is decided.
class Graph {
 public:
  Value constant(Wide value);
  // Whoever fills the frame keeps the slot within `range`.
  Value load(Slot slot, Range range);
  // Any operation from Add to MulOverflows but Not and Select.
  Value binary(Op op, Value a, Value b);
  Value negation(Value truth);
  Value select(Value condition, Value yes, Value no);
  // A balanced Or. Many tests of one value against constants become one Lookup.
  Value any_of(std::span<const Value> truths);
  // The value paired with `key`, else `otherwise`: a Lookup where that is worth it.
  Value lookup(Value key, std::span<const std::pair<std::int64_t, std::int64_t>> pairs,
               std::int64_t otherwise);
  Value lookup(Value key, const Table& table);
  Value call(Builtin builtin, std::initializer_list<Value> arguments);
  // A new Index, for one loop or for several that do not nest.
  Value index();
  Value loop(Op sum_or_greatest, Value count, Value body, Value index);

  // Stays valid while the graph grows.
  [[nodiscard]] const Node& operator[](Value value) const {
    const auto at = static_cast<std::size_t>(value);
    return pages_[at / kPageSize][at % kPageSize];
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Table& table(std::uint32_t id) const { return tables_[id]; }
  // Whether `value` changes with the Index of a loop around it.
  [[nodiscard]] bool varies_with(Value value, Value index) const;
  [[nodiscard]] bool is_constant(Value value) const { return (*this)[value].op == Op::Const; }

 private:
  static constexpr std::size_t kPageSize = 256;
  using Pairs = std::span<const std::pair<std::int64_t, std::int64_t>>;

  Value add(Node node);
  Value add(Op op, std::initializer_list<Value> operands, Range range, std::uint32_t id = 0);
  std::uint32_t scope_of(const Node& node);
  Value lookup_sorted(Value key, Pairs pairs, std::int64_t otherwise);

  // In simplify.cpp.
  Value truth(Value value);
  std::optional<Value> simplify_sum(Op op, Value a, Value b);
  std::optional<Value> simplify_quotient(Op op, Value a, Value b);
  std::optional<Value> simplify_extreme(Op op, Value a, Value b);
  std::optional<Value> simplify_equality(Value a, Value b);
  std::optional<Value> simplify_order(Value a, Value b);
  template <typename Predict, typename Test>
  std::optional<Value> split_test(Value value, Predict predict, Test test);
  std::optional<Value> simplify_logic(Op op, Value a, Value b);
  std::optional<Value> simplify_select(Value condition, Value yes, Value no);

  std::vector<std::vector<Node>> pages_;
  std::size_t size_ = 0;
  // An open hash table: the high half of a node's hash, then its index plus 1.
  std::vector<std::uint64_t> buckets_;
  std::vector<Table> tables_;
  std::multimap<std::uint64_t, std::uint32_t> tables_by_hash_;
  std::vector<std::vector<Value>> scopes_{1};
  std::map<std::vector<Value>, std::uint32_t> scope_ids_;
  std::uint32_t indices_ = 0;
  int rewrite_depth_ = 0;
};

}  // namespace gpol::ir
