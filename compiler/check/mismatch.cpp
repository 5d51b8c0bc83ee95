// Reports two types that disagree, with the repair where there is an obvious one.
#include <fmt/core.h>

#include "check/checker.hpp"
#include "support/text.hpp"

namespace gpol::check {
namespace {

// A dimension as a literal would carry it, with the given units of memory and time.
std::string literal_unit(const Dimension& dimension, const std::string& memory,
                         const std::string& time) {
  Dimension written;
  for (const auto& [base, power] : dimension.powers) {
    written.powers[base == "memory" ? memory : base == "time" ? time : base] = power;
  }
  return written.name();
}

std::string with_unit(const std::string& digits, const Dimension& dimension) {
  const std::string usual = literal_unit(dimension, "GB", "h");
  if (usual.starts_with("1/"))
    return fmt::format("{} / (1 {})", digits,
                       literal_unit(Dimension{}.times(dimension, -1), "GB", "h"));
  const std::string smaller = literal_unit(dimension, "MB", "min");
  if (smaller == usual || dimension.power("time") < 0) return digits + " " + usual;
  return fmt::format("{0} {1} or {0} {2}", digits, usual, smaller);
}

}  // namespace

Type Checker::join(ExprId a, const Type& first, ExprId b, const Type& second,
                   std::string_view action) {
  if (const std::optional<Type> both = common_type(first, second)) {
    spell(a, second);
    spell(b, first);
    return *both;
  }
  std::string help;
  const bool units_differ = first.kind == Kind::Number && second.kind == Kind::Number;
  if (units_differ) {
    help = unit_help(b, second.dimension, first.dimension);
    if (help.empty()) help = unit_help(a, first.dimension, second.dimension);
    if (help.empty()) help = general_unit_help(first.dimension, second.dimension);
  } else if (first.kind == Kind::List && fits(second, *first.key)) {
    help = fmt::format("to search the list, write `{} in {}`", source(b), source(a));
  }
  return error(units_differ ? Code::DimensionMismatch : Code::WrongKind,
               "cannot " + fmt::format(fmt::runtime(action), first.phrase(), second.phrase()),
               {{expr(a).span, ""}, {expr(b).span, second.name()}}, help);
}

// Looks for a number among the factors of `id` whose unit, if changed, would mend it.
std::string Checker::unit_help(ExprId id, const Dimension& has, const Dimension& wanted) {
  const Dimension missing_unit = wanted.times(has, -1);
  std::vector<std::pair<ExprId, int>> factors{{id, 1}};
  constexpr std::size_t kMostFactors = 64;
  for (std::size_t i = 0; i < factors.size() && i < kMostFactors; ++i) {
    const auto [factor, power] = factors[i];
    const ast::Expr& node = expr(factor);
    const Typed& found = typed(factor);
    if (node.kind == ast::ExprKind::Number) {
      const Dimension needed = found.type.dimension.times(missing_unit, power);
      if (needed.is_plain()) return fmt::format("leave the unit off {}", source(factor));
      const Span use = expr(id).span;
      const bool in_a_let =
          node.span.file != use.file || node.span.begin < use.begin || node.span.end > use.end;
      const std::string where =
          in_a_let ? " at " + printable(out_.sources.location(node.span)) : "";
      if (node.unit.empty()) {
        return fmt::format("give the number{} its unit: {}", where, with_unit(node.text, needed));
      }
      // With another scale in its unit, the digits could not stay as they are.
      const bool scaled = node.unit.size() > 1 && !counts_things(found.type.dimension);
      if (factor != id && counts_things(missing_unit) && !scaled) {
        const std::string& scale = node.unit[0].name.text;
        const bool memory = found.type.dimension.power("memory") == 1 && node.unit.size() == 1;
        const bool time = found.type.dimension.power("time") == 1 && node.unit.size() == 1;
        return fmt::format("give the number{} its whole unit: {} {}", where, node.text,
                           literal_unit(needed, memory ? scale : "GB", time ? scale : "h"));
      }
    } else if (node.op == ast::Op::Multiply || node.op == ast::Op::Divide) {
      factors.emplace_back(node.operands[0], power);
      factors.emplace_back(node.operands[1], node.op == ast::Op::Divide ? -power : power);
    } else if (found.meaning.kind == Meaning::Kind::Let && found.reads == 0) {
      factors.emplace_back(let_body(found.meaning), power);
    }
  }
  return "";
}

std::string Checker::general_unit_help(const Dimension& a, const Dimension& b) {
  const Dimension ratio = a.times(b, -1);
  if (ratio.powers.size() == 2 && ratio.power("core") * ratio.power("cpu") == -1) {
    return "Slurm's CPUs may be threads of a core: use cores on both sides, or cpus on both";
  }
  if (ratio.powers.size() != 1) return "";
  const std::string& base = ratio.powers.begin()->first;
  if (base == "time") return "one side is a rate: multiply it by `job.time`";
  if (!counts_things(ratio) || base == "socket" || (a.power(base) >= 0 && b.power(base) >= 0)) {
    return "";
  }
  return fmt::format("one side is per {0} and the other is not: multiply that side by `job.{0}s`",
                     base);
}

}  // namespace gpol::check
