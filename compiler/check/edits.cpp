#include <fmt/core.h>

#include <algorithm>

#include "check/checker.hpp"
#include "check/fields.hpp"

namespace gpol::check {
namespace {

// Why this kind of edit cannot be made to the field, or nothing.
std::string_view objection(ast::EditKind kind, Field field) {
  const SlotKind holds = info(field).kind;
  if (kind == ast::EditKind::ClampMax || kind == ast::EditKind::ClampMin) {
    return holds == SlotKind::Number ? "" : "only a number can be clamped";
  }
  if (kind != ast::EditKind::Add && kind != ast::EditKind::Remove) return "";
  const bool grows = is_list(holds) || field == Field::constraint || field == Field::comment ||
                     field == Field::admin_comment;
  return grows ? "" : "`add` and `remove` work on licenses, gres, constraint and the comments";
}

}  // namespace

void Checker::check_edit(const ast::Edit& edit, Context& context) {
  for (const ast::Word& name : edit.fields) {
    const std::optional<Field> field = find_field(name.text);
    if (!field || !is_editable(*field)) {
      const std::vector<std::string> known = editable_fields();
      std::string help = suggest(name.text, known, "choose from " + one_of(known));
      if (std::ranges::count(known, usual_name(name.text)) > 0) {
        help = fmt::format("did you mean `{}`?", usual_name(name.text));
      }
      if (name.text.starts_with("partition")) help = "choose partitions with `route`";
      error(Code::BadEdit, fmt::format("`{}` is not a field that can be edited", name.text),
            {{name.span, ""}}, help);
    } else if (const std::string_view why = objection(edit.kind, *field); !why.empty()) {
      error(Code::BadEdit, fmt::format("`{}` cannot be edited this way", name.text),
            {{name.span, ""}}, std::string(why));
    } else {
      mention(name.span, field_type(*field), info(*field).description);
      if (edit.value) check_edit_value(edit, *field, context);
    }
  }
  if (edit.notice) expect(*edit.notice, Type::text(), "a notice", context);
}

void Checker::check_edit_value(const ast::Edit& edit, Field field, Context& context) {
  Type wanted = field_type(field);
  const Type has = value(*edit.value, context);
  if (wanted.is_collection()) {
    // One name, a list of names, or names with their counts.
    wanted = has.kind == Kind::Text   ? Type::text()
             : has.kind == Kind::List ? Type::list(Type::text())
                                      : Type::map(Type::text(), Type::plain());
  }
  conform(*edit.value, wanted, fmt::format("`{}`", info(field).name));
}

}  // namespace gpol::check
