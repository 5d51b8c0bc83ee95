#include "parsed.hpp"

#include <array>
#include <utility>

namespace gpol::test {
namespace {

constexpr std::array kOperators{"",   "or",     "and", "not", "==", "!=", "<", "<=", ">",  ">=",
                                "in", "not-in", "??",  "+",   "-",  "*",  "/", "%",  "neg"};
constexpr std::array kEntities{"cluster", "gpu", "node", "partition", "qos"};
constexpr std::array kEdits{"default", "set", "at-most", "at-least", "clear", "add", "remove"};
constexpr std::array kOutcomes{"accept",  "reject", "error",   "warn", "audit",
                               "no-warn", "notice", "message", "holds"};

struct Outliner {
  const Parsed& parsed;

  template <class... Parts>
  [[nodiscard]] std::string list(const std::string& head, const Parts&... parts) const {
    std::string text = "(" + head;
    for (const std::string& part : {(*this)(parts)...}) text += part.empty() ? "" : " " + part;
    return text + ")";
  }
  template <class Value>
  [[nodiscard]] std::string clause(const char* name, const std::optional<Value>& value) const {
    return value ? list(name, *value) : "";
  }
  [[nodiscard]] std::string statements(const std::vector<ast::StmtId>& ids) const {
    std::string text;
    for (const ast::StmtId id : ids) {
      const ast::Stmt& statement = parsed.tree.stmts[id];
      if (!text.empty()) text += ' ';
      if (!statement.doc.empty()) text += "<" + statement.doc + ">";
      text += std::visit(*this, statement.node);
    }
    return text;
  }

  template <class Value>
  std::string operator()(const std::optional<Value>& value) const {
    return value ? (*this)(*value) : "";
  }
  template <class Value>
  std::string operator()(const std::vector<Value>& values) const {
    std::string text;
    for (const Value& value : values) text += (text.empty() ? "" : " ") + (*this)(value);
    return text;
  }
  std::string operator()(const std::string& text) const { return text; }
  std::string operator()(ast::ExprId id) const { return parsed.outline(id); }
  std::string operator()(const ast::Word& word) const { return word.text; }
  std::string operator()(const ast::UnitFactor& factor) const {
    return (factor.power < 0 ? "/" : "") + factor.name.text;
  }
  std::string operator()(const ast::TypeSyntax& type) const {
    return list("type" + std::string(type.list_depth, '*'), type.unit, type.choices);
  }
  std::string operator()(const ast::Attribute& it) const { return list(it.name.text, it.value); }
  std::string operator()(const ast::Parameter& it) const { return list(it.name.text, it.type); }
  std::string operator()(const ast::Import& it) const {
    return list(it.standard ? "std" : it.slurm ? "slurm" : "import", it.name);
  }
  std::string operator()(const ast::Entity& it) const {
    return list(kEntities.at(int(it.kind)), it.name, it.attributes);
  }
  std::string operator()(const ast::Let& it) const { return list("let", it.name, it.value); }
  std::string operator()(const ast::Function& it) const {
    return list("fn", it.name, it.parameters, it.result, it.body);
  }
  std::string operator()(const ast::Input& it) const {
    return list(it.kind == ast::InputKind::Fact ? "fact" : "option", it.name, it.type, it.fallback);
  }
  std::string operator()(const ast::Currency& it) const { return list("unit", it.name); }
  std::string operator()(const ast::When& it) const {
    return list("when", it.guard, statements(it.body));
  }
  std::string operator()(const ast::Route& it) const {
    return list(it.first ? "route-first" : "route-all", it.partitions);
  }
  std::string operator()(const ast::Edit& it) const {
    return list(kEdits.at(int(it.kind)), it.fields, it.value, clause("notice", it.notice));
  }
  std::string operator()(const ast::Rule& it) const {
    return list("rule", it.name, clause("when", it.when), clause("require", it.require),
                clause("message", it.message), clause("hint", it.hint), clause("error", it.error),
                clause("mode", it.mode));
  }
  std::string operator()(const ast::Exempt& it) const {
    return list("exempt", it.rules, clause("when", it.when), clause("reason", it.reason),
                clause("until", it.until));
  }
  std::string operator()(const ast::Charge& it) const {
    return list("charge", it.name, it.unit, it.amount);
  }
  std::string operator()(const ast::Expectation& it) const {
    return list(kOutcomes.at(int(it.kind)), it.rules, it.value);
  }
  std::string operator()(const ast::Test& it) const {
    return list("test", it.name, clause("submit", it.submit), clause("script", it.script), it.given,
                it.expectations);
  }
  std::string operator()(const ast::Table& it) const { return list("table", it.name, it.file); }
  std::string operator()(const ast::Invariant& it) const {
    return list("invariant", it.name, it.condition);
  }
};

}  // namespace

Parsed::Parsed(std::string text) {
  file = parse(sources, sources.add("site.gpol", std::move(text)), tree, diagnostics);
}

std::string Parsed::errors() const {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    const Position place = sources.position(0, diagnostic.labels.front().span.begin);
    text += (text.empty() ? "" : " ") + std::string(spelling(diagnostic.code)) + "@" +
            std::to_string(place.line);
  }
  return text;
}

std::string Parsed::outline() const {
  return (file.doc.empty() ? "" : "<" + file.doc + "> ") +
         Outliner{*this}.statements(file.statements);
}

std::string Parsed::outline(ast::ExprId id) const {
  using enum ast::ExprKind;
  const ast::Expr& expr = tree.exprs[id];
  const Outliner write{*this};
  switch (expr.kind) {
    case Number: return expr.unit.empty() ? expr.text : write.list(expr.text, expr.unit);
    case Date: return write.list("date", expr.text);
    case String: return "'" + expr.text + "'";
    case Template: return write.list("text", expr.operands);
    case Member: return write(expr.operands) + "." + expr.text;
    case Index: return write.list("index", expr.operands);
    case Call: return write.list(expr.text, expr.operands);
    case Quantifier: return write.list(expr.text + ":", expr.variable, expr.operands);
    case Unary:
    case Binary: return write.list(kOperators.at(int(expr.op)), expr.operands);
    case If: return write.list("if", expr.operands);
    case List: return "[" + write(expr.operands) + "]";
    case Map: return "{" + write(expr.operands) + "}";
    default: return expr.text;
  }
}

}  // namespace gpol::test
