#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <gpol/gpol.hpp>
#include <thread>

#include "support/catch.hpp"

namespace {

// A policy whose limit on CPUs stands in an imported file.
class Site {
 public:
  Site() {
    create_directories(folder_);
    write("policy.gpol", R"(gpol 1
      import "limit.gpol"
      cluster "example" { default_partition = "all" }
      node "box" { count = 2, cores = 32, memory = 64 GB }
      partition "all" { nodes = ["box"] }
      rule small { require job.cpus <= limit message "over {limit}" })");
    set_limit(4);
  }
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  ~Site() { remove_all(folder_); }

  [[nodiscard]] std::string path() const { return folder_; }
  void write(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ / name) << text;
  }
  void set_limit(int cpus) const {
    write("limit.gpol", "gpol 1\nlet limit = " + std::to_string(cpus));
  }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("gpol-reload-" + std::to_string(getpid()));
};

std::string refusal(const gpol::Policy& policy) {
  gpol::Request request(policy);
  request.set_argv({"-c", "30"});
  gpol::Decision decision;
  decision.decide(policy, request);
  return std::string(decision.message());
}

}  // namespace

TEST_CASE("a poll takes a change only once it has settled") {
  const Site site;
  gpol::Reloader reloader(site.path());
  CHECK_FALSE(reloader.current());
  REQUIRE(reloader.poll() == GPOL_RELOADED);
  const gpol::Policy first = reloader.current();
  CHECK(reloader.poll() == GPOL_UNCHANGED);

  site.write("limit.gpol", "gpol 1\nlet limit =   1");  // the 6 of 16 is still to come
  CHECK(reloader.poll() == GPOL_UNCHANGED);
  site.set_limit(16);
  CHECK(reloader.poll() == GPOL_UNCHANGED);
  CHECK(reloader.poll() == GPOL_RELOADED);
  CHECK(refusal(reloader.current()) == "over 16");
  CHECK(refusal(first) == "over 4");
}

TEST_CASE("a change in any of Slurm's files is taken") {
  const Site site;
  site.write("policy.gpol", "gpol 1\nimport slurm \"slurm.conf\"");
  site.write("slurm.conf", "Include nodes.conf\nPartitionName=all Nodes=ALL Default=YES");
  site.write("nodes.conf", "NodeName=box CPUs=8");
  gpol::Reloader reloader(site.path());
  REQUIRE(reloader.poll() == GPOL_RELOADED);
  CHECK(refusal(reloader.current()).find("have 8") != std::string::npos);

  site.write("nodes.conf", "NodeName=box CPUs=16");
  reloader.poll();
  CHECK(reloader.poll() == GPOL_RELOADED);
  CHECK(refusal(reloader.current()).find("have 16") != std::string::npos);

  site.write("gres.conf", "AutoDetect=nvml");
  reloader.poll();
  CHECK(reloader.poll() == GPOL_RELOADED);
}

TEST_CASE("the last good policy stays in force") {
  const Site site;
  gpol::Reloader reloader(site.path());
  REQUIRE(reloader.reload() == GPOL_RELOADED);
  const std::string import = site.path() + "/limit.gpol";
  SECTION("half written") { site.write("limit.gpol", "gpol 1\nlet lim"); }
  SECTION("empty") { site.write("limit.gpol", ""); }
  SECTION("deleted") { std::filesystem::remove(import); }
  SECTION("unreadable") {
    std::filesystem::remove(import);
    std::filesystem::create_directory(import);
  }

  std::string error;
  CHECK(reloader.poll() == GPOL_UNCHANGED);
  CHECK(reloader.poll(&error) == GPOL_RELOAD_FAILED);
  CHECK(error.find("limit.gpol") != std::string::npos);
  CHECK(reloader.poll() == GPOL_UNCHANGED);
  CHECK(refusal(reloader.current()) == "over 4");

  std::filesystem::remove(import);
  site.set_limit(12);
  reloader.poll();
  CHECK(reloader.poll() == GPOL_RELOADED);
  CHECK(refusal(reloader.current()) == "over 12");
}

TEST_CASE("threads decide while the policy is reloaded") {
  const Site site;
  gpol::Reloader reloader(site.path());
  REQUIRE(reloader.reload() == GPOL_RELOADED);
  const gpol::Policy first = reloader.current();
  gpol::Request shared(first);
  shared.set_argv({"-c", "30"});
  shared.set_user("ana");  // leaves it to the first thread to bind it

  std::atomic<int> right = 0;
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads(3);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&](const std::stop_token& stop) {
      gpol::Decision decision;
      do {
        decision.decide(first, shared);
        ++(decision.message() == "over 4" ? right : wrong);
        const gpol::Policy policy = reloader.current();
        decision.decide(policy, shared);
        const std::string message(decision.message());
        ++((message == "over 4" || message == "over 8") && message == refusal(policy) ? right
                                                                                      : wrong);
        std::this_thread::yield();
      } while (!stop.stop_requested());
    });
  }
  for (int i = 0; i < 10; ++i) {
    site.set_limit(i % 2 == 0 ? 8 : 4);
    CHECK(reloader.reload() == GPOL_RELOADED);
  }
  threads.clear();
  CHECK(right >= 6);
  CHECK(wrong == 0);
}

// LeakSanitizer sees lost blocks; this sees what stays reachable, and mapped code.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_CASE("two hundred reloads leak nothing") {
  const Site site;
  gpol::Reloader reloader(site.path());
  const auto reload_and_measure = [&](int times) {
    for (int i = 0; i < times; ++i) {
      if (reloader.reload() != GPOL_RELOADED) FAIL("a reload failed");
    }
    std::ifstream maps("/proc/self/maps");
    int code_mappings = 0;
    for (std::string line; std::getline(maps, line);) {
      code_mappings += static_cast<int>(line.find(" r-xp ") != std::string::npos);
    }
    return std::pair(mallinfo2().uordblks, code_mappings);
  };
  const auto [heap_before, code_before] = reload_and_measure(20);
  const auto [heap_after, code_after] = reload_and_measure(200);
  // The smallest block, lost once in each reload, would come to twice this.
  CHECK(heap_after < heap_before + 3'200);
  CHECK(code_after <= code_before);
}
#endif

TEST_CASE("a host's release of Slurm takes the place of the policy's") {
  const Site site;
  site.write("policy.gpol", R"(gpol 1
    cluster "example" { default_partition = "all", slurm = "22.05" }
    node "box" { count = 2, cores = 32, memory = 64 GB }
    partition "all" { nodes = ["box"] })");
  gpol::Reloader reloader(site.path());
  const auto takes_a_list = [&] {
    REQUIRE(reloader.reload() == GPOL_RELOADED);
    return gpol::Request(reloader.current()).set_argv({"--nodes=1,2"});
  };
  CHECK_FALSE(takes_a_list());
  gpol_reloader_set_slurm(reloader.get(), 24, 11);
  CHECK(takes_a_list());
}
