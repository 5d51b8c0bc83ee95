#include "check/attributes.hpp"

#include <fmt/core.h>

#include "check/checker.hpp"

namespace gpol::check {
namespace {

Type attribute_type(const AttributeInfo& attribute) {
  const Type number = Type::number(dimension_of(attribute.unit));
  switch (attribute.form) {
    case AttributeInfo::Form::Bool: return {Kind::Bool};
    case AttributeInfo::Form::Text: return Type::text(attribute.naming);
    case AttributeInfo::Form::Number: return Type::number(number.dimension);
    case AttributeInfo::Form::Texts: return Type::list(Type::text(attribute.naming));
    case AttributeInfo::Form::Numbers: return Type::list(number);
    case AttributeInfo::Form::Counts: return Type::map(Type::text(attribute.naming), number);
  }
  return {};
}

}  // namespace

void Checker::check_entity(const ast::Entity& entity, Context& context) {
  std::map<std::string_view, Span> seen;
  for (const auto& [name, value_id] : entity.attributes) {
    const AttributeInfo* attribute = nullptr;
    for (const AttributeInfo& each : kAttributes) {
      if (each.owner == entity.kind && each.name == name.text) attribute = &each;
    }
    if (attribute == nullptr) {
      std::vector<std::string> known;
      for (const AttributeInfo& each : kAttributes) {
        if (each.owner == entity.kind) known.emplace_back(each.name);
      }
      error(Code::UnknownAttribute, fmt::format("there is no attribute `{}` here", name.text),
            {{name.span, ""}},
            suggest(name.text, known, known.empty() ? "" : "choose from " + one_of(known)));
      continue;
    }
    if (const auto [first, is_new] = seen.emplace(name.text, name.span); !is_new) {
      error(Code::GivenTwice, fmt::format("`{}` is given twice", name.text),
            {{name.span, ""}, {first->second, "also given here"}});
    }
    Type wanted = attribute_type(*attribute);
    mention(name.span, wanted, "");
    // `gpus = 4` stands for GPUs of no known type.
    if (value(value_id, context).kind == Kind::Number && name.text == "gpus") {
      wanted = Type(*wanted.value);
    }
    const std::string what = fmt::format("`{}`", name.text);
    conform(value_id, wanted, what);
    require_constant(value_id, what);
  }
}

}  // namespace gpol::check
