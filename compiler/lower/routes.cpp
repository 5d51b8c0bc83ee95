#include <fmt/core.h>

#include <algorithm>

#include "lower/stages.hpp"
#include "lower/walk.hpp"
#include "support/text.hpp"

namespace gpol::lower {

void lower_routes(Expressions& in) {
  Builder& build = in.build;
  std::vector<ir::Route>& routes = in.program.routes;
  const std::vector<Partition>& partitions = in.program.cluster.partitions;

  const auto add_route = [&](ast::StmtId id, const Walk::Place&) {
    const auto& written = std::get<ast::Route>(in.stmt(id).node);
    const Span list = in.expr(written.partitions).span;
    ir::Route route{in.stmt(id).span, written.first};
    const std::vector<Element> entries = in.constant_entries(written.partitions);
    if (entries.empty())
      in.error(Code::ImpossibleValue, "a route needs at least one partition", list);
    for (const Element& entry : entries) {
      const std::string name = in.constant_text(entry.key);
      const auto found = std::ranges::find(partitions, name, &Partition::name);
      const auto position = static_cast<std::uint32_t>(found - partitions.begin());
      if (found == partitions.end()) {
        in.error(Code::UnknownLiteral,
                 fmt::format("no partition \"{}\" is declared", printable(name)), list);
      } else if (std::ranges::count(route.partitions, position) == 0) {
        route.partitions.push_back(position);
      }
    }
    routes.push_back(std::move(route));
    return ir::Block{emit(build, ir::EventKind::Route, routes.size() - 1)};
  };
  // The fault takes the place of the first route that it guards.
  const auto on_fault = [&](const std::vector<ast::StmtId>& guarded, ir::Value fault) {
    return ir::Block{
        {ir::Emit{ir::EventKind::RouteFault, build.constant(routes.size() - guarded.size()), fault,
                  build.constant(0)}}};
  };
  in.program.functions[static_cast<std::size_t>(ir::Function::Route)] =
      Walk(in, {is_a<ast::Route>, add_route, on_fault}).run();
}

}  // namespace gpol::lower
