// Which stored profiles a question is about.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "query/selector.h"

namespace ingle {

// Names one stored profile for as long as it is kept.
struct ProfileId {
  Nanos start = 0;
  uint64_t process = 0;  // As ProcessTable::hash() gives it.
  uint64_t body_hash = 0;

  std::string text() const;
  static Result<ProfileId> parse(std::string_view text);
};

// Which one profile of each process stands for a gauge, in place of the average.
struct Moment {
  enum Which { kLast, kPeak, kTime };

  Which which = kLast;
  Nanos time = 0;

  // "last", "peak" or a time.
  static Result<Moment> parse(std::string_view text, Nanos now);
};

struct Selection {
  std::string tenant{kDefaultTenant};
  Selector selector;
  std::string pin;
  std::optional<ProfileId> profile;
  // By default it ends now, or at the moment, and lasts an hour. A pin and a single profile have their own.
  std::optional<Nanos> from;
  std::optional<Nanos> to;
  std::string type;  // As find_type() takes it.
  std::optional<Moment> at;
  bool rollups = true;  // Without them every profile is read. The answer is the same.

  // Takes a selector, "pin:NAME" or "profile:ID". A selector may follow the last two.
  Status set_source(std::string_view text);
};

// Whether a command's argument is one for set_source(), and no path.
bool is_stored_source(std::string_view text);

}  // namespace ingle
