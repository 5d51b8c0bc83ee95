#include <random>

#include "readers/json/json_request.hpp"
#include "support.hpp"
#include "support/calendar.hpp"
#include "support/catch.hpp"

namespace gpol::readers::test {

TEST_CASE("a JSON request is read, and leaves nothing behind for the next") {
  JsonRequestReader reader;
  Request request;
  reader.read(R"({"id": {"n": [1, "x"]}, "argv": ["-G", "1"], "user": "ana", "groups": ["a", "b"],
                  "account": "a1", "script": "#!/bin/sh\n#SBATCH -t 5", "env": {"SBATCH_QOS": "q"},
                  "facts": {"jobs": 3, "ok": true, "tags": ["x", "y"]}, "dialect": "slurm",
                  "kind": "rejected", "detail": {}})",
              request);
  CHECK(show(request) ==
        "gpus=1 time=00:05:00 qos=q user=ana groups=a,b default_account=a1 facts.jobs=3 "
        "facts.ok=true "
        "facts.tags=x,y");
  CHECK(reader.id() == R"({"n":[1,"x"]})");

  reader.read("\xEF\xBB\xBF{\"argv\": [\"-A\", \"own\"], \"account\": \"a1\", \"user\": null}\r",
              request);
  CHECK(show(request) == "account=own default_account=a1");
  CHECK(reader.id().empty());

  reader.read(R"({"argv": [], "now": "2027-06-30", "interactive": true})", request);
  CHECK(request.number(Field::now) == parse_date("2027-06-30"));
  CHECK(request.has(Field::interactive));
}

TEST_CASE("a line that is no request says why, and keeps its id") {
  JsonRequestReader reader;
  Request request;
  for (const auto& [line, expected] : std::initializer_list<std::pair<std::string, std::string>>{
           {"", "the line is not JSON"},
           {R"({"argv": []} x)", "the line is not JSON"},
           {"[]", "the line is not a JSON object"},
           {R"({"id": 7})", "the request has neither"},
           {R"({"usr": "ana", "id": 7})", "unknown key `usr` (did you mean `user`?)"},
           {R"({"argv": "-G 1", "id": 7})", "`argv` must be a list of strings"},
           {R"({"argv": ["-G", 1], "id": 7})", "`argv` must be a list of strings"},
           {R"({"argv": [], "argv": [], "id": 7})", "the key `argv` is given twice"},
           {R"({"argv": [], "now": "2027-02-30", "id": 7})", "`now` must be a date"},
           {R"({"argv": [], "dialect": "lsf", "id": 7})", "`dialect` must be"},
           {R"({"argv": [], "facts": {"a": {}}, "id": 7})", "`facts` must be"},
       }) {
    reader.read(line, request);
    CHECK_THAT(show_problems(request),
               Catch::Matchers::StartsWith("error request.unreadable: " + expected));
    CHECK(reader.id() == (line.ends_with("7}") ? "7" : ""));
  }
}

// A tab at its end leaves a line to simdjson.
TEST_CASE("a plain line is read as simdjson reads it, whatever is changed in it") {
  const std::string sound = GENERATE(
      R"({"id": 10, "argv": ["-n", "2"], "user": "ana", "groups": ["a", "b"], "account": "x"})",
      R"({"argv":[],"id":"a b","event":"modify","actor":"root","now":"2027-06-30","groups":[]})",
      R"({"id":123456789012345678,"dialect":"sge","script":"#$ -N x","argv":["-cwd"]})");
  constexpr std::string_view kBytes = "{}[]\",: 0019-.edaiu\\\t\x7f\xc3";
  std::mt19937 random(1);
  JsonRequestReader reader;
  const auto reading = [&reader](const std::string& line) {
    Request request;
    reader.read(line, request);
    return show(request) + show_problems(request) + reader.id();
  };
  for (int round = 0; round < 1000; ++round) {
    std::string line = sound;
    for (int change = 0; change < round % 3; ++change) {
      const std::size_t at = random() % (line.size() - 1);
      const std::size_t removed = random() % 2;
      const std::size_t added = random() % 2;
      line.replace(at, removed, added, kBytes[random() % kBytes.size()]);
    }
    INFO(line);
    const std::string plain = reading(line);
    if (plain.find("is not JSON") == std::string::npos) REQUIRE(plain == reading(line + "\t"));
  }
}

}  // namespace gpol::readers::test
