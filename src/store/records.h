// The small records of the store: a series's description and a profile's totals. See docs/storage.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/cursor.h"
#include "base/result.h"
#include "profile/profile.h"
#include "profile/series.h"
#include "store/catalog.h"

namespace ingle {

// Profiles of one kind from one process, all with the same sample types and period.
struct Series {
  SeriesId id{};
  std::string name;
  Labels labels;
  std::vector<SampleType> types;
  Period period;
};

// Equal series give equal bytes, so the description serves as their key. The id is no part of it.
std::string encode_series(const Series& series);
Result<Series> decode_series(const SeriesRow& row);

std::string encode_totals(const Profile& profile);

// Appends `count` numbers to `totals`.
Status decode_totals(std::string_view bytes, size_t count, std::vector<Number>& totals);

void append_double(std::string& out, double value);
double read_double(Cursor& in);

// "`what` is damaged in the store", as a kInternal failure.
Failure damaged(std::string_view what);

}  // namespace ingle
