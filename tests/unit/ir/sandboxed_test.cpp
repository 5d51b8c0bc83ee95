#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <thread>

#include "rig.hpp"
#include "support/catch.hpp"

namespace gpol::testing {
namespace {

// As systemd's MemoryDenyWriteExecute does, for this thread and those that it starts.
bool forbid_executable_memory() {
  std::array<sock_filter, 6> rules{
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
       BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog filter{rules.size(), rules.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

TEST_CASE("where memory cannot be made executable, compiling gives an error") {
  Rig rig;
  rig.body(ir::Function::Check).push_back(rig.emit(0, rig.input(0, {0, 9})));
  bool forbidden = false;
  jit::NativeCode code;
  std::thread([&] {
    forbidden = forbid_executable_memory();
    code = jit::compile(rig.program);
  }).join();
  REQUIRE(forbidden);
  CHECK(code.error == "Operation not permitted");
  CHECK(code.functions[0] == nullptr);
}

}  // namespace
}  // namespace gpol::testing
