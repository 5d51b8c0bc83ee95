#include "analysis/symbolic/walk.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpol::analysis {
namespace {

// Which node counts the engine may be trying.
enum class Counts { Idle, Alone, AloneOrPooled };

// As Matcher::start_walk in runtime/engine. Walks of one `role` share their unknowns, so it must
// differ between two candidates of one goal.
WalkSlots start_walk(const ScopedCandidate& where, const Frame& fields, const std::string& role,
                     Counts counts) {
  WalkSlots walk;
  Terms& terms = where.scope.terms;
  const NodeClass& node = where.node();
  const Term constraint = fields[index(Field::constraint)];
  const Term nodelist = fields[index(Field::nodelist)];
  const Term exclude = fields[index(Field::exclude)];
  const auto set = [&](Placed slot, Term value) { walk.slots[index(slot)] = value; };
  const auto unknown = [&](std::string_view name, ir::Range range) {
    return terms.unknown(
        fmt::format("{} {} {} {} {}", static_cast<int>(where.scope.breadth), role, name,
                    static_cast<std::uint32_t>(constraint), static_cast<std::uint32_t>(exclude)),
        range);
  };
  const Term zero = terms.number(0);
  const Term count = terms.number(node.count);
  walk.matches =
      terms.all({terms.positive(count), terms.may_meet(constraint, where.program().cluster, node)});

  if (where.scope.breadth == Breadth::Every) {
    const Term narrowed =
        terms.any({terms.positive(constraint), terms.positive(nodelist), terms.positive(exclude)});
    const Term some = unknown("available", {std::min<Wide>(1, node.count), node.count});
    set(Placed::walk_available, terms.choose(terms.positive(exclude), some, count));
    set(Placed::walk_required, terms.choose(narrowed, unknown("required", {0, kMax31}), zero));
    set(Placed::walk_mixed, terms.all({narrowed, unknown("mixed", {0, 1})}));
    set(Placed::walk_counted,
        terms.choose(terms.positive(constraint), unknown("counted", {0, kMax16}), zero));
  } else {
    const Term host = terms.text(node.host_names.empty() ? "" : node.host_names.front());
    const Term available = terms.op(ir::Op::Sub, count, terms.equal(exclude, host));
    const Term named = terms.all({terms.equal(nodelist, host), terms.differ(exclude, host)});
    walk.matches = terms.all(
        {walk.matches, terms.positive(available), terms.implies(terms.is_set(nodelist), named)});
    set(Placed::walk_available, available);
    set(Placed::walk_required, terms.is_set(nodelist));
    set(Placed::walk_mixed, zero);
    set(Placed::walk_counted, zero);
  }

  const bool pools = counts == Counts::AloneOrPooled && where.partition().nodes.size() > 1;
  Wide most = counts == Counts::Idle ? 0 : node.count;
  if (pools) {
    most = 0;
    for (const std::uint32_t other : where.partition().nodes) {
      most += where.program().cluster.nodes[other].count;
    }
  }
  const Term pooled = unknown("pooled", {0, pools ? 1 : 0});
  const Term nodes = unknown("nodes", {0, std::min<Wide>(most, kMax31)});
  set(Placed::walk_pooled, pooled);
  // An example shows the count of an idle cluster, which for one class is left to placement.
  set(Placed::walk_nodes,
      where.scope.breadth == Breadth::Every ? nodes : terms.choose(pooled, nodes, zero));
  // Placement brings any two numbers within the bounds, where the engine checks every allocation.
  const bool any_allocation =
      counts == Counts::AloneOrPooled && where.program().cluster.hard_limits;
  set(Placed::walk_cores, any_allocation ? unknown("cores", {0, kMax31}) : zero);
  set(Placed::walk_gpus, any_allocation ? unknown("gpus", {0, kMax31}) : zero);
  return walk;
}

Trial start_trial(const ScopedCandidate& where, Edited edited, const std::string& role,
                  Counts counts) {
  const WalkSlots walk = start_walk(where, edited.fields, role, counts);
  return {where, std::move(edited), walk};
}

// What Pool::count_nodes and cap_node_range in runtime/engine keep to.
Term is_possible_pool(Trial& trial) {
  const ScopedCandidate& where = trial.where;
  Terms& terms = trial.terms;
  const Term pooled = trial[Placed::walk_pooled];
  if (terms.known(pooled) == 0) return terms.truth(true);
  std::int64_t most_gpus = 0;
  for (const std::uint32_t other :
       where.indexed.candidates_of_partition[where.candidate().partition]) {
    most_gpus =
        std::max(most_gpus, where.program().candidates[other].constants[index(Constant::gpus)]);
  }
  const Term nodes = trial[Placed::walk_nodes];
  const Term room = terms.op(ir::Op::Mul, nodes, terms.number(most_gpus));
  const Term has_gpus = terms.any({trial.edited.fields[index(Field::several_gpu_types)],
                                   terms.at_most(trial[Placed::needed_gpus], room)});
  Term possible = terms.all({terms.at_most(trial[Placed::nodes_low], nodes),
                             terms.at_most(nodes, trial[Placed::nodes_high]), has_gpus});
  if (where.scope.breadth != Breadth::Every) {
    possible = terms.all({possible, terms.less(trial[Placed::walk_available], nodes),
                          terms.equal(trial[Placed::nodes_low], nodes)});
  }
  return terms.implies(pooled, possible);
}

}  // namespace

Routing::Routing(Scope& scope, const IndexedProgram& indexed)
    : translate_(scope.terms, indexed.program, [&scope, &indexed](const ir::Node& load) {
        return scope.slot(indexed.program, load);
      }) {
  Terms& terms = scope.terms;
  const std::vector<ir::Route>& routes = indexed.program.routes;
  const Term names_none = terms.is(terms.length(scope[Field::partitions]), 0);
  const bool has_reroutes = std::ranges::any_of(routes, &ir::Route::overrides);
  const Term unset = terms.number(kUnset);
  route = fault = unset;
  for (const Emission& emission : indexed.routes) {
    const ir::Route& written = routes[indexed.id_of(emission)];
    Term taken = written.on_updates ? terms.truth(true) : terms.no(scope.modifies);
    if (has_reroutes && !written.overrides) taken = terms.all({taken, names_none});
    for (std::uint32_t at = emission.guard; at != 0; at = indexed.guards[at].outer) {
      const Term condition = read(indexed.guards[at].condition);
      taken = terms.all({indexed.guards[at].holds ? condition : terms.no(condition), taken});
    }
    const bool faults = emission.emit.kind == ir::EventKind::RouteFault;
    route = terms.choose(taken, terms.number(indexed.id_of(emission)), route);
    fault = terms.choose(taken, faults ? read(emission.emit.a) : unset, fault);
  }
  overrides = has_reroutes ? terms.is_set(route) : terms.truth(false);
  applies = terms.any({names_none, overrides});
}

Trial with_own_edits(const ScopedCandidate& where, std::optional<std::uint32_t> left_out) {
  Scope& jobs = where.scope;
  const std::string& node = where.indexed.class_names[where.candidate().node];
  Edited edited{jobs.request, std::vector(where.program().edits.size(), jobs.terms.truth(false))};
  if (jobs.terms.known(jobs.modifies) != 1 || where.program().edits_updates) {
    edited =
        run_edits(where, start_walk(where, jobs.request, "edits " + node, Counts::Idle), left_out);
  }
  return start_trial(where, std::move(edited), "own " + node,
                     jobs.breadth == Breadth::Unusual ? Counts::AloneOrPooled : Counts::Idle);
}

Trial with_edits_of(const Trial& lead, const ScopedCandidate& where) {
  return start_trial(where, lead.edited, "follower", Counts::Idle);
}

Trial after_narrowing(const ScopedCandidate& where, Edited edited) {
  if (where.indexed.pins_types) {
    Terms& terms = where.scope.terms;
    Term& type = edited.fields[index(Field::gpu_type)];
    const Term open =
        terms.no(terms.any({terms.is_set(type), edited.fields[index(Field::several_gpu_types)]}));
    type = terms.choose(open, where.scope.any_value("pinned", Field::gpu_type), type);
  }
  return start_trial(where, std::move(edited), "final", Counts::AloneOrPooled);
}

Trial with_any_edits(const ScopedCandidate& where, std::span<const Field> fields) {
  Edited edited{where.scope.request};
  for (const Field field : fields) {
    edited.fields[index(field)] = where.scope.any_value("edited", field);
  }
  return start_trial(where, std::move(edited), "final", Counts::AloneOrPooled);
}

Term is_tried(Trial& trial) {
  const ScopedCandidate& where = trial.where;
  Terms& terms = trial.terms;
  const ir::Program& program = where.program();
  const std::uint32_t partition = where.candidate().partition;
  Routing routing(where.scope, where.indexed);
  std::vector<Term> ways;
  if (program.cluster.default_partition == partition)
    ways.push_back(terms.is(routing.route, kUnset));
  for (std::size_t i = 0; i < program.routes.size(); ++i) {
    const ir::Route& route = program.routes[i];
    if (std::ranges::count(route.partitions, partition) == 0) continue;
    const Term is_listed = route.list ? routing.read(route.members[partition]) : terms.truth(true);
    ways.push_back(terms.all({terms.is(routing.route, i), is_listed}));
  }
  const Term routed =
      terms.all({routing.applies, terms.no(terms.is_set(routing.fault)), terms.any_of(ways)});
  const Term named =
      terms.is_set(terms.find(where.scope[Field::partitions], terms.text(where.partition().name)));
  return terms.alias(
      terms.all({terms.any({terms.all({named, terms.no(routing.overrides)}), routed}),
                 trial.matches, is_possible_pool(trial)}));
}

Term takes(Trial& trial) { return trial.terms.all({is_tried(trial), trial.passes()}); }

// One that is alone in its partition cannot join a pool.
Term is_pursued(Trial& trial) {
  const ScopedCandidate& where = trial.where;
  const bool alone = where.indexed.candidates_of_partition[where.candidate().partition].size() == 1;
  return alone ? trial.fits() : trial.nearly_fits();
}

// Any candidate that the job comes to and that breaks no rule may be the one.
Term may_fix_edits(const Trial& own) {
  Trial lead = start_trial(own.where, own.edited, "lead", Counts::Alone);
  return own.terms.all({is_tried(lead), lead.nearly_fits(), own.terms.no(lead.is_denied())});
}

// Edits are dropped with a candidate that cannot hold the job, but one GPU type may stand for the
// others of its class.
Term edits_may_matter(Trial& own) {
  return own.where.node().gpus.size() < 2 ? own.nearly_fits() : own.terms.truth(true);
}

}  // namespace gpol::analysis
