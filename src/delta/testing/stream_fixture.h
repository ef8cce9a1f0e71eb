// A fixture that runs its tests on each path of the delta.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "base/testing/results.h"
#include "delta/delta.h"
#include "delta/testing/made_profile.h"
#include "formats/pprof_message.h"

namespace ingle::testing {

// Values by the function names of a stack, such as "leaf root". Samples that differ in anything else share an entry.
using Samples = std::multimap<std::string, std::vector<int64_t>>;

class StreamFixture : public ::testing::TestWithParam<delta::Path> {
 protected:
  // Feeds the stream, and returns the samples of its delta.
  Samples next(const MadeProfile& profile, const Encoding& encoding = {}, bool restarted = false);
  Samples next_bytes(std::string_view bytes, bool restarted = false);

  delta::Stream stream{{.path = GetParam()}};
  delta::Scratch scratch;
  delta::Step step;        // Of the last call.
  pprof::Message written;  // Its delta.
};

// A profile with one cumulative column.
MadeProfile totals(const std::map<std::string, int64_t>& values);

// The same, with a hundred more samples of 1000 each, beside which a small fall is no restart.
MadeProfile totals_among_others(const std::map<std::string, int64_t>& values);

// Two cumulative columns, and one sample for each of the locks numbered from `first`.
MadeProfile contention(int samples, int first = 0);

}  // namespace ingle::testing

// Declares a suite of TEST_P that uses the fixture.
// NOLINTBEGIN(bugprone-macro-parentheses): `Suite` is a name.
#define INGLE_STREAM_SUITE(Suite)                          \
  class Suite : public ::ingle::testing::StreamFixture {}; \
  INSTANTIATE_TEST_SUITE_P(Paths, Suite,                   \
                           ::testing::Values(::ingle::delta::Path::kBest, ::ingle::delta::Path::kPortable))
// NOLINTEND(bugprone-macro-parentheses)
