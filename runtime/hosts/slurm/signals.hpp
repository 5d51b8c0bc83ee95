// For the threads that gpol starts. The controller has a thread of its own for signals.
#pragma once

#include <csignal>

namespace gpol::slurm {

inline void block_signals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

}  // namespace gpol::slurm
