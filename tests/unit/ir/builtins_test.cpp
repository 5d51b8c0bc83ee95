#include "ir/builtins.hpp"

#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/input_limits.hpp"

namespace gpol::testing {
namespace {

using ir::Builtin;

TEST_CASE("equal values have equal handles, across layers and as a table grows") {
  ir::Symbols policy;
  const ir::Handle gpu = policy.intern("gpu");
  ir::Symbols request;
  request.reset(&policy);
  CHECK(request.intern("") == ir::kEmptyText);
  CHECK(request.intern("gpu") == gpu);
  const ir::Handle ana = request.intern("ana");
  const std::string_view view = request.text(ana);
  for (int i = 1; i <= 3000; ++i) REQUIRE(request.intern(std::to_string(i)) == ana + i);
  CHECK(view.data() == request.text(ana).data());
  CHECK(request.find("1234") == ana + 1234);
  CHECK_FALSE(policy.find("ana"));

  request.reset(&policy);
  CHECK_FALSE(request.find("ana"));
  CHECK(request.text(ana).empty());
  CHECK(request.text(gpu) == "gpu");
}

TEST_CASE("adding and removing text is safe to repeat") {
  struct Row {
    Builtin builtin;
    const char* before;
    const char* operand;
    const char* after;  // null for unset
  };
  const std::vector<Row> rows{{Builtin::AddConstraint, nullptr, "ib", "ib"},
                              {Builtin::AddConstraint, "ibx", "ib", "ibx&ib"},
                              {Builtin::AddConstraint, "a,ib", "ib", "a,ib"},
                              {Builtin::AddConstraint, "a|ib", "ib", "(a|ib)&ib"},
                              {Builtin::AddConstraint, "[a|b]", "ib", "[a|b]&ib"},
                              {Builtin::AddConstraint, "(a&b)|c", "ib", "(a&b)|c&ib"},
                              {Builtin::AddConstraint, "a", "b|c", "a&(b|c)"},
                              {Builtin::AddConstraint, "a", "a&b", "a&b"},
                              {Builtin::RemoveConstraint, "a&ib&b", "ib", "a&b"},
                              {Builtin::RemoveConstraint, "a|ib", "ib", "a|ib"},
                              {Builtin::RemoveConstraint, "ib", "ib", nullptr},
                              {Builtin::AddText, "notes", "note", "notes note"},
                              {Builtin::RemoveText, "a b c b", "b", "a c"},
                              {Builtin::RemoveText, "b", "b", nullptr},
                              {Builtin::RemoveText, nullptr, "b", nullptr}};
  for (const Row& row : rows) {
    ir::Symbols symbols;
    ir::Machine machine{.symbols = &symbols};
    const auto handle = [&](const char* text) {
      return text != nullptr ? symbols.intern(text) : kUnset;
    };
    ir::Arguments arguments{handle(row.before), handle(row.operand)};
    for (int round = 0; round < 2; ++round) {
      const ir::Handle result = ir::call_builtin(&machine, row.builtin, &arguments);
      CAPTURE(row.operand, symbols.text(result));
      CHECK(result == handle(row.after));
      arguments[0] = result;
    }
  }
}

TEST_CASE("text past the limit exhausts the machine") {
  ir::Symbols symbols;
  ir::Machine machine{.symbols = &symbols};
  const ir::Handle half = symbols.intern(std::string(limits::kStringBytes / 2, 'x'));
  ir::Arguments arguments{half, half};
  arguments[0] = ir::call_builtin(&machine, Builtin::Concat, &arguments);
  CHECK_FALSE(machine.exhausted);
  CHECK(ir::call_builtin(&machine, Builtin::Concat, &arguments) == ir::kEmptyText);
  CHECK(machine.exhausted);
}

}  // namespace
}  // namespace gpol::testing
