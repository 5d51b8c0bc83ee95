#include "support/text.hpp"

#include "support/catch.hpp"
#include "support/diagnostic.hpp"

namespace gpol::test {
namespace {

using Words = std::vector<std::string>;

TEST_CASE("closest offers only near names") {
  const Words known{"cores", "gpus", "memory", "GB", "h"};
  CHECK(closest("core", known) == "cores");
  CHECK(closest("gpsu", known) == "gpus");
  CHECK(closest("MEMORY", known) == "memory");
  CHECK(closest("gb", known) == "GB");
  CHECK(!closest("time", known));
  CHECK(!closest("x", known));
  CHECK(!closest("", known));
}

TEST_CASE("printable escapes what could drive a terminal") {
  CHECK(printable("é\n\033[2J\xFF\xC2\x9B\xE2\x80\xA8") == R"(é\n\x1b[2J\xff\u009b\u2028)");
  CHECK(printable("\xC0\x80\xED\xA0\x80\xE2") == R"(\xc0\x80\xed\xa0\x80\xe2)");
}

TEST_CASE("shell words survive joining and splitting") {
  const Words words{"-n1", "--constraint=a|b", "", "it's", "a b", "$x\\\"", "--a b=c"};
  CHECK(shell_join(words) == R"(-n1 --constraint='a|b' '' 'it'\''s' 'a b' '$x\"' '--a b=c')");
  CHECK(shell_split(shell_join(words)) == words);
  CHECK(shell_split(" a\\ b\t\"c\\\"\\d\" \\\n e") == Words{"a b", "c\"\\d", "e"});
  CHECK(!shell_split("a 'b"));
}

TEST_CASE("a diagnostic shows its labels under the source") {
  Sources sources;
  sources.add("site.gpol", "gpol 1\r\n\trequire \"é\" <= 16 * n\r\n");
  sources.add("other.gpol", "let n = 1");
  const Diagnostic diagnostic{Code::DimensionMismatch,
                              "no",
                              {{{0, 17, 21}, ""}, {{0, 25, 31}, "gpus"}, {{1, 4, 5}, "here"}},
                              "one\ntwo"};
  CHECK(render(diagnostic, sources, false) == R"(error[E0204]: no
  --> site.gpol:2:10
   |
 2 |     require "é" <= 16 * n
   |             ^^^    ------ gpus
  ::: other.gpol:1:5
   |
 1 | let n = 1
   |     - here
   = help: one
           two
)");
  CHECK(render(diagnostic, sources, true).starts_with("\033[1;31merror"));
}

TEST_CASE("a long line is cut around its label") {
  Sources sources;
  sources.add("site.gpol", std::string(5000, 'a') + "X" + std::string(5000, 'b'));
  const std::string shown =
      render({Code::RuleNeverFires, "long", {{{0, 5000, 5001}, ""}}, ""}, sources, false);
  CHECK(shown.size() < 400);
  CHECK(shown.find('X') - shown.rfind('\n', shown.find('X')) ==
        shown.find('^') - shown.rfind('\n', shown.find('^')));
}

}  // namespace
}  // namespace gpol::test
