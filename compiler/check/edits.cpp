#include <fmt/core.h>

#include <algorithm>

#include "check/checker.hpp"
#include "check/fields.hpp"

namespace gpol::check {
namespace {

// Why this kind of edit cannot be made to the field, or nothing.
std::string_view objection(const ast::Edit& edit, Field field) {
  const ast::EditKind kind = edit.kind;
  const SlotKind holds = info(field).kind;
  if (field == Field::env && !edit.key)
    return R"(write `set env["NAME"] = ...` or `default env["NAME"] = ...`)";
  if (field != Field::env && edit.key) return "only `env` takes a key";
  if (kind == ast::EditKind::ClampMax || kind == ast::EditKind::ClampMin) {
    return holds == SlotKind::Number || holds == SlotKind::Date
               ? ""
               : "only a number or a date can be clamped";
  }
  if (kind != ast::EditKind::Add && kind != ast::EditKind::Remove) return "";
  const bool grows = is_list(holds) || field == Field::constraint || field == Field::comment ||
                     field == Field::admin_comment ||
                     (field == Field::exclude && kind == ast::EditKind::Add);
  return grows ? ""
               : "`add` and `remove` work on licenses, gres, mail_types, constraint and the "
                 "comments, and `add` on exclude";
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
      if (name.text.starts_with("partition")) help = "choose partitions with `route` or `reroute`";
      error(Code::BadEdit, fmt::format("`{}` is not a field that can be edited", name.text),
            {{name.span, ""}}, help);
    } else if (const std::string_view why = objection(edit, *field); !why.empty()) {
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
  if (edit.key) {
    expect_constant(*edit.key, Type::text(), "the name of a variable", context);
    wanted = Type::text();
  } else if (wanted.is_collection()) {
    // One name, a list of names, or names with their counts.
    const Type name = *wanted.key;
    wanted = has.kind == Kind::Text ? name
             : has.kind == Kind::List || field == Field::mail_types
                 ? Type::list(name)
                 : Type::map(name, Type::plain());
  }
  conform(*edit.value, wanted, fmt::format("`{}`", info(field).name));
}

}  // namespace gpol::check
