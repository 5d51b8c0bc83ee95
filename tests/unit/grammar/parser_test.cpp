#include <utility>

#include "parsed.hpp"
#include "support/catch.hpp"
#include "support/input_limits.hpp"

namespace gpol::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string repeated(const std::string& piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

TEST_CASE("expressions") {
  for (const auto& [text, outline] : Cases{
           {"a or b and not c == d ?? e + f * -g",
            "(or a (and b (not (== c (?? d (+ e (* f (neg g))))))))"},
           {"a - b - c / d % e", "(- (- a b) (% (/ c d) e))"},
           {"a ?? b ?? c", "(?? a (?? b c))"},
           {"(a + b) * c", "(* (+ a b) c)"},
           {"if a ?? b then c else if d then e ?? f else g or h",
            "(if (?? a b) c (if d (?? e f) (or g h)))"},
           {"if a then if b then c else d else e", "(if a (if b c d) e)"},
           {"x not in [1, 2,] and not x in []", "(and (not-in x [1 2]) (not (in x [])))"},
           {"android or order or iffy or notable or truely",
            "(or (or (or (or android order) iffy) notable) truely)"},
           {"true != false and t < unlimited", "(and (!= true false) (< t unlimited))"},
           {"2.5 SU/core/h", "(2.5 SU /core /h)"},
           {"2GB + 2 gpu*h", "(+ (2 GB) (2 gpu h))"},
           {"16 cores/gpu*job.gpus", "(* (16 cores /gpu) job.gpus)"},
           {"2 GB/max(a, b)/m[0]", "(/ (/ (2 GB) (max a b)) (index m 0))"},
           {"8 GB / node.cpus", "(/ (8 GB) node.cpus)"},
           {"if 1 in x then 2 else 3", "(if (in 1 x) 2 3)"},
           {"2027-06-30 + 1 d", "(+ (date 2027-06-30) (1 d))"},
           {"2027 - 6 - 30", "(- (- 2027 6) 30)"},
           {R"({ "a": 1, 2:10, }["a"].b)", "(index {'a' 1 2 10} 'a').b"},
           {"given(x) and f() and g(x in y, 1,)", "(and (and (given x) (f)) (g (in x y) 1))"},
           {"sum(h in a ?? b: 1 GB * h)", "(sum: h (?? a b) (* (1 GB) h))"},
           {R"("")", "''"},
           {R"("a\n\t\"\\\{\} } # é")", "'a\n\t\"\\{} } # é'"},
           {R"('\d{2}"')", R"('\d{2}"')"},
           {R"("{x}")", "(text x)"},
           {R"("{"x"}")", "(text 'x')"},
           {R"("a { 1 h } b{if c then "{d}#" else 'e'} ")",
            "(text 'a ' (1 h) ' b' (if c (text d '#') 'e') ' ')"},
           {"\n  a +\n  b # why\n\n  and c\n  or d", "(or (and (+ a b) c) d)"},
           {"if a\n then b\n else\n c", "(if a b c)"},
           {"(a\n + b\n < 1\n)", "(< (+ a b) 1)"},
           {"[\n 1, # one\n {\n1:\n2}\n]", "[1 {1 2}]"},
       }) {
    const Parsed parsed("gpol 1\nlet v = " + text);
    CAPTURE(text);
    CHECK(parsed.errors().empty());
    CHECK(parsed.outline() == "(let v " + outline + ")");
  }
}

TEST_CASE("statements") {
  for (const auto& [text, outline] : Cases{
           {"import std.rules.x\nimport \"a.gpol\"", "(std rules.x) (import a.gpol)"},
           {"import slurm \"slurm.conf\"", "(slurm slurm.conf)"},
           {"node \"n\" { cores = 4, memory = 1 GB,\n gpus = {}\n count = 2\n}",
            "(node n (cores 4) (memory (1 GB)) (gpus {}) (count 2))"},
           {"cluster \"c\"\n{\n}\nqos 'q' {}\ngpu \"g\" {}\npartition \"p\" {}",
            "(cluster c) (qos q) (gpu g) (partition p)"},
           {"fn f(a: [[string]], h: cores/gpu,) -> bool =\n 1 GB * h",
            "(fn f (a (type** string)) (h (type cores /gpu)) (type bool) (* (1 GB) h))"},
           {"option m: \"a\" | \"b\" = \"a\"\nfact n: int\nunit SU",
            "(option m (type a b) 'a') (fact n (type int)) (unit SU)"},
           {"route all [\"a\"]\nroute first p", "(route-all ['a']) (route-first p)"},
           {"when a > 1 { set time = 1 h default nodes = 1 when b { } }",
            "(when (> a 1) (set time (1 h)) (default nodes 1) (when b))"},
           {"clamp nodes <= 2 notice \"n\"\nclamp time >= 1 h\n  notice \"m\"",
            "(at-most nodes 2 (notice 'n')) (at-least time (1 h) (notice 'm'))"},
           {"clear a,\n b notice \"n\"\nadd gres { \"nvme\": 1 }\nremove licenses [\"x\"]",
            "(clear a b (notice 'n')) (add gres {'nvme' 1}) (remove licenses ['x'])"},
           {"rule r { require x < 1 message \"m\" mode warn when 1 hint \"h\" error e }",
            "(rule r (when 1) (require (< x 1)) (message 'm') (hint 'h') (error e) (mode warn))"},
           {"rule r {\nrequire x\nwhen y\n}", "(rule r (when y) (require x))"},
           {"exempt a, b { when 1 reason \"r\" until 2028-02-29 }",
            "(exempt a b (when 1) (reason 'r') (until (date 2028-02-29)))"},
           {"charge c in gpu*h = 1 gpu * job.time", "(charge c gpu h (* (1 gpu) job.time))"},
           {"invariant i:\n a", "(invariant i a)"},
           {"test \"t\" { submit \"-n1\" given a = 1, facts.b = 2 given c = 3 expect reject script "
            "\"s\" }",
            "(test t (submit '-n1') (script 's') (a 1) (facts.b 2) (c 3) (reject))"},
           {"test \"t\" {\nexpect accept\nexpect reject a, slurm.b\nexpect error\nexpect "
            "warn\nexpect audit a\n"
            "expect no warn a\nexpect notice\nexpect notice \"n\"\nexpect message \"m\"\nexpect "
            "given(x)\n}",
            "(test t (accept) (reject a slurm.b) (error) (warn) (audit a) (no-warn a) (notice) "
            "(notice 'n') (message 'm') (holds (given x)))"},
           {"## One.\n# not this\n##\n##  Two. \nunit A ## nor this\n#### nor this\nunit B",
            "<One.\n\n Two.>(unit A) (unit B)"},
       }) {
    const Parsed parsed("gpol 1\n" + text);
    CAPTURE(text);
    CHECK(parsed.errors().empty());
    CHECK(parsed.outline() == outline);
  }
}

TEST_CASE("spans cover their text and no gap") {
  const Parsed parsed("gpol 1\nlet a = (job.x + 2 GB/cpu ) * f( \"s\" )  # why\n");
  const auto text = [&](Span span) { return parsed.sources.text(span); };
  const ast::Stmt& statement = parsed.tree.stmts.at(0);
  CHECK(text(statement.span) == "let a = (job.x + 2 GB/cpu ) * f( \"s\" )");
  const ast::Expr& product = parsed.tree.exprs[std::get<ast::Let>(statement.node).value];
  const ast::Expr& sum = parsed.tree.exprs[product.operands[0]];
  const ast::Expr& call = parsed.tree.exprs[product.operands[1]];
  CHECK(text(product.text_span) == "*");
  CHECK(text(sum.span) == "(job.x + 2 GB/cpu )");
  CHECK(text(parsed.tree.exprs[sum.operands[0]].text_span) == "x");
  CHECK(text(parsed.tree.exprs[sum.operands[1]].span) == "2 GB/cpu");
  CHECK(text(parsed.tree.exprs[sum.operands[1]].unit[1].name.span) == "cpu");
  CHECK(text(call.span) == "f( \"s\" )");
  CHECK(text(parsed.tree.exprs[call.operands[0]].span) == "\"s\"");
  CHECK(text(parsed.file.comments.at(0)) == "# why");
}

TEST_CASE("line ends and a byte order mark change nothing") {
  for (const std::string mark : {"", "\xEF\xBB\xBF"}) {
    for (const std::string end : {"\n", "\r\n", "\r"}) {
      std::string text = mark;
      for (const char* line : {"## Top", "gpol 1", "## Doc", "let a = 1", "let b = ", "unit SU"})
        text += line + end;
      const Parsed parsed(text);
      CHECK(parsed.outline() == "<Top> <Doc>(let a 1) (unit SU)");
      CHECK(parsed.errors() == "E0101@5");
    }
  }
}

TEST_CASE("a broken statement is left out, and the next one is read") {
  for (const auto& [text, errors] : Cases{
           {"let a = (1 +", "E0106@2"},
           {"let a = [1,\n  2", "E0106@2"},
           {"let a = [\n  1\n  2\n]", "E0101@4"},
           {"let a = \"x", "E0105@2"},
           {"let a = \"{x\"", "E0101@2"},
           {"let a = x &&\n  y\nand z", "E0108@2"},
           {"rul r {\n  require x\n}", "E0111@2"},
           {"rule r {\n  require x = 1\n  mesage \"m\"\n  hint \"h\"\n}", "E0108@3 E0111@4"},
           {"rule r { require ! x }", "E0108@2"},
           {"rule r {\n  require x", "E0106@2"},
           {"node \"n\" {\n  gpus = { \"a\": 1\n  cores =\n  count = 1\n}", "E0106@3 E0101@4"},
           {"node \"n\" { cores = 4 memory = 1 GB }", "E0101@2"},
           {"when a = 1 {\n  set x = 1\n}", "E0108@2"},
           {"}", "E0101@2"},
       }) {
    const Parsed parsed("gpol 1\n" + text + "\nunit SU\n");
    CAPTURE(text);
    CHECK(parsed.errors() == errors);
    CHECK(parsed.outline() == "(unit SU)");
  }
  const Parsed guarded("gpol 1\nwhen a {\n  set x = *\n  set y = 1\n}");
  CHECK(guarded.outline() == "(when a (set y 1))");
}

TEST_CASE("every prefix of a policy parses or reports an error within the text") {
  const std::string text =
      "gpol 1\nfn f(a: [int]) -> int = sum(x in a: -x) # c\nwhen not m[\"k\"].y ?? 2 GB/cpu > 1.5 "
      "{\n"
      "  rule r { require if a then { 1: 'b' } else 2027-01-01 message \"\\{{f(\"x\")}\" }\n}\n";
  for (std::size_t size = 0; size <= text.size(); ++size) {
    const Parsed parsed(text.substr(0, size));
    CAPTURE(size);
    if (size > text.find("when") && size < text.size() - 1) CHECK(!parsed.diagnostics.empty());
    for (const Diagnostic& diagnostic : parsed.diagnostics) {
      CHECK(diagnostic.labels.front().span.end <= size);
      CHECK(render(diagnostic, parsed.sources, false).starts_with("error[E01"));
    }
  }
}

TEST_CASE("text that is not UTF-8 gets one error") {
  using namespace std::string_literals;
  for (const std::string& text :
       {"\xFF\xFEg\0p\0"s, "\0g\0p"s, "gpol 1 \0"s, "gpol 1 # caf\xE9"s}) {
    CHECK(Parsed(text).errors() == "E0104@1");
  }
}

TEST_CASE("limits hold exactly") {
  const auto errors = [](const std::string& value) {
    return Parsed("gpol 1\nlet v = " + value).errors();
  };
  for (const auto& [open, close] : Cases{{"(", ")"},
                                         {"[", "]"},
                                         {"f(", ")"},
                                         {"{1:", "}"},
                                         {"m[", "]"},
                                         {"-", ""},
                                         {"not ", ""},
                                         {"\"{", "}\""},
                                         {"if a then ", " else 1"}}) {
    CAPTURE(open);
    const auto nested = [&](std::size_t depth) {
      return repeated(open, depth) + "x" + repeated(close, depth);
    };
    CHECK(errors(nested(limits::kNesting)).empty());
    CHECK(errors(nested(limits::kNesting + 1)) == "E0119@2");
    CHECK(errors(nested(100'000)) == "E0119@2");
  }
  for (const std::string link : {"x + ", "x and ", "x ?? ", "x.", "if a then b else "}) {
    CAPTURE(link);
    CHECK(errors(repeated(link, limits::kExpressionDepth - 1) + "x").empty());
    CHECK(errors(repeated(link, limits::kExpressionDepth) + "x") == "E0119@2");
  }
  CHECK(errors("'" + std::string(limits::kStringBytes + 1, 'x') + "'") == "E0119@2");
  CHECK(errors(std::string(limits::kFileBytes, ' ')) == "E0119@1");
  CHECK(Parsed("gpol 1\n" + repeated("when a {", 100'000)).errors() == "E0119@2");
  CHECK(Parsed("gpol 1\n" + repeated("x\n", 100'000)).diagnostics.size() ==
        limits::kSyntaxErrors + 1);
}

}  // namespace
}  // namespace gpol::test
