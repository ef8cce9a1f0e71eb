// A progress bar for long work, on standard error.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/time.h"
#include "sources/sources.h"

namespace ingle {

// One line of at most `columns` characters, all of them printable ASCII. `verb` takes the place of the activity's.
std::string progress_line(const Progress& progress, size_t columns, std::string_view verb = {});

// Shows nothing in its first half second, in a background job, or unless standard error is a terminal.
// Destruction erases it, so it must end before anything else is printed. Not thread-safe.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // Cheap enough to call for every read.
  void show(const Progress& progress, std::string_view verb = {});

 private:
  bool wanted_;
  Nanos next_draw_;
  size_t drawn_ = 0;  // How many columns it has covered.
};

// load_sources(), with a ProgressBar.
Result<Profile> load_with_progress(const std::vector<std::string>& sources, const Limits& limits,
                                   const std::string& server = {});

}  // namespace ingle
