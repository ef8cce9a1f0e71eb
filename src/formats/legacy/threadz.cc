// The stacks of a C++ program's threads.
#include "formats/legacy/family.h"
#include "formats/line_scanner.h"

namespace ingle::legacy {
namespace {

// From "--- Thread 7f794ab90940 (name: main/14748) stack: ---".
std::optional<std::string_view> thread_name(std::string_view line) {
  LineScanner fields(line);
  if (!fields.take("--- Thread") || !fields.hex() || !fields.take("(name:")) return {};
  return fields.rest().substr(0, fields.rest().rfind('/'));
}

bool is_first_line(std::string_view line) { return LineScanner(line).take("--- threadz") || thread_name(line); }

class Threads : public Body {
 public:
  Threads(std::string_view first_line, Draft& draft) : draft_(draft) {
    draft.add_type("threads", "count");
    draft.samples().metadata().period = {"threads", "count", 1};
    if (const auto name = thread_name(first_line)) open(*name);
  }

  bool read(std::string_view line) override {
    if (const auto name = thread_name(line)) {
      open(*name);
      return true;
    }
    if (line.starts_with("---")) draft_.close_record();
    Record* record = draft_.record();
    if (record == nullptr) return false;
    if (line.find("same as previous thread") != std::string_view::npos) {
      if (record->stack.empty()) record->stack = previous_;
      return true;
    }
    return line.starts_with("creator:") || read_frames(LineScanner(line), record->stack);
  }

  Status finish() override { return {}; }

 private:
  void open(std::string_view name) {
    if (const Record* last = draft_.record()) previous_ = last->stack;
    Record& record = draft_.open_record();
    record.values = {int64_t{1}};
    record.labels = {{"thread", std::string(name)}};
  }

  // Bare addresses, or one such as "PC: 0x00bc8f1c: helper(int)".
  bool read_frames(LineScanner line, std::vector<Frame>& stack) {
    line.take("PC:");
    const size_t before = stack.size();
    while (const auto address = line.address()) stack.push_back({.offset = stack.empty() ? *address : *address - 1});
    if (stack.size() == before) return false;
    if (line.take(":")) stack.back().name = draft_.intern(line.rest());
    // The leaf may come from the signal, and again from unwinding.
    if (stack.size() > 1 && stack[0].offset == stack[1].offset + 1) stack.erase(stack.begin() + 1);
    return true;
  }

  Draft& draft_;
  std::vector<Frame> previous_;
};

}  // namespace

const Family kThreadz = {is_first_line, open_body<Threads>, true};

}  // namespace ingle::legacy
