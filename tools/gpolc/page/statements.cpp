// The sections that tell what a policy does to a job: routes, edits, rules, options and charges.
#include <map>

#include "page/figures.hpp"
#include "page/outline.hpp"
#include "page/sections.hpp"
#include "support/calendar.hpp"
#include "support/text.hpp"

namespace gpol::page {
namespace {

void add_list(Document& document, const std::string& title, const Text& lead, Bullets bullets) {
  if (bullets.items.empty()) return;
  document.heading(title);
  document.paragraph(lead);
  document.blocks.emplace_back(std::move(bullets));
}

Text described_at(const Outline& outline, Span span, const Text& fallback) {
  return outline.describe(outline.comment(span), fallback, outline.guards(span));
}

// By rule. One that has run out is left out.
std::map<std::uint32_t, Text> exceptions_of(const ir::Program& program) {
  std::map<std::uint32_t, Text> exceptions;
  for (const ir::Exemption& exemption : program.exemptions) {
    if (exemption.until && *exemption.until < midnight_of(local_time())) continue;
    const std::string until =
        exemption.until ? " (until " + format_date(*exemption.until) + ")" : "";
    for (const std::uint32_t rule : exemption.rules) {
      exceptions[rule].append(exemption.reason + until, "; ");
    }
  }
  return exceptions;
}

Table worked_bills(const Site& site) {
  Table table{{"Request", "Kind", "Holds", "Costs"}};
  for (const Offer& offer : site.offers) {
    if (!offer.range) continue;
    std::vector<const Grant*> grants{&offer.range->smallest, &offer.range->widest};
    if (offer.range->whole_node) grants.push_back(&*offer.range->whole_node);
    for (const Grant* grant : grants) {
      if (grant->bill.empty()) continue;
      Text request;
      for (const std::string& word : grant->argv) request.append(code(shell_join({word})), " ");
      table.rows.push_back(
          {request, code(offer.node->name), holding_figure(grant->held), bill_figure(grant->bill)});
    }
  }
  return table;
}

}  // namespace

void add_defaults(Document& document, const Site& site) {
  const ir::Program& program = site.policy.program();
  const Outline outline(site.policy.compilation());
  Bullets bullets;
  for (const ir::Route& route : program.routes) {
    std::vector<std::string> names;
    names.reserve(route.partitions.size());
    for (const std::uint32_t partition : route.partitions) {
      names.push_back(program.cluster.partitions[partition].name);
    }
    const Text lead = route.overrides ? "Whichever partition it names, a job goes to "
                                      : "A job that names no partition goes to ";
    const Text which = route.first ? "the first that takes it of " : "each that takes it of ";
    bullets.items.push_back(
        described_at(outline, route.span,
                     route.list ? lead + which + "the partitions that the site lists for it"
                                : lead + (names.size() > 1 ? which : "") + code_list(names)));
  }
  for (const ir::Edit& edit : program.edits) {
    const Span whole = outline.statement(edit.span).span;
    bullets.items.push_back(
        described_at(outline, whole, excerpt(site.policy.sources().text(whole))));
  }
  add_list(document, "What is filled in for you", {}, std::move(bullets));
}

void add_rules(Document& document, const Site& site) {
  const ir::Program& program = site.policy.program();
  const Outline outline(site.policy.compilation());
  const std::map<std::uint32_t, Text> exceptions = exceptions_of(program);
  Bullets limits;
  Bullets advice;
  for (std::uint32_t i = 0; i < program.rules.size(); ++i) {
    const ir::Rule& rule = program.rules[i];
    if (rule.mode == ir::Mode::Audit) continue;
    const Text requirement = excerpt(site.policy.sources().text(rule.requirement));
    Text item = outline.describe(outline.comment(rule.span), requirement, rule.guards);
    item += " (" + code(rule.name) + ")";
    if (const auto found = exceptions.find(i); found != exceptions.end()) {
      item += " Exceptions: " + found->second + ".";
    }
    (rule.mode == ir::Mode::Deny ? limits : advice).items.push_back(std::move(item));
  }
  add_list(document, "Rules", "A job that breaks one of these is refused.", std::move(limits));
  add_list(document, "Advice", "A job that goes against these is accepted, with a warning.",
           std::move(advice));
}

void add_site_options(Document& document, const Site& site) {
  Table table{{"Option", "Values", "Default", "Meaning"}};
  for (const ir::Input& input : site.policy.program().inputs) {
    if (input.kind != ast::InputKind::Option) continue;
    table.rows.push_back({code("--" + input.name), code_list(input.choices),
                          code(input.fallback.value_or("")), prose(input.doc)});
  }
  if (table.rows.empty()) return;
  document.heading("Site options");
  document.table(std::move(table));
}

void add_billing(Document& document, const Site& site) {
  const ir::Program& program = site.policy.program();
  if (program.charge_terms.empty()) return;
  const Outline outline(site.policy.compilation());
  Bullets bullets;
  for (const ir::ChargeTerm& term : program.charge_terms) {
    const Text name = code(program.charges[term.charge].name);
    const Text formula = excerpt(site.policy.sources().text(term.amount));
    bullets.items.push_back(described_at(outline, term.span, formula) + " (" + name + ")");
  }
  add_list(document, "Billing", "Costs are quoted for a job that runs to its time limit.",
           std::move(bullets));
  document.table(worked_bills(site));
}

}  // namespace gpol::page
