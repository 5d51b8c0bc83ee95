// Works out constants by running their IR, so that they mean what they would at run time.
#include <new>

#include "lower/expressions.hpp"
#include "support/input_limits.hpp"

namespace gpol::lower {

Wide Expressions::evaluate(ir::Value value) {
  ir::Machine machine{.symbols = &program.symbols, .program = &program};
  const Wide result = interpreter_.evaluate(program.graph, value, machine);
  if (machine.out_of_memory) throw std::bad_alloc();
  if (machine.exhausted) {
    static_assert(limits::kStringBytes == 1 << 20);
    throw Abandoned{{.code = Code::PolicyLimit,
                     .message = "this text is over the limit of 1 MiB",
                     .labels = {{build.at, ""}}}};
  }
  return result;
}

Datum Expressions::lower_constant(ExprId id) {
  Datum datum = lower(id);
  build.at = expr(id).span;
  const Wide fault = evaluate(datum.fault);
  if (fault == kUnset) return datum;
  const ir::Fault& found = program.faults[static_cast<std::size_t>(fault)];
  throw Abandoned{
      {.code = Code::BadConstant, .message = found.message, .labels = {{found.span, ""}}}};
}

std::optional<Fraction> Expressions::constant_number(const Datum& datum) {
  if (evaluate(datum.infinity) != 0) return std::nullopt;
  return Fraction::of(evaluate(datum.value), evaluate(datum.denominator));
}

std::string Expressions::constant_text(const Datum& datum) {
  return std::string(program.symbols.text(static_cast<ir::Handle>(evaluate(datum.value))));
}

std::vector<Element> Expressions::constant_entries(ExprId id) {
  std::vector<Element> entries;
  const Datum list = lower_constant(id);
  if (!list.elements) return entries;
  for (const Element& entry : *list.elements) {
    if (evaluate(entry.present) == 0) continue;
    if (!entry.is_run) {
      entries.push_back(entry);
      continue;
    }
    const auto handle = static_cast<ir::Handle>(evaluate(entry.key.value));
    for (const ir::Entry& part : program.symbols.entries(handle)) {
      entries.push_back({entry.present, build.number({part.key, 1}), entry.value});
    }
  }
  return entries;
}

std::string Expressions::host_text(ExprId id, const Unit& unit) {
  const check::Type& type = typed(id).type;
  if (!type.is_collection()) return host_text(lower_constant(id), type, unit);
  std::string text;
  for (const Element& entry : constant_entries(id)) {
    text += (text.empty() ? "" : ",") + host_text(entry.key, *type.key, unit);
  }
  return text;
}

std::string Expressions::host_text(const Datum& datum, const check::Type& type, const Unit& unit) {
  if (type.kind != check::Kind::Number) {
    return constant_text(build.plain(build.format(datum, type)));
  }
  const std::optional<Fraction> number = constant_number(datum);
  return number ? divide(*number, unit.scale).value_or(*number).exact() : "unlimited";
}

}  // namespace gpol::lower
