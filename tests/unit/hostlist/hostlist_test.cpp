#include "schema/hostlist.hpp"

#include <random>
#include <string>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/input_limits.hpp"

namespace gpol {

using HostNames = std::vector<std::string>;

TEST_CASE("host lists expand in the order written") {
  const std::vector<std::pair<std::string, HostNames>> cases = {
      {"", {}},
      {"login", {"login"}},
      {"n[0-1,9-10],m1", {"n0", "n1", "n9", "n10", "m1"}},
      {"n[08-10]", {"n08", "n09", "n10"}},
      {"n[9-010]", {"n9", "n10"}},
      {"r[4-5]n[0-1]", {"r4n0", "r4n1", "r5n0", "r5n1"}},
      {"r[7]n[1-2]", {"r7n1", "r7n2"}},
      {"n[1-2]-ib", {"n1-ib", "n2-ib"}},
      {"n[3-]", {"n3"}},
      {" b,,a\tb\r\n", {"b", "a", "b"}},
  };
  for (const auto& [list, names] : cases) {
    CAPTURE(list);
    CHECK(expand_hosts(list).error.empty());
    CHECK(expand_hosts(list).names == names);
  }
}

TEST_CASE("a bad host list gives the cause and no names") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"a,n[1-2", "never closed"},
      {"n1]", "no `[`"},
      {"n[]", "numbers and ranges"},
      {"n[1,]", "numbers and ranges"},
      {"n[a-c]", "numbers and ranges"},
      {"n[1--2]", "numbers and ranges"},
      {"n[[1]]", "numbers and ranges"},
      {"n[1-99999999999999999999]", "numbers and ranges"},
      {"n[5-3]", "5-3 runs backwards"},
      {"n[0-999999999999999999]", "more than 1000000 hosts"},
      {"n[0-65536]", "more than 65536 hosts, Slurm's limit"},
      {"a[1-1000]b[1-1000],c", "more than 1000000 hosts"},
      {std::string(limits::kHostNameBytes, 'n') + "[1-9]", "longer than 255 bytes"},
  };
  for (const auto& [list, cause] : cases) {
    const Hosts hosts = expand_hosts(list);
    CAPTURE(list, hosts.error);
    CHECK(hosts.error.find(cause) != std::string::npos);
    CHECK(hosts.names.empty());
  }
}

TEST_CASE("names compress to the list one would write") {
  for (const char* list : {"", "login", "n7", "n[0-6,9-15],m1", "n[008-120]", "r[4-7]n[0-8]",
                           "n1-ib,n2-ib", "n[1-65536,65537-65540]"}) {
    CHECK(compress_hosts(expand_hosts(list).names) == list);
  }
}

TEST_CASE("compressing keeps every name, its padding and its place") {
  std::mt19937 random(1);
  const HostNames parts = {"n", "r1n", "r2n", "0", "1", "2", "9", "09", "10", "-ib"};
  for (int round = 0; round < 2000; ++round) {
    HostNames names(random() % 12);
    for (std::string& name : names) {
      name = parts[random() % 3];
      for (auto more = random() % 3; more > 0; --more) name += parts[random() % parts.size()];
    }
    REQUIRE(expand_hosts(compress_hosts(names)).names == names);
  }
}

}  // namespace gpol
