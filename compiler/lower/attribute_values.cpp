#include "lower/attribute_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace gpol::lower {

Declared AttributeValues::declared() {
  const std::string& name = entity_.name.text;
  // Slurm separates partitions with commas, and a GPU's type from its count with a colon.
  const std::string_view separators = entity_.kind == ast::EntityKind::Partition ? ", "
                                      : entity_.kind == ast::EntityKind::Gpu     ? ",: "
                                                                                 : "";
  if (name.empty() || name.find_first_of(separators) != std::string::npos) {
    in_.error(Code::ImpossibleValue,
              fmt::format("Slurm could not use the name \"{}\"", printable(name)),
              entity_.name.span, "it cannot be empty, nor hold a blank or a separator");
  }
  return in_.declared(id_, entity_.name);
}

std::optional<ast::ExprId> AttributeValues::find(std::string_view name) const {
  for (const ast::Attribute& attribute : entity_.attributes) {
    if (attribute.name.text == name) return attribute.value;
  }
  const std::optional<ast::StmtId> imported = in_.checked.imported_cluster;
  if (entity_.kind == ast::EntityKind::Cluster && imported && imported != id_) {
    return AttributeValues(in_, *imported).find(name);
  }
  return std::nullopt;
}

void AttributeValues::require(std::string_view name, std::string_view example,
                              std::string_view rival) {
  if (find(name)) return;
  in_.error(Code::MissingClause,
            fmt::format("\"{}\" needs {}`{}`", printable(entity_.name.text), rival, name),
            entity_.name.span, fmt::format("for example `{}`", example));
}

void AttributeValues::refuse(std::string_view name, const std::string& why) {
  const std::optional<ast::ExprId> value = find(name);
  in_.error(Code::ImpossibleValue, fmt::format("`{}` {}", name, why),
            value ? in_.expr(*value).span : entity_.name.span);
}

std::optional<std::string> AttributeValues::text(std::string_view name) {
  const std::optional<ast::ExprId> value = find(name);
  return value ? std::optional(in_.constant_text(*value)) : std::nullopt;
}

bool AttributeValues::is_second(std::string_view name, std::string_view first,
                                std::string_view second) {
  const std::optional<std::string> choice = text(name);
  if (choice && choice != first && choice != second) {
    refuse(name, fmt::format(R"(must be "{}" or "{}")", first, second));
  }
  return choice == second;
}

std::optional<bool> AttributeValues::flag(std::string_view name) {
  const std::optional<Fraction> truth = number(name);
  return truth ? std::optional(truth->numerator != 0) : std::nullopt;
}

bool AttributeValues::is_unlimited(std::string_view name) {
  const std::optional<ast::ExprId> value = find(name);
  return value && in_.evaluate(in_.lower(*value).infinity) == 1;
}

std::optional<Fraction> AttributeValues::number(std::string_view name) {
  const std::optional<ast::ExprId> value = find(name);
  if (!value) return std::nullopt;
  const std::optional<Fraction> result = in_.constant_number(in_.lower_constant(*value));
  if (!result) refuse(name, "cannot be unlimited");
  return result;
}

std::optional<std::int64_t> AttributeValues::whole(std::string_view name, const Datum& datum,
                                                   Wide least, Wide most) {
  const std::optional<Fraction> result = in_.constant_number(datum);
  if (result && result->is_whole() && result->numerator >= least && result->numerator <= most) {
    return result->numerator;
  }
  refuse(name, fmt::format("must be a whole number from {} to {}", least, most));
  return std::nullopt;
}

std::optional<std::int64_t> AttributeValues::whole(std::string_view name, Wide least, Wide most) {
  const std::optional<ast::ExprId> value = find(name);
  return value ? whole(name, in_.lower_constant(*value), least, most) : std::nullopt;
}

std::optional<std::int64_t> AttributeValues::amount(std::string_view name, Wide most) {
  const std::optional<Fraction> exact = number(name);
  if (!exact) return std::nullopt;
  const Wide rounded = exact->numerator / exact->denominator;
  if (rounded >= 1 && rounded <= most) return rounded;
  const bool time = name.ends_with("time");
  refuse(name, rounded < 1 ? fmt::format("must be at least 1 {}", time ? "min" : "MB")
                           : "is more than Slurm can hold");
  return std::nullopt;
}

std::vector<Element> AttributeValues::entries(std::string_view name) {
  const std::optional<ast::ExprId> value = find(name);
  return value ? in_.constant_entries(*value) : std::vector<Element>();
}

std::vector<std::string> AttributeValues::texts(std::string_view name) {
  std::vector<std::string> result;
  for (const Element& entry : entries(name)) result.push_back(in_.constant_text(entry.key));
  return result;
}

std::vector<std::int64_t> AttributeValues::wholes(std::string_view name, Wide most) {
  std::vector<std::int64_t> result;
  for (const Element& entry : entries(name)) {
    result.push_back(whole(name, entry.key, 0, most).value_or(0));
  }
  return result;
}

std::vector<Counted> AttributeValues::counts(std::string_view name, Wide most) {
  const std::optional<ast::ExprId> value = find(name);
  if (value && in_.typed(*value).type.kind == check::Kind::Number) {
    return {{"", whole(name, 0, most).value_or(0)}};
  }
  std::vector<Counted> result;
  for (const Element& entry : entries(name)) {
    result.push_back({in_.constant_text(entry.key), whole(name, entry.value, 0, most).value_or(0)});
  }
  return result;
}

}  // namespace gpol::lower
