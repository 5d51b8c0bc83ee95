#include "check/type.hpp"

#include <algorithm>
#include <utility>

namespace gpol::check {
namespace {

// Whether the number `value` takes on the dimension `wanted`.
bool takes_unit(const Type& value, const Dimension& wanted) {
  if (value.dimension == wanted || value.freedom == Freedom::Any) return true;
  if (value.freedom == Freedom::Bare) return counts_things(wanted);
  const Dimension omitted = value.dimension.times(wanted, -1);
  return value.freedom == Freedom::Literal && counts_things(omitted) &&
         omitted.powers.size() == 1 && omitted.powers.begin()->second == 1 &&
         wanted.power(omitted.powers.begin()->first) == -1;
}

}  // namespace

Type Type::text(Naming naming) { return {.kind = Kind::Text, .naming = naming}; }

Type Type::number(Dimension dimension, Freedom freedom) {
  return {.kind = Kind::Number, .dimension = std::move(dimension), .freedom = freedom};
}

Type Type::list(Type element) {
  return {.kind = Kind::List, .key = std::make_shared<Type>(std::move(element))};
}

Type Type::map(Type key, Type value) {
  return {.kind = Kind::Map,
          .key = std::make_shared<Type>(std::move(key)),
          .value = std::make_shared<Type>(std::move(value))};
}

Type Type::of_slot(SlotKind kind, std::string_view unit, Naming naming) {
  Type type;
  switch (kind) {
    case SlotKind::Number:
    case SlotKind::Count: type = unit.empty() ? plain() : number(dimension_of(unit)); break;
    case SlotKind::Flag:
    case SlotKind::Maybe: type = {Kind::Bool}; break;
    case SlotKind::Text:
    case SlotKind::Name: type = text(naming); break;
    case SlotKind::Date: type = {Kind::Date}; break;
    case SlotKind::List: type = list(text(naming)); break;
    case SlotKind::Map: type = map(text(), plain()); break;
  }
  return type.with_optional(may_be_unset(kind));
}

Type Type::with_optional(bool may_be_unset) const {
  Type type = *this;
  type.optional = may_be_unset;
  return type;
}

std::string Type::name() const {
  switch (kind) {
    case Kind::Unknown: return "";
    case Kind::Bool: return "bool";
    case Kind::Text: return "string";
    case Kind::Date: return "date";
    case Kind::Number: return dimension.is_plain() ? "int" : dimension.name();
    case Kind::List: return "[" + key->name() + "]";
    case Kind::Map: return "{" + key->name() + ": " + value->name() + "}";
    case Kind::Row: return "row";
  }
  return "";
}

std::string Type::phrase() const {
  if (kind == Kind::Number) return dimension.is_plain() ? "a plain number" : name();
  if (is_collection()) return (kind == Kind::List ? "a list " : "a map ") + name();
  return kind == Kind::Bool ? "a condition" : "a " + name();
}

bool counts_things(const Dimension& dimension) {
  return std::ranges::all_of(dimension.powers, [](const auto& factor) {
    const std::optional<Unit> unit = find_unit(factor.first);
    return unit && unit->dimension.power(factor.first) == 1;
  });
}

std::optional<Type> common_type(const Type& a, const Type& b) {
  if (a.kind == Kind::Unknown) return b;
  if (b.kind == Kind::Unknown) return a;
  if (a.kind != b.kind || a.table != b.table) return std::nullopt;
  Type both = a.naming == Naming::Nothing && a.kind == Kind::Text ? b : a;
  if (a.kind == Kind::Number) {
    if (a.dimension != b.dimension) {
      const bool b_yields = b.freedom >= a.freedom && takes_unit(b, a.dimension);
      if (!b_yields && !takes_unit(a, b.dimension)) return std::nullopt;
      both = b_yields ? a : b;
    }
    both.freedom = std::min(a.freedom, b.freedom);
  } else if (a.is_collection()) {
    const std::optional<Type> key = common_type(*a.key, *b.key);
    const std::optional<Type> value = a.value ? common_type(*a.value, *b.value) : Type{};
    if (!key || !value) return std::nullopt;
    both = a.value ? Type::map(*key, *value) : Type::list(*key);
  }
  return both.with_optional(a.optional || b.optional);
}

bool fits(const Type& value, const Type& wanted) {
  if (value.kind == Kind::Unknown || wanted.kind == Kind::Unknown) return true;
  if (value.kind != wanted.kind) return false;
  if (value.kind == Kind::Number) return takes_unit(value, wanted.dimension);
  return (!value.key || fits(*value.key, *wanted.key)) &&
         (!value.value || fits(*value.value, *wanted.value));
}

}  // namespace gpol::check
