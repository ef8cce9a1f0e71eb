// Go's mutex and block text, and the contentionz of C++ and Java.
#include <fmt/core.h>

#include "base/text.h"
#include "formats/legacy/family.h"
#include "formats/legacy/rows.h"

namespace ingle::legacy {
namespace {

bool is_first_line(std::string_view line) {
  LineScanner fields(line);
  return fields.take("--- contentionz") || fields.take("--- contention:") || fields.take("--- mutex:");
}

class Contention : public Body {
 public:
  Contention(std::string_view first_line, Draft& draft)
      : draft_(draft), rows_(draft), is_go_mutex_(LineScanner(first_line).take("--- mutex:")) {}

  bool read(std::string_view line) override {
    if (!has_types() && read_setting(LineScanner(line))) return true;
    if (is_java_ && draft_.book().read_java_symbol(line)) return true;
    LineScanner fields(line);
    const auto delay = fields.integer();
    const auto count = fields.integer();
    const Numbers numbers = is_java_ ? Numbers::kIds : Numbers::kReturnAddresses;
    Record* record = delay && count ? rows_.open(fields, numbers) : nullptr;
    if (record == nullptr) return rows_.read_other(line);
    add_types();
    record->values = {product(*count, period_), scaled_delay(*delay)};
    return true;
  }

  Status finish() override {
    if (!has_types() && cycles_per_second_ <= 0 && unit_.empty()) {
      return fail(Fault::kBadInput, "the contention profile stops within its header; save it again");
    }
    if (has_types() && is_go_mutex_ && period_ > 1) {
      // Go 1.19 leaves the scaling to the reader and Go 1.26 does not, and their text looks the same.
      draft_.samples().warn(fmt::format(
          "the values are multiplied by the sampling period, as pprof does; recent versions of Go have done "
          "so already, which makes them {} times too high: save the profile without debug=1",
          period_));
    }
    add_types();
    return {};
  }

 private:
  bool has_types() { return !draft_.samples().columns().empty(); }

  bool read_setting(LineScanner line) {
    if (line.take("format = java")) return is_java_ = true;
    if (line.take("resolution =")) {
      unit_ = line.rest();
      return true;
    }
    int64_t unused = 0;
    int64_t* setting = line.take("cycles/second =")       ? &cycles_per_second_
                       : line.take("sampling period =")   ? &period_
                       : line.take("ms since reset =")    ? &milliseconds_
                       : line.take("discarded samples =") ? &unused
                                                          : nullptr;
    const auto value = parse_integer(line.rest());
    if (setting == nullptr || !value) return false;
    *setting = *value;
    period_ = std::max<int64_t>(period_, 1);
    return true;
  }

  void add_types() {
    if (has_types()) return;
    draft_.add_type("contentions", "count");
    draft_.add_type("delay", cycles_per_second_ > 0 ? "nanoseconds" : unit_.empty() ? "cycles" : unit_);
    Metadata& metadata = draft_.samples().metadata();
    metadata.period = {"contentions", "count", period_};
    if (milliseconds_ > 0 && milliseconds_ < kMaxTime / kMillisecond) metadata.duration = milliseconds_ * kMillisecond;
  }

  Number scaled_delay(int64_t delay) const {
    if (cycles_per_second_ <= 0) return product(delay, period_);
    const double gigahertz = static_cast<double>(cycles_per_second_) / 1e9;
    return truncated(static_cast<double>(delay) * static_cast<double>(period_) / gigahertz);
  }

  Draft& draft_;
  Rows rows_;
  bool is_go_mutex_;
  bool is_java_ = false;
  std::string unit_;
  int64_t cycles_per_second_ = 0;
  int64_t period_ = 1;
  int64_t milliseconds_ = 0;
};

}  // namespace

const Family kContention = {is_first_line, open_body<Contention>};

}  // namespace ingle::legacy
