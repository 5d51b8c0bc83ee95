// Gathers every name first, so that a name may be used above its declaration.
#include <fmt/core.h>

#include <algorithm>

#include "check/checker.hpp"
#include "check/fields.hpp"
#include "support/text.hpp"

namespace gpol::check {
namespace {

std::string_view keyword(ast::EntityKind kind) {
  constexpr std::array<std::string_view, 5> kKeywords{"cluster", "gpu", "node", "partition", "qos"};
  return kKeywords[static_cast<std::size_t>(kind)];
}

std::string spelling_of(const ast::Unit& unit) {
  std::string text;
  for (const ast::UnitFactor& factor : unit) {
    if (!text.empty()) text += factor.power > 0 ? "*" : "/";
    text += factor.name.text;
  }
  return text;
}

bool is_only(const ast::Unit& unit, std::string_view name) {
  return unit.size() == 1 && unit[0].name.text == name;
}

// A type may say `memory` and `time` where a literal has to pick a unit.
ast::Unit with_base_units(ast::Unit unit) {
  for (ast::UnitFactor& factor : unit) {
    if (factor.name.text == "memory") factor.name.text = "MB";
    if (factor.name.text == "time") factor.name.text = "min";
  }
  return unit;
}

std::string help_with_unit(const std::string& name, const std::vector<std::string>& known) {
  const std::map<std::string, std::string> spelled_out{
      {"hour", "h"},     {"hours", "h"},     {"hr", "h"},      {"day", "d"},    {"days", "d"},
      {"minute", "min"}, {"minutes", "min"}, {"m", "min"},     {"mins", "min"}, {"sec", "s"},
      {"second", "s"},   {"seconds", "s"},   {"memory", "GB"}, {"time", "h"}};
  if (const auto shorter = spelled_out.find(name); shorter != spelled_out.end()) {
    return fmt::format("did you mean `{}`?", shorter->second);
  }
  if (name.starts_with("week") || name.starts_with("month"))
    return "count in days: a week is `7 d`";
  const std::size_t digit = name.find_first_of("0123456789");
  if (digit != std::string::npos && find_unit(name.substr(0, digit))) {
    return "add the parts up, as in `1 h + 30 min`";
  }
  std::string declare = fmt::format("declare a currency with `unit {}`", name);
  // Any two capitals are near some unit of one letter.
  const bool far = name.size() > 1 && closest(name, known).value_or("").size() == 1 &&
                   std::ranges::all_of(name, [](char c) { return c >= 'A' && c <= 'Z'; });
  return far ? declare : suggest(name, known, declare);
}

}  // namespace

void Checker::declare_file(FileId file) {
  Scope& scope = top_scopes_[result_.modules.origins[file]];
  for (const StmtId id : out_.files[file].statements) declare(id, scope, false);
}

void Checker::declare(StmtId id, Scope& scope, bool in_when) {
  const auto& node = stmt(id).node;
  const auto top_level_only = [&](const ast::Word& name) {
    if (!in_when) return;
    error(Code::MisplacedDeclaration,
          fmt::format("`{}` cannot be declared inside a `when`", printable(name.text)),
          {{name.span, ""}}, "it does not depend on the job; move it to the top level");
  };
  if (const auto* block = std::get_if<ast::When>(&node)) {
    Scope& inner = when_scopes_[id];
    inner.parent = &scope;
    for (const StmtId child : block->body) declare(child, inner, true);
  } else if (const auto* let = std::get_if<ast::Let>(&node)) {
    declare_name(id, let->name, "let", scope);
  } else if (const auto* function = std::get_if<ast::Function>(&node)) {
    declare_name(id, function->name, "fn", scope);
  } else if (const auto* table = std::get_if<ast::Table>(&node)) {
    declare_name(id, table->name, "table", scope);
  } else if (const auto* entity = std::get_if<ast::Entity>(&node)) {
    top_level_only(entity->name);
    declare_entity(id, *entity);
  } else if (const auto* input = std::get_if<ast::Input>(&node)) {
    top_level_only(input->name);
    const bool option = input->kind == ast::InputKind::Option;
    if (declare_once(option ? options_by_name_ : facts_, id, input->name,
                     option ? "option" : "fact")) {
      input_index_[id] = result_.inputs.size();
      result_.inputs.push_back({id});
    }
  } else if (const auto* currency = std::get_if<ast::Currency>(&node)) {
    top_level_only(currency->name);
    const std::string& name = currency->name.text;
    constexpr std::array kTypeNames{"bool", "string", "int", "date", "memory", "time"};
    if (find_unit(name) || std::ranges::count(kTypeNames, name) > 0) {
      error(Code::BuiltInName, fmt::format("`{}` is built in", name), {{currency->name.span, ""}});
    } else if (currencies_.emplace(name, id).second) {
      define(id, currency->name, "unit");
    }
  } else if (const auto* rule = std::get_if<ast::Rule>(&node)) {
    if (declare_once(rules_, id, rule->name, "rule")) {
      result_.rule_index[rule->name.text] = result_.rules.size();
      result_.rules.push_back(id);
    }
  } else if (const auto* charge = std::get_if<ast::Charge>(&node)) {
    if (result_.charge_index.emplace(charge->name.text, result_.charges.size()).second) {
      result_.charges.push_back({.first = id, .spelling = spelling_of(charge->unit)});
      define(id, charge->name, "charge");
    }
  } else if (const auto* invariant = std::get_if<ast::Invariant>(&node)) {
    declare_once(invariants_, id, invariant->name, "invariant");
  } else if (const auto* test = std::get_if<ast::Test>(&node)) {
    top_level_only(test->name);
    result_.tests.push_back(id);
  }
}

bool Checker::declare_once(std::map<std::string, StmtId>& names, StmtId id, const ast::Word& name,
                           std::string_view kind) {
  const auto [earlier, is_new] = names.emplace(name.text, id);
  if (is_new) {
    define(id, name, kind);
    return true;
  }
  const auto first = definitions_.find(earlier->second);
  const Span first_span = first != definitions_.end() ? out_.definitions[first->second].span
                                                      : stmt(earlier->second).span;
  // The library's line is not the one to change.
  const bool library_came_second = origin(name.span) > origin(first_span);
  error(Code::GivenTwice, fmt::format("{} `{}` is declared twice", kind, printable(name.text)),
        {{library_came_second ? first_span : name.span, ""},
         {library_came_second ? name.span : first_span, "also declared here"}});
  return false;
}

void Checker::declare_name(StmtId id, const ast::Word& name, std::string_view kind, Scope& scope) {
  bindings_[id].scope = &scope;
  if (origin(name.span) != load::Origin::Internal && kind != "fn" && is_root(name.text)) {
    error(Code::BuiltInName, fmt::format("`{}` is built in", name.text), {{name.span, ""}},
          "choose another name");
  }
  declare_once(scope.names, id, name, kind);
}

void Checker::declare_entity(StmtId id, const ast::Entity& entity) {
  std::map<std::string, StmtId>& names = entities_[entity.kind];
  const bool imported = origin(entity.name.span) == load::Origin::Slurm;
  if (entity.kind == ast::EntityKind::Cluster) {
    out_.has_cluster = true;
    std::optional<StmtId> rival = imported ? result_.imported_cluster : std::nullopt;
    if (!imported && !names.empty() && names.begin()->second != result_.imported_cluster) {
      rival = names.begin()->second;
    }
    if (rival) {
      error(Code::NotOneCluster, "a policy describes one cluster",
            {{entity.name.span, ""},
             {std::get<ast::Entity>(stmt(*rival).node).name.span, "the first"}},
            "give each cluster a policy of its own, and import what they share");
      return;
    }
    if (imported) result_.imported_cluster = id;
    if (imported && !names.empty()) return;
    if (!names.empty()) std::erase(result_.entities, names.begin()->second);
    names.clear();
  }
  // The site's files need not come first, so its declaration wins in either order. Nothing takes
  // the place of Slurm's own nodes and partitions, or they could drift.
  const auto earlier = names.find(entity.name.text);
  if (earlier != names.end() && entity.kind == ast::EntityKind::Gpu) {
    const load::Origin first = origin(stmt(earlier->second).span);
    if (first < origin(entity.name.span)) return;
    if (first > origin(entity.name.span)) {
      std::erase(result_.entities, earlier->second);
      names.erase(earlier);
    }
  }
  if (declare_once(names, id, entity.name, keyword(entity.kind))) result_.entities.push_back(id);
}

// What could not be done before every currency was known.
void Checker::resolve_declarations() {
  for (const Definition& definition : out_.definitions) {
    const bool is_unit = find_unit(definition.name) || currencies_.contains(definition.name);
    if (definition.kind == "let" && is_unit && !is_root(definition.name)) {
      error(Code::BuiltInName,
            fmt::format("`{}` is a unit, so a `let` cannot have that name", definition.name),
            {{definition.span, ""}}, "choose a longer name");
    }
  }
  for (DeclaredInput& input : result_.inputs) {
    const ast::TypeSyntax& syntax = std::get<ast::Input>(stmt(input.id).node).type;
    input.type = resolve_type(syntax);
    out_.definitions[definitions_[input.id]].type = input.type.name();
    input.unit = unit_of(input.type, syntax);
  }
  for (DeclaredCharge& charge : result_.charges) {
    const ast::Unit& unit = std::get<ast::Charge>(stmt(charge.first).node).unit;
    const std::size_t reported = out_.diagnostics.size();
    charge.unit = resolve_unit(unit).value_or(Unit{});
    out_.diagnostics.resize(reported);  // each statement reports its own
    out_.definitions[definitions_[charge.first]].type = charge.spelling;
  }
}

std::optional<Unit> Checker::resolve_unit(const ast::Unit& unit) {
  Unit product;
  for (const auto& [name, power] : unit) {
    std::optional<Unit> factor = find_unit(name.text);
    if (const auto currency = currencies_.find(name.text); currency != currencies_.end()) {
      factor = Unit{{{{name.text, 1}}}};
      mention(name.span, currency->second, {});
    }
    if (!factor) {
      std::vector<std::string> known = unit_names();
      for (const auto& entry : currencies_) known.push_back(entry.first);
      error(Code::UnknownUnit, fmt::format("`{}` is not a unit", name.text), {{name.span, ""}},
            help_with_unit(name.text, known));
      return std::nullopt;
    }
    const auto scale =
        power > 0 ? multiply(product.scale, factor->scale) : divide(product.scale, factor->scale);
    if (!scale) {
      error(Code::BadConstant, "this unit is too large", {{name.span, ""}});
      return std::nullopt;
    }
    product = {product.dimension.times(factor->dimension, power), *scale};
  }
  return product;
}

Unit Checker::unit_of(const Type& type, const ast::TypeSyntax& syntax) {
  if (type.kind != Kind::Number || type.dimension.is_plain()) return {};
  return resolve_unit(with_base_units(syntax.unit)).value_or(Unit{});
}

Type Checker::resolve_type(const ast::TypeSyntax& syntax) {
  Type type;
  if (!syntax.choices.empty()) {
    type = Type::text(Naming::Choice);
    type.choices = &syntax.choices;
  } else if (is_only(syntax.unit, "bool")) {
    type = {Kind::Bool};
  } else if (is_only(syntax.unit, "string")) {
    type = Type::text();
  } else if (is_only(syntax.unit, "date")) {
    type = {Kind::Date};
  } else if (is_only(syntax.unit, "int")) {
    type = Type::plain();
  } else {
    const std::optional<Unit> resolved = resolve_unit(with_base_units(syntax.unit));
    if (!resolved) {
      out_.diagnostics.back().help += "\na type is bool, string, int, date, memory, time or a unit";
      return {};
    }
    type = Type::number(resolved->dimension);
  }
  for (int i = 0; i < syntax.list_depth; ++i) type = Type::list(type);
  return type;
}

}  // namespace gpol::check
