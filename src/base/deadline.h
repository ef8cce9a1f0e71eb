#pragma once

#include <functional>

#include "base/result.h"
#include "base/time.h"

namespace ingle {

// Tells long work when to give up. For one thread.
class Deadline {
 public:
  // Never.
  Deadline() = default;

  // After `length`, if that is not 0, or as soon as nobody waits for the result. `abandoned` is asked only now and
  // then.
  Deadline(Nanos length, std::function<bool()> abandoned);

  // Cheap enough to call for every profile.
  Status check();

 private:
  Nanos length_ = 0;
  Nanos started_ = 0;
  Nanos asked_ = 0;
  std::function<bool()> abandoned_;
};

}  // namespace ingle
