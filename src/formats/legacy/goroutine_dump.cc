// The stacks that Go prints for debug=2, on a panic and on SIGQUIT.
#include "base/text.h"
#include "formats/legacy/family.h"
#include "formats/legacy/rows.h"

namespace ingle::legacy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// What is between the brackets of "goroutine 7 [chan receive, 5 minutes]:". A crash puts "gp=0x.. m=0" before them.
std::optional<std::string_view> status_of(std::string_view line) {
  LineScanner fields(line);
  if (!fields.take("goroutine") || !fields.integer() || !line.ends_with("]:")) return {};
  const size_t open = line.find('[');
  if (open == kNowhere) return {};
  return line.substr(open + 1, line.size() - open - 3);
}

LabelSet labels_of(std::string_view status) {
  LabelSet labels;
  if (const size_t own = status.find(" labels:{"); own != kNowhere) {
    LineScanner fields(status.substr(status.find('{', own)));
    labels = take_go_labels(fields).value_or(LabelSet());
    status = status.substr(0, own);
  }
  labels.push_back({"state", std::string(status.substr(0, status.find(',')))});
  for (const std::string_view part : split(status, ',')) {
    LineScanner fields(part);
    const auto minutes = fields.integer();
    if (minutes && fields.take("minutes")) labels.push_back({.key = "waited", .number = *minutes, .unit = "minutes"});
  }
  return labels;
}

class Dump : public Body {
 public:
  Dump(std::string_view first_line, Draft& draft) : draft_(draft) {
    draft.add_type("goroutine", "count");
    draft.samples().metadata().period = {"goroutine", "count", 1};
    open(*status_of(first_line));
  }

  bool read(std::string_view line) override {
    if (const auto status = status_of(line)) {
      open(*status);
      return true;
    }
    if (awaited_ != Awaited::kNothing && read_place(line)) return true;
    Record& record = *draft_.record();
    if (LineScanner creator(line); creator.take("created by")) {
      if (!stack_ended_) record.labels.push_back({"created_by", std::string(creator.word())});
      stack_ended_ = true;
      awaited_ = Awaited::kUnusedPlace;
    } else if (line.starts_with("[originating from goroutine") || line == "runtime stack:") {
      stack_ended_ = true;
    } else if (line.starts_with("...") && line.ends_with("elided...")) {
      if (!stack_ended_) record.stack.push_back({.name = draft_.intern("[frames elided]")});
    } else if (!line.ends_with("stack unavailable")) {
      return read_call(line, record);
    }
    is_bare_ = false;
    return true;
  }

  Status finish() override {
    if (is_bare_ || awaited_ != Awaited::kNothing) {
      draft_.samples().warn("the dump stops within a stack, so it is cut off and goroutines may be missing");
    }
    return {};
  }

 private:
  enum class Awaited { kNothing, kPlace, kUnusedPlace };

  void open(std::string_view status) {
    Record& record = draft_.open_record();
    record.values = {int64_t{1}};
    record.labels = labels_of(status);
    awaited_ = Awaited::kNothing;
    stack_ended_ = false;
    is_bare_ = true;
  }

  // "main.(*till).serve(0xc000012345, {0x1, 0x2})". An inlined call has "(...)".
  bool read_call(std::string_view line, Record& record) {
    const size_t open = line.rfind('(');
    if (open == kNowhere || open == 0 || !line.ends_with(')')) return false;
    const std::string_view name = line.substr(0, open);
    if (name.substr(0, name.find('[')).find_first_of(" \t") != kNowhere) return false;
    const bool wanted = !stack_ended_ && name != "runtime.goexit";  // Go's other profiles leave that one out too.
    if (wanted) record.stack.push_back({.name = draft_.intern(name), .inlined = line.ends_with("(...)")});
    awaited_ = wanted ? Awaited::kPlace : Awaited::kUnusedPlace;
    is_bare_ = false;
    return true;
  }

  // "/src/shop/main.go:39 +0x65 fp=0x.. sp=0x.. pc=0x.."
  bool read_place(std::string_view line) {
    Frame unused;
    Frame& frame = awaited_ == Awaited::kPlace ? draft_.record()->stack.back() : unused;
    if (!set_place(frame, trim(line.substr(0, std::min(line.rfind("+0x"), line.rfind("fp=0x")))), draft_)) return false;
    awaited_ = Awaited::kNothing;
    return true;
  }

  Draft& draft_;
  Awaited awaited_ = Awaited::kNothing;
  bool stack_ended_ = false;  // What follows are the stacks of the goroutine's ancestors.
  bool is_bare_ = false;      // Nothing has followed the goroutine's first line.
};

}  // namespace

const Family kGoroutineDump = {[](std::string_view line) { return status_of(line).has_value(); }, open_body<Dump>,
                               true};

}  // namespace ingle::legacy
