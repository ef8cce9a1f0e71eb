#include "base/cpu.h"

namespace ingle {

bool cpu_has_avx2() {
#if defined(__x86_64__)
  __builtin_cpu_init();  // The caller may be a static constructor that runs before the compiler's own.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("popcnt");
#else
  return false;
#endif
}

}  // namespace ingle
