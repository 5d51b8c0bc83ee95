// Builds statements as the grammar matches them, by storing each part in the statement's draft.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "ast.hpp"
#include "syntax/expression_builder.hpp"

namespace gpol::syntax {

class StatementBuilder : public ExpressionBuilder {
 public:
  using ExpressionBuilder::ExpressionBuilder;

  ast::File take_file();

  void file_doc(Span /*here*/) { file_.doc = doc(); }
  void version(Span digits);
  void missing_version(Span here);

  void begin_statement(Span here);
  void end_statement(Span whole);
  template <class Node>
  void start(Span /*keyword*/) {
    drafts_.back().statement.node.emplace<Node>();
  }
  // Moves what was just matched into a member of the draft, or of its last element.
  template <auto member>
  void store(Span /*matched*/) {
    take(field(member));
  }
  template <auto member, auto value>
  void assign(Span /*matched*/) {
    field(member) = value;
  }
  // Adds an element to a list of the draft.
  template <auto member>
  void append(Span /*matched*/) {
    field(member).emplace_back();
  }
  // Refuses a clause whose member is already filled.
  template <auto member>
  void once(Span keyword) {
    if (field(member)) fail_repeated(keyword);
  }

  void standard_import(Span path);
  void currency_name(Span name);
  void type_list(Span /*brackets*/) { ++type_.list_depth; }
  void type_unit(Span /*unit*/) { type_.unit = pop_unit(); }
  void type_choice(Span /*choice*/) { type_.choices.push_back(pop_word()); }
  void type(Span whole) { type_.span = whole; }
  void expectation(Span whole) { field(&ast::Expectation::span) = whole; }

  [[noreturn]] void fail_separator(Span separator);

  // What is open where a statement or clause starts, to go back to if it fails.
  struct Checkpoint {
    std::size_t offset = 0;
    std::size_t nesting = 0;
    std::size_t drafts = 0;
  };
  [[nodiscard]] Checkpoint checkpoint(std::size_t at) const {
    return {at, nesting(), drafts_.size()};
  }
  // Returns where to go on.
  std::size_t recover(const Checkpoint& start, std::size_t error);

 private:
  struct Draft {
    ast::Stmt statement;
    std::size_t errors_before = 0;
  };

  template <class Node, class Value>
  Value& field(Value Node::* member) {
    auto& node = drafts_.back().statement.node;
    if constexpr (std::is_same_v<Node, ast::Expectation>) {
      return std::get<ast::Test>(node).expectations.back().*member;
    } else if constexpr (std::is_same_v<Node, ast::Parameter>) {
      return std::get<ast::Function>(node).parameters.back().*member;
    } else if constexpr (std::is_same_v<Node, ast::Column>) {
      return std::get<ast::Table>(node).columns.back().*member;
    } else {
      return std::get<Node>(node).*member;
    }
  }

  void take(ast::ExprId& into) { into = pop_value(); }
  void take(ast::Word& into) { into = pop_word(); }
  void take(ast::Unit& into) { into = pop_unit(); }
  void take(ast::TypeSyntax& into) { into = std::exchange(type_, {}); }
  void take(ast::Attribute& into) { into = {pop_word(), pop_value()}; }
  template <class Value>
  void take(std::optional<Value>& into) {
    take(into.emplace());
  }
  template <class Value>
  void take(std::vector<Value>& into) {
    take(into.emplace_back());
  }

  [[noreturn]] void fail_repeated(Span keyword);

  ast::File file_;
  std::vector<Draft> drafts_;  // the statement being read, after the `when`s around it
  ast::TypeSyntax type_;
};

// Runs the grammar over the builder's text.
ast::File run_grammar(StatementBuilder& builder);

}  // namespace gpol::syntax
