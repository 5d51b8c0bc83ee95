// Lists and maps. Entries that the policy writes are unrolled; those of the request are looped
// over.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lower/builder.hpp"
#include "support/input_limits.hpp"

namespace gpol::lower {
namespace {

std::span<const Element> elements_of(const Datum& list) {
  return list.elements ? std::span(*list.elements) : std::span<const Element>();
}

bool fits_table(std::optional<Wide> number) {
  return number && *number >= -ir::kMaxInput && *number <= ir::kMaxInput;
}

}  // namespace

Datum Builder::collection(std::vector<Element> elements) {
  std::vector<Value> faults{constant(kUnset)};
  for (Element& element : elements) {
    for (Datum* part : {&element.key, &element.value}) {
      if (known(part->fault) != kUnset) faults.push_back(std::exchange(part->fault, faults[0]));
    }
  }
  Datum list =
      plain(constant(0), balanced(faults, [&](Value a, Value b) { return first_fault(a, b); }));
  list.elements = std::make_shared<std::vector<Element>>(std::move(elements));
  return list;
}

Datum Builder::run(Value handle, const Datum& scale) {
  return collection({{constant(1), plain(handle), scale, true}});
}

Datum Builder::find_in_run(const Element& run, const Datum& key) {
  const Value whole = op(ir::Op::FloorDiv, key.value, key.denominator);
  const Value usable =
      op(ir::Op::Max, constant(-ir::kMaxInput), op(ir::Op::Min, whole, constant(ir::kMaxInput)));
  const Value count = graph_.call(ir::Builtin::Find, {run.key.value, usable});
  Datum found = multiply(plain(op(ir::Op::Max, count, constant(0))), run.value);
  const Value exact = op(ir::Op::Eq, op(ir::Op::Mul, usable, key.denominator), key.value);
  found.given = both(both(run.present, op(ir::Op::Le, constant(0), count)),
                     both(both(key.given, exact), is(key.infinity, 0)));
  return found;
}

// One lookup, where every entry is a constant.
std::optional<Datum> Builder::find_in_table(std::span<const Element> entries, const Datum& key) {
  if (known(key.denominator) != 1 || known(key.infinity) != 0) return std::nullopt;
  Wide denominator = 1;
  for (const auto& [present, entry_key, value, is_run] : entries) {
    const bool simple = !is_run && known(present) == 1 && !value.elements &&
                        known(entry_key.denominator) == 1 && known(entry_key.infinity) == 0 &&
                        known(value.infinity) == 0 && fits_table(known(entry_key.value)) &&
                        fits_table(known(value.value)) && fits_table(known(value.denominator));
    if (!simple || *known(value.denominator) <= 0) return std::nullopt;
    denominator *= *known(value.denominator) / gcd(denominator, *known(value.denominator));
    if (!fits_table(denominator)) return std::nullopt;
  }
  std::map<std::int64_t, std::int64_t> numerators;
  for (const Element& entry : entries) {
    const Wide numerator =
        *known(entry.value.value) * (denominator / *known(entry.value.denominator));
    if (!fits_table(numerator)) return std::nullopt;
    numerators.emplace(*known(entry.key.value), numerator);
  }
  std::vector<std::pair<std::int64_t, std::int64_t>> pairs(numerators.begin(), numerators.end());
  Datum found = plain(graph_.lookup(key.value, pairs, pairs[0].second));
  found.denominator = constant(denominator);
  for (auto& pair : pairs) pair.second = 1;
  found.given = both(key.given, graph_.lookup(key.value, pairs, 0));
  return found;
}

Datum Builder::find(const Datum& map, const Datum& key, const check::Type& key_type) {
  const std::span<const Element> entries = elements_of(map);
  Value fault = first_fault(map.fault, key.fault);
  std::optional<Datum> found = entries.empty() ? unset() : find_in_table(entries, key);
  if (!found) {
    std::vector<Datum> matches;
    for (const Element& entry : entries) {
      Datum& match = matches.emplace_back(entry.is_run ? find_in_run(entry, key) : entry.value);
      if (!entry.is_run) match.given = both(entry.present, equal(key, entry.key, key_type, fault));
    }
    found =
        balanced(matches, [&](const Datum& a, const Datum& b) { return choose(a.given, a, b); });
  }
  found->fault = first_fault(fault, found->fault);
  return *found;
}

ir::Value Builder::contains(const Datum& list, const Datum& key, const check::Type& key_type,
                            Value& fault) {
  std::vector<Value> matches;
  for (const Element& entry : elements_of(list)) {
    matches.push_back(entry.is_run ? find_in_run(entry, key).given
                                   : both(entry.present, equal(key, entry.key, key_type, fault)));
  }
  return graph_.any_of(matches);
}

Datum Builder::length(const Datum& list) {
  std::vector<Value> counts{constant(0)};
  for (const Element& entry : elements_of(list)) {
    const Value count =
        entry.is_run ? graph_.call(ir::Builtin::Length, {entry.key.value}) : constant(1);
    counts.push_back(select(entry.present, count, counts[0]));
  }
  return plain(balanced(counts, [&](Value a, Value b) { return op(ir::Op::Add, a, b); }),
               list.fault);
}

Datum Builder::joined(const Datum& first, const Datum& second) {
  if (elements_of(first).size() + elements_of(second).size() > limits::kListLength) {
    throw Abandoned{{.code = Code::PolicyLimit,
                     .message = fmt::format("a list is limited to {} entries", limits::kListLength),
                     .labels = {{at, ""}}}};
  }
  std::vector<Element> elements;
  for (const Datum* list : {&first, &second}) {
    std::ranges::copy(elements_of(*list), std::back_inserter(elements));
  }
  Datum both_lists = collection(std::move(elements));
  both_lists.fault = first_fault(first.fault, second.fault);
  return both_lists;
}

ir::Value Builder::handle_of(const Datum& list) {
  Value handle = constant(ir::kEmptyList);
  for (const Element& entry : elements_of(list)) {
    const Value longer =
        entry.is_run ? graph_.call(ir::Builtin::Join, {handle, entry.key.value})
                     : graph_.call(ir::Builtin::With, {handle, entry.key.value, constant(1)});
    handle = select(entry.present, longer, handle);
  }
  return handle;
}

// Works `body` out for every entry, so a fault in any of them counts. An absent entry gives 0.
Datum Builder::fold(const Datum& list, const Body& body, ir::Op loop,
                    const std::function<Datum(std::vector<Datum>)>& combine) {
  const Span where = at;
  const Datum zero = number({});
  std::vector<Datum> terms{plain(zero.value, list.fault)};
  for (const Element& entry : elements_of(list)) {
    if (!entry.is_run) {
      terms.push_back(choose(entry.present, body(entry.key), zero));
      continue;
    }
    const Value position = graph_.index();
    const Value count = graph_.call(ir::Builtin::Length, {entry.key.value});
    if (++open_loops > limits::kNestedLoops) {
      throw Abandoned{
          {.code = Code::PolicyLimit,
           .message = fmt::format(
               "`any`, `all` and `sum` over lists from the request are limited to {} levels",
               limits::kNestedLoops),
           .labels = {{where, ""}}}};
    }
    Datum term = body(plain(graph_.call(ir::Builtin::KeyAt, {entry.key.value, position})));
    --open_loops;
    at = where;
    if (graph_.varies_with(term.denominator, position)) {
      throw Abandoned{{.code = Code::VaryingDivisor,
                       .message = "a sum over a list from the request cannot divide by its entries",
                       .labels = {{at, ""}},
                       .help = "round each term with `ceil`, `floor` or `round`"}};
    }
    // No list is long enough for terms below this to overflow their sum.
    const Value largest = constant(Wide{1} << 94);
    fault_if(either(op(ir::Op::Lt, largest, term.value),
                    op(ir::Op::Lt, term.value, op(ir::Op::Sub, zero.value, largest))),
             ir::FaultKind::Overflow, term.fault);
    fault_if(op(ir::Op::Lt, term.infinity, zero.value), ir::FaultKind::Undefined, term.fault);
    const auto most = [&](Value each) {
      return known(each) == 0 ? each : graph_.loop(ir::Op::Greatest, count, each, position);
    };
    term.value = graph_.loop(loop, count, term.value, position);
    term.denominator = op(ir::Op::Max, term.denominator, constant(1));
    term.infinity = most(term.infinity);
    term.fault = op(ir::Op::Sub, most(op(ir::Op::Add, term.fault, constant(1))), constant(1));
    terms.push_back(choose(entry.present, term, zero));
  }
  at = where;
  return combine(std::move(terms));
}

Datum Builder::any(const Datum& list, const Body& body) {
  return fold(list, body, ir::Op::Greatest, [&](const std::vector<Datum>& terms) {
    std::vector<Value> truths;
    std::vector<Value> faults;
    for (const Datum& term : terms) {
      truths.push_back(term.value);
      faults.push_back(term.fault);
    }
    return plain(graph_.any_of(truths),
                 balanced(faults, [&](Value a, Value b) { return first_fault(a, b); }));
  });
}

Datum Builder::all(const Datum& list, const Body& body) {
  const auto opposite = [&](const Datum& truth) {
    return plain(negation(truth.value), truth.fault);
  };
  return opposite(any(list, [&](const Datum& key) { return opposite(body(key)); }));
}

Datum Builder::sum(const Datum& list, const Body& body) {
  return fold(list, body, ir::Op::Sum, [&](std::vector<Datum> terms) {
    return balanced(std::move(terms), [&](const Datum& a, const Datum& b) { return add(a, b); });
  });
}

Datum Builder::greatest(const Datum& list, const Body& body) {
  return fold(list, body, ir::Op::Greatest, [&](std::vector<Datum> terms) {
    return balanced(std::move(terms),
                    [&](const Datum& a, const Datum& b) { return extreme(ir::Op::Max, a, b); });
  });
}

}  // namespace gpol::lower
