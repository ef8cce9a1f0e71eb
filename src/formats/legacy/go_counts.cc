// Go's debug=1 text of goroutines, of threads, and of the profiles that a program defines itself.
#include "formats/legacy/family.h"
#include "formats/legacy/rows.h"

namespace ingle::legacy {
namespace {

struct Header {
  std::string name;
  int64_t total = 0;
};

// "goroutine profile: total 9"
std::optional<Header> parse_header(std::string_view line) {
  LineScanner fields(line);
  const std::string_view name = fields.word();
  if (!fields.take("profile: total")) return {};
  const auto total = fields.integer();
  if (!total || !fields.at_end()) return {};
  return Header{std::string(name), *total};
}

class Counts : public Body {
 public:
  Counts(std::string_view first_line, Draft& draft) : draft_(draft), rows_(draft), header_(*parse_header(first_line)) {
    draft.add_type(header_.name, "count");
    draft.samples().metadata().period = {header_.name, "count", 1};
  }

  bool read(std::string_view line) override {
    LineScanner fields(line);
    const auto count = fields.integer();
    Record* record = count ? rows_.open(fields) : nullptr;
    if (record == nullptr) return rows_.read_other(line);
    record->values = {*count};
    total_ += static_cast<double>(*count);
    return true;
  }

  Status finish() override {
    check_total(total_, header_.total, "entries", draft_);
    return {};
  }

 private:
  Draft& draft_;
  Rows rows_;
  Header header_;
  double total_ = 0;
};

}  // namespace

const Family kGoCounts = {[](std::string_view line) { return parse_header(line).has_value(); }, open_body<Counts>};

}  // namespace ingle::legacy
