// Lowers edits, in their order, into the edit function.
#include <algorithm>
#include <set>
#include <utility>

#include "lower/edit_groups.hpp"
#include "lower/edit_values.hpp"
#include "lower/stages.hpp"
#include "lower/walk.hpp"

namespace gpol::lower {
namespace {

std::string refill_name(Field field) { return "refilled_" + std::string(info(field).name); }

std::vector<Field> refilled_fields(const Expressions& in) {
  std::vector<Field> fields;
  for (std::uint32_t i = 0; i < kFields.size(); ++i) {
    if (in.checked.placement.contains(refill_name(Field{i}))) fields.push_back(Field{i});
  }
  return fields;
}

// What an edit unsets beside the field that it writes.
std::set<Field> unset_with(ast::EditKind kind, Field field) {
  const std::vector<Field> companions = companions_of(kind, field);
  std::set<Field> fields(companions.begin(), companions.end());
  for (const Field rival : rivals_of(kind, field)) {
    fields.insert(rival);
    for (const Field companion : companions_of(ast::EditKind::Clear, rival))
      fields.insert(companion);
  }
  return fields;
}

// Slurm refuses a --time-min above the limit, so it comes down with the limit.
bool lowers_time_min(ast::EditKind kind, Field field) {
  return field == Field::time && (kind == ast::EditKind::Set || kind == ast::EditKind::ClampMax);
}

bool may_give_gpus(const ast::Edit& edit) {
  return edit.value && info(*find_field(edit.fields[0].text)).group == EditGroup::Gpus;
}

std::size_t count_gpu_givers(const Expressions& in, const std::vector<check::Item>& items) {
  std::size_t count = 0;
  for (const check::Item& item : items) {
    const auto* edit = std::get_if<ast::Edit>(&in.stmt(item.id).node);
    count += count_gpu_givers(in, item.body) + (edit != nullptr && may_give_gpus(*edit) ? 1 : 0);
  }
  return count;
}

void collect_edited(const Expressions& in, const std::vector<check::Item>& items,
                    std::set<Field>& fields) {
  for (const check::Item& item : items) {
    collect_edited(in, item.body, fields);
    const auto* edit = std::get_if<ast::Edit>(&in.stmt(item.id).node);
    if (edit == nullptr) continue;
    for (const ast::Word& name : edit->fields) {
      const Field field = *find_field(name.text);
      fields.insert(field);
      fields.merge(unset_with(edit->kind, field));
      if (field == Field::nodes) fields.insert(Field::max_nodes);
      if (lowers_time_min(edit->kind, field)) fields.insert(Field::time_min);
      if (info(field).group == EditGroup::Gpus) {
        fields.insert({Field::gpu_type, Field::memory_per_gpu, Field::tasks_per_gpu});
        fields.merge(unset_with(ast::EditKind::Clear, Field::gpu_type));
      }
    }
  }
}

class EditLowering {
 public:
  explicit EditLowering(Expressions& in)
      : in_(in),
        build_(in.build),
        refilled_(refilled_fields(in)),
        gpu_givers_left_(count_gpu_givers(in, in.checked.outline)) {}

  ir::Block run() {
    ir::Assign copy;
    for (const Field field : in_.program.edited_fields) {
      copy.stores.emplace_back(in_.slot(field), build_.load({ir::Space::Request, index(field)},
                                                            info(field).kind, info(field).largest));
    }
    ir::Block block;
    if (!copy.stores.empty()) block.push_back({std::move(copy)});
    lower_items(in_.checked.outline, block, false);
    if (touches_gpus_) drop_stray_type(block);
    if (touches_gpu_count_) drop_stray_rates(block);
    return block;
  }

 private:
  [[nodiscard]] bool has_edits(const check::Item& item) const {
    return is_a<ast::Edit>(in_.stmt(item.id)) ||
           std::ranges::any_of(item.body,
                               [&](const check::Item& inner) { return has_edits(inner); });
  }

  // `placed` says that the Placed frame is up to date, which it is not after any edit.
  void lower_items(const std::vector<check::Item>& items, ir::Block& block, bool placed) {
    for (const check::Item& item : items) {
      if (!has_edits(item)) continue;
      const auto& node = in_.stmt(item.id).node;
      if (const auto* edit = std::get_if<ast::Edit>(&node)) {
        lower_edit(item.id, *edit, block, placed);
      } else if (const auto* when = std::get_if<ast::When>(&node)) {
        if (reads_placed(when->guard) && !std::exchange(placed, true))
          block.push_back({ir::Place{}});
        const Datum guard = in_.lower(when->guard);
        ir::Block body;
        lower_items(item.body, body, placed);
        append_guarded(block, guard.fault, guard.value, std::move(body));
      } else {
        lower_items(item.body, block, placed);
      }
      placed = false;
    }
  }

  [[nodiscard]] bool reads_placed(ast::ExprId id) const {
    return (in_.typed(id).reads & check::kReadsPlaced) != 0;
  }

  void append_guarded(ir::Block& block, ir::Value fault, ir::Value condition, ir::Block body) {
    ir::Block guarded;
    append_if(build_, guarded, condition, std::move(body));
    append_if(build_, block, build_.faulted(fault), {emit_fault(build_, fault)},
              std::move(guarded));
  }

  ir::Value all_unset(const std::vector<Field>& fields) {
    ir::Value unset = build_.constant(1);
    for (const Field field : fields) {
      unset =
          build_.both(unset, build_.op(ir::Op::Eq, in_.load(field), empty_value(build_, field)));
    }
    return unset;
  }

  // The entry of Program::edits, which a file that is imported in two places has once.
  std::size_t declare_edit(ast::StmtId id, const ast::Edit& edit) {
    const auto [entry, is_new] = positions_.try_emplace(id, in_.program.edits.size());
    if (is_new) {
      ir::Edit declared{in_.stmt(id).span, in_.stmt(id).doc, edit.kind};
      for (const ast::Word& name : edit.fields) declared.fields.push_back(*find_field(name.text));
      declared.cleared = rivals_of(edit.kind, declared.fields[0]);
      if (lowers_time_min(edit.kind, declared.fields[0])) declared.cleared = {Field::time_min};
      if (edit.notice) declared.notice = in_.guarded(*edit.notice);
      in_.program.edits.push_back(std::move(declared));
    }
    return entry->second;
  }

  void lower_edit(ast::StmtId id, const ast::Edit& edit, ir::Block& block, bool placed) {
    const std::size_t position = declare_edit(id, edit);
    const std::vector<Field> fields = in_.program.edits[position].fields;
    const bool clamps =
        edit.kind == ast::EditKind::ClampMax || edit.kind == ast::EditKind::ClampMin;
    const bool needs_place =
        (edit.value && reads_placed(*edit.value)) || (clamps && fields[0] != Field::time);

    // Only `clear` names several fields, and it always applies.
    Writing writing;
    std::map<Field, ir::Value> values;
    for (const Field field : fields) {
      writing = writing_of(in_, edit, field);
      values[field] = writing.value;
      if (field == Field::nodes) bound_nodes(edit.kind, writing.value, values);
      if (lowers_time_min(edit.kind, field)) {
        values[Field::time_min] = build_.op(ir::Op::Min, in_.load(Field::time_min), writing.value);
      }
      for (const Field other : unset_with(edit.kind, field))
        values[other] = empty_value(build_, other);
      touches_gpus_ |= field == Field::gpu_type || info(field).group == EditGroup::Gpus;
      touches_gpu_count_ |= info(field).group == EditGroup::Gpus;
    }
    if (may_give_gpus(edit)) --gpu_givers_left_;
    ir::Assign assign;
    ir::Value same = build_.constant(1);
    for (const auto& [field, value] : values) {
      same = build_.both(same, build_.op(ir::Op::Eq, in_.load(field), value));
      assign.stores.emplace_back(in_.slot(field), value);
    }
    ir::Block change{{std::move(assign)}, emit(build_, ir::EventKind::Edit, position)};
    if (std::ranges::any_of(fields, shapes_job)) change.push_back(rederive());

    ir::Block attempt;
    if (needs_place && !placed) attempt.push_back({ir::Place{}});
    append_guarded(attempt, writing.fault, build_.both(writing.applies, build_.negation(same)),
                   std::move(change));
    ir::Value wanted = edit.value ? has_meaning(fields[0]) : build_.constant(1);
    if (edit.kind == ast::EditKind::Default) {
      wanted = build_.both(wanted, all_unset(group_of(fields[0])));
    }
    append_if(build_, block, wanted, std::move(attempt));
  }

  // A figure for each GPU would only displace what a job without GPUs asked for.
  ir::Value has_meaning(Field field) {
    const bool per_gpu = field == Field::memory_per_gpu || field == Field::cpus_per_gpu ||
                         field == Field::tasks_per_gpu;
    if (!per_gpu || gpu_givers_left_ > 0) return build_.constant(1);
    const ir::Value wants_gpus = in_.placement("wants_gpus")->value;
    return field == Field::tasks_per_gpu ? build_.either(wants_gpus, in_.read(Field::tasks).given)
                                         : wants_gpus;
  }

  // `nodes` is the low end of a range; a clamp moves only the end that is out of bounds.
  void bound_nodes(ast::EditKind kind, ir::Value count, std::map<Field, ir::Value>& values) {
    const Datum low = in_.read(Field::nodes);
    values[Field::max_nodes] = count;
    if (kind == ast::EditKind::ClampMax) {
      values[Field::nodes] =
          build_.select(low.given, build_.op(ir::Op::Min, low.value, count), count);
    } else if (kind == ast::EditKind::ClampMin) {
      values[Field::max_nodes] = build_.op(ir::Op::Max, in_.load(Field::max_nodes), count);
    }
  }

  // What the sbatch client would have filled in, had the user typed the edited options.
  ir::Statement rederive() {
    ir::Assign assign;
    for (const Field field : refilled_) {
      const ir::Value value = in_.placement(refill_name(field))->value;
      assign.stores.emplace_back(
          in_.slot(field),
          build_.op(ir::Op::Max, empty_value(build_, field),
                    build_.op(ir::Op::Min, value, build_.constant(info(field).largest))));
    }
    return {std::move(assign)};
  }

  // Slurm takes a GPU type only as part of a count, which --ntasks-per-gpu can imply.
  void drop_stray_type(ir::Block& block) {
    ir::Assign assign{{{in_.slot(Field::gpu_type), empty_value(build_, Field::gpu_type)}}};
    for (const Field field : unset_with(ast::EditKind::Clear, Field::gpu_type)) {
      assign.stores.emplace_back(in_.slot(field), empty_value(build_, field));
    }
    const ir::Value stray = build_.both(all_unset(group_of(Field::gpus)),
                                        build_.negation(in_.placement("wants_gpus")->value));
    append_if(build_, block, stray, {{std::move(assign)}});
  }

  // Nor does sbatch take these from a job that the edits have left without GPUs.
  void drop_stray_rates(ir::Block& block) {
    const ir::Value no_gpus = build_.negation(in_.placement("wants_gpus")->value);
    for (const auto& [field, excuse] : {std::pair{Field::tasks_per_gpu, Field::tasks},
                                        {Field::memory_per_gpu, Field::tasks_per_gpu}}) {
      ir::Assign assign{{{in_.slot(field), empty_value(build_, field)}}};
      append_if(build_, block, build_.both(no_gpus, all_unset({excuse})), {{std::move(assign)}});
    }
  }

  Expressions& in_;
  Builder& build_;
  std::vector<Field> refilled_;
  std::map<ast::StmtId, std::size_t> positions_;
  std::size_t gpu_givers_left_;  // edits still to come that may give the job GPUs
  bool touches_gpus_ = false;
  bool touches_gpu_count_ = false;
};

}  // namespace

std::vector<Field> edited_fields(const Expressions& in) {
  std::set<Field> fields;
  collect_edited(in, in.checked.outline, fields);
  if (std::ranges::any_of(fields, shapes_job)) {
    for (const Field field : refilled_fields(in)) fields.insert(field);
  }
  for (const NodeClass& node : in.program.cluster.nodes) {
    if (node.gpus.size() > 1) fields.insert(Field::gpu_type);
  }
  return {fields.begin(), fields.end()};
}

void lower_edits(Expressions& in) {
  in.program.functions[static_cast<std::size_t>(ir::Function::Edit)] = EditLowering(in).run();
}

}  // namespace gpol::lower
