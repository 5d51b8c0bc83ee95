// Between two jobs, a controller's own work pushes gpol's code out of the processor's caches.
// Asking for all of it at once is quicker than missing it line by line.
#pragma once

// From job_path.ld; null if the linker cannot take that.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char gpol_job_code[], gpol_refusal_code[],
    gpol_other_code[];

namespace gpol::slurm {

inline void prefetch_code(const char* begin, const char* end) {
  constexpr int kCacheLine = 64;
  for (; begin < end; begin += kCacheLine) __builtin_prefetch(begin, 0, 2);
}

inline void prefetch_job_path() { prefetch_code(gpol_job_code, gpol_refusal_code); }
inline void prefetch_refusal_path() { prefetch_code(gpol_refusal_code, gpol_other_code); }

}  // namespace gpol::slurm
