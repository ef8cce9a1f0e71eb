// Benchmark runs as LNT has them: in a suite, one machine measures the tests of one commit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "profile/series.h"

namespace ingle::runs {

// The fault of asking for a suite, run, profile or function that is not there. Routes answer it with 404.
inline constexpr Fault kNotStored = Fault::kCheckFailed;

struct SuiteKey {
  std::string name;
  std::string tenant{kDefaultTenant};
};

// Of a field or a metric. A whole number is always one of the integers, and unsigned only if it has to be.
using Value = std::variant<bool, int64_t, uint64_t, double, std::string>;
using Fields = std::map<std::string, Value>;

// The names that submissions have used, each list sorted.
struct Suite {
  std::string name;
  std::vector<std::string> metrics;
  std::vector<std::string> machine_fields;
  std::vector<std::string> commit_fields;
};

struct Machine {
  std::string name;
  bool tracked = true;
  Fields fields;
  std::optional<Nanos> last_run_at;
};

struct Commit {
  std::string value;
  std::optional<int64_t> ordinal;  // Its place in the suite's order, which no other commit has.
  std::optional<std::string> tag;
  Fields fields;
};

struct Run {
  std::string uuid;  // In lower case.
  std::string machine;
  std::string commit;
  Nanos submitted_at = 0;          // In whole seconds.
  std::string parameters;          // A JSON object. Lists leave it empty.
  std::optional<int64_t> ordinal;  // Of its commit.
  uint64_t tests = 0;
  uint64_t profiles = 0;
};

struct Test {
  std::string name;
  // A metric has a value for each repetition, or a single one that stands for them all.
  std::map<std::string, std::vector<Value>> metrics;

  // At least 1.
  size_t repetitions() const {
    size_t most = 1;
    for (const auto& [metric, values] : metrics) most = std::max(most, values.size());
    return most;
  }
};

// What was submitted: a version 2 blob, or the gzipped JSON form.
enum class BlobForm { kVersion2 = 0, kGzippedJson = 1 };

// One test's profile, and where its bytes are.
struct ProfileRow {
  std::string uuid;
  std::string test;
  std::string run_uuid;

  BlobForm form = BlobForm::kVersion2;
  std::string file;  // Holds all the blobs of the run, one after another.
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t checksum = 0;    // Its fingerprint().
  std::string packed_file;  // Of its re-packed copy, or empty.
  uint64_t packed_bytes = 0;
};

// A part of a list starts after a place, which is a key of the list's order and outlasts its item.
struct Paging {
  std::optional<int64_t> after;
  uint64_t limit = 25;
  bool descending = false;
};

template <class Item>
struct Page {
  std::vector<Item> items;
  std::optional<int64_t> next;  // If there are more: Paging::after for them.
};

// In each filter, empty text lets all pass, and `search` is a part of a name, tag or field in either case.

// In the order of submission.
struct RunFilter {
  std::string machine;  // One that is not there is kNotStored.
  std::string commit;
  std::string search;  // Of the machine or the commit, or the start of the UUID.
  std::optional<Nanos> after;
  std::optional<Nanos> before;
  std::optional<bool> has_profiles;
};

// In the order in which they were first seen.
struct CommitFilter {
  std::string machine;  // Only with a run on it, and `has_profiles` looks only at those runs.
  std::string search;
  std::optional<bool> has_profiles;
  bool by_ordinal = false;  // In that order instead, without the commits that have none.
};

// The metrics of one repetition of a test.
struct Sample {
  std::string test;
  Fields metrics;
};

// Why a change that is well formed contradicts what is stored.
struct Conflict {
  std::string code;  // duplicate, ordinal_conflict or conflict.
  std::string message;
};

template <class Stored>
using OrConflict = std::variant<Stored, Conflict>;

}  // namespace ingle::runs
