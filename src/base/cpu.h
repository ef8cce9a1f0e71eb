// What this processor can do, for code that chooses its instructions at run time.
#pragma once

namespace ingle {

// AVX2, and the bit instructions that came with it: BMI1, BMI2 and POPCNT. Always false off x86-64.
bool cpu_has_avx2();

}  // namespace ingle
