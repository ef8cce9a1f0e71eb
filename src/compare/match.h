// Two spellings of one frame, or a frame that is taken out of the stacks, with the reason.
#pragma once

#include <string>
#include <string_view>

#include "compare/both.h"

namespace ingle {

// A match of less confidence is a guess.
inline constexpr double kSure = 0.6;

struct Match {
  enum class Kind {
    kRespelt,     // A hash or a compiler's suffix differs.
    kMoved,       // Its line or file differs.
    kRenumbered,  // Its ordinal differs.
    kRenamed,
    kInserted,  // These two pass the work on, and only one side has them. They are taken out of the stacks.
    kRemoved,
    kInlined,  // On the other side its cost is its caller's own. It is taken out too.
    kStated,   // By the user.
  };

  Both<std::string> names;  // Empty on a side that lacks it.
  Kind kind = Kind::kRespelt;
  double confidence = 1;  // A score from 0 to 1, and no probability.
  std::string evidence;
  double share = 0;  // The larger of its shares of the two sides.
};

// It rests on no guess that a reader need look at.
inline bool is_routine(Match::Kind kind) { return kind == Match::Kind::kRespelt || kind == Match::Kind::kMoved; }

std::string_view name_of(Match::Kind kind);

}  // namespace ingle
