// Heap, growth and fragmentation text from gperftools and Go, and Java's heapz.
#include "formats/legacy/family.h"
#include "formats/legacy/rows.h"

namespace ingle::legacy {
namespace {

struct Header {
  HeapCounts totals;
  int64_t rate = 1;
  bool tells_ever = false;  // Whether the counts in brackets say more than those before them.
};

// "heap profile: 65: 524768 [141: 540576] @ heap/1048576"
std::optional<Header> parse_header(std::string_view line) {
  LineScanner fields(line);
  if (!fields.take("heap profile:")) return {};
  const auto totals = take_heap_counts(fields);
  if (!totals || !fields.take("@")) return {};
  const auto differs = [](int64_t ever, int64_t in_use) { return ever != 0 && ever != in_use; };
  if (fields.take("growth") || fields.take("fragmentation")) return Header{*totals};
  if (fields.take("heapprofile")) return Header{*totals, 1, true};
  const bool second_version = fields.take("heap_v2") || fields.take("heapz_v2");
  if (!second_version && !fields.take("heap")) return {};
  fields.take("/");
  const int64_t rate = fields.integer().value_or(0);
  return Header{
      *totals, second_version ? rate : rate / 2,
      differs(totals->ever.objects, totals->in_use.objects) || differs(totals->ever.bytes, totals->in_use.bytes)};
}

void add_values(Record& record, const Allocations& sampled, int64_t rate) {
  const double scale = sampled.scale(rate);
  for (const int64_t value : {sampled.objects, sampled.bytes}) {
    record.values.push_back(scale == 1 ? Number(value) : truncated(static_cast<double>(value) * scale));
  }
  if (sampled.objects > 0) record.labels = {{.key = "bytes", .number = sampled.bytes / sampled.objects}};
}

class Heap : public Body {
 public:
  Heap(std::string_view first_line, Draft& draft) : draft_(draft), rows_(draft), header_(*parse_header(first_line)) {
    if (header_.tells_ever) {
      draft.add_type("alloc_objects", "count");
      draft.add_type("alloc_space", "bytes");
    }
    draft.add_type(header_.tells_ever ? "inuse_objects" : "objects", "count");
    draft.add_type(header_.tells_ever ? "inuse_space" : "space", "bytes");
    draft.samples().metadata().period = {"space", "bytes", header_.rate};
  }

  bool read(std::string_view line) override {
    LineScanner fields(line);
    const auto counts = take_heap_counts(fields);
    Record* record = counts ? rows_.open(fields) : nullptr;
    if (record == nullptr) return rows_.read_other(line);
    if (header_.tells_ever) add_values(*record, counts->ever, header_.rate);
    add_values(*record, counts->in_use, header_.rate);
    in_use_ += static_cast<double>(counts->in_use.objects);
    ever_ += static_cast<double>(counts->ever.objects);
    return true;
  }

  Status finish() override {
    if (header_.tells_ever) {
      check_total(ever_, header_.totals.ever.objects, "allocations", draft_);
    } else {
      check_total(in_use_, header_.totals.in_use.objects, "objects", draft_);
    }
    return {};
  }

 private:
  Draft& draft_;
  Rows rows_;
  Header header_;
  double in_use_ = 0;  // Objects, as they were sampled.
  double ever_ = 0;
};

class JavaHeap : public Body {
 public:
  JavaHeap(std::string_view /*first_line*/, Draft& draft) : draft_(draft), rows_(draft) {
    draft.add_type("inuse_objects", "count");
    draft.add_type("inuse_space", "bytes");
    draft.samples().metadata().period = {"space", "bytes", kRate};
  }

  bool read(std::string_view line) override {
    LineScanner fields(line);
    if (fields.take("format = java") || fields.take("resolution = bytes")) return true;
    if (draft_.book().read_java_symbol(line)) return true;
    const auto bytes = fields.integer();
    const auto objects = fields.integer();
    Record* record = bytes && objects ? rows_.open(fields, Numbers::kIds) : nullptr;
    if (record != nullptr) add_values(*record, {*objects, *bytes}, kRate);
    return record != nullptr;
  }

  Status finish() override { return {}; }

 private:
  static constexpr int64_t kRate = 524'288;  // The file does not say so.

  Draft& draft_;
  Rows rows_;
};

}  // namespace

const Family kHeap = {[](std::string_view line) { return parse_header(line).has_value(); }, open_body<Heap>};
const Family kJavaHeap = {[](std::string_view line) { return LineScanner(line).take("--- heapz 1 ---"); },
                          open_body<JavaHeap>};

}  // namespace ingle::legacy
