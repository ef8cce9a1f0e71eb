// Growth in one life may be explained by what the site did in others.
#pragma once

#include "compare/leaks/lives.h"

namespace ingle::leaks {

using Records = std::vector<const Record*>;

class Alibi {
 public:
  // `usual` is like the growth of the `suspects`, and `others` are the lives that may speak for them.
  Alibi(const Census& census, Site site, const Trend& usual, const Records& suspects, const Records& others);

  bool explains(const Trend& growth) const;

 private:
  void find_ceiling(const Census& census, const Trend& usual, const Records& suspects, const Records& others);
  void find_old_name(const Census& census, Site site, const Trend& usual);
  void find_swing(const Census& census, const Trend& usual, const Records& suspects, const Records& others);

  double ceiling_ = 0;  // Where older processes have levelled off.
  bool was_seen_to_fill_ = false;
  double swing_ = 0;  // How far it has come down by itself.
};

// Whether processes that started while it grew there began as high as it had got. Then it follows the time of day, and
// not their age.
bool is_born_high(const Census& census, const Record& growing, const std::vector<Record>& all);

// Of the floors of a record.
std::vector<Point> outline_of(const Record& record);

}  // namespace ingle::leaks
