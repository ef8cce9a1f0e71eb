#include "lnt/pickle.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <optional>

#include "base/cursor.h"
#include "base/number_bytes.h"
#include "lnt/limits.h"
#include "lnt/parts.h"
#include "lnt/pickle_text.h"

namespace ingle::lnt {
namespace {

using Kind = Pickle::Kind;
using Id = Pickle::Id;

constexpr uint64_t kLastProtocol = 5;
constexpr Id kUnset = UINT32_MAX;

// By the names in Python's pickletools.
enum Opcode : uint8_t {
  kMark = '(',
  kStop = '.',
  kPop = '0',
  kPopMark = '1',
  kDup = '2',
  kProto = 0x80,
  kFrame = 0x95,
  kNone = 'N',
  kNewTrue = 0x88,
  kNewFalse = 0x89,
  kFloat = 'F',
  kBinFloat = 'G',
  kInt = 'I',
  kBinInt = 'J',
  kBinInt1 = 'K',
  kBinInt2 = 'M',
  kLong = 'L',
  kLong1 = 0x8A,
  kLong4 = 0x8B,
  kString = 'S',
  kBinString = 'T',
  kShortBinString = 'U',
  kBinBytes = 'B',
  kShortBinBytes = 'C',
  kBinBytes8 = 0x8E,
  kUnicode = 'V',
  kBinUnicode = 'X',
  kShortBinUnicode = 0x8C,
  kBinUnicode8 = 0x8D,
  kEmptyList = ']',
  kList = 'l',
  kAppend = 'a',
  kAppends = 'e',
  kEmptyTuple = ')',
  kTuple = 't',
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kEmptyDict = '}',
  kDict = 'd',
  kSetItem = 's',
  kSetItems = 'u',
  kGet = 'g',
  kBinGet = 'h',
  kLongBinGet = 'j',
  kPut = 'p',
  kBinPut = 'q',
  kLongBinPut = 'r',
  kMemoize = 0x94,
};

constexpr std::pair<uint8_t, std::string_view> kOpcodesOfCode[] = {
    {'c', "GLOBAL"}, {0x93, "STACK_GLOBAL"}, {'R', "REDUCE"},     {'b', "BUILD"}, {'i', "INST"},
    {'o', "OBJ"},    {0x81, "NEWOBJ"},       {0x92, "NEWOBJ_EX"}, {0x82, "EXT1"}, {0x83, "EXT2"},
    {0x84, "EXT4"},  {'P', "PERSID"},        {'Q', "BINPERSID"}};

std::string why_refused(uint8_t opcode) {
  for (const auto& [code, name] : kOpcodesOfCode) {
    if (code == opcode) return fmt::format("the opcode {} would import or call code, and only data is read", name);
  }
  return fmt::format("the opcode 0x{:02x} is not one of numbers, strings, lists, tuples or dictionaries", opcode);
}

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return {};
  return value;
}

// The first failure is kept, and ends the run after the present opcode.
class Machine {
 public:
  Machine(std::string_view bytes, uint64_t max_bytes) : bytes_(bytes), in_(bytes), allowance_(max_bytes) {}

  Result<Pickle> run() && {
    for (bool stopped = false; !stopped;) {
      start_ = in_.position() - bytes_.data();
      const auto opcode = static_cast<uint8_t>(read_fixed(in_, 1));
      stopped = opcode == kStop;
      if (stopped) out_.root = pop();
      if (!stopped && !run_scalar(opcode) && !run_container(opcode) && !run_control(opcode))
        reject(why_refused(opcode));
      if (in_.failed()) return damage(place(), "it is cut off");
      if (!cause_.empty()) return damage(place(), cause_);
      if (allowance_.exceeded()) return allowance_.refusal(place());
      if (stack_.size() > kMaxPickleStack) return past_limit(place(), "the stack", kMaxPickleStack, "values");
      if (marks_.size() > kMaxPickleMarks) return past_limit(place(), "the nesting", kMaxPickleMarks, "levels");
    }
    return std::move(out_);
  }

 private:
  // Each of these three returns false for an opcode that is not its own.
  bool run_scalar(uint8_t opcode) {
    switch (opcode) {
      case kNone:
        return push(Kind::kNone, 0);
      case kNewTrue:
        return push(Kind::kBool, 1);
      case kNewFalse:
        return push(Kind::kBool, 0);
      case kInt:
      case kLong:
        return push_decimal(line());
      case kBinInt:
        return push_signed(in_.bytes(4));
      case kBinInt1:
        return push(Kind::kWhole, read_fixed(in_, 1));
      case kBinInt2:
        return push(Kind::kWhole, read_fixed(in_, 2));
      case kLong1:
        return push_signed(sized(1));
      case kLong4:
        return push_signed(sized(4));
      case kFloat:
        return push_float(parse_whole_text<double>(line()));
      case kBinFloat:
        return push(Kind::kFloat, __builtin_bswap64(read_fixed(in_, 8)));
      case kString:
        return push_text(unquote_bytes(line()));
      case kUnicode:
        return push_text(unescape_unicode(line()));
      case kShortBinString:
      case kShortBinBytes:
      case kShortBinUnicode:
        return push_text(std::string(sized(1)));
      case kBinString:
      case kBinBytes:
      case kBinUnicode:
        return push_text(std::string(sized(4)));
      case kBinBytes8:
      case kBinUnicode8:
        return push_text(std::string(sized(8)));
      default:
        return false;
    }
  }

  bool run_container(uint8_t opcode) {
    switch (opcode) {
      case kEmptyList:
        return push_items(Kind::kList, {});
      case kEmptyTuple:
        return push_items(Kind::kTuple, {});
      case kEmptyDict:
        return push_items(Kind::kDict, {});
      case kList:
        return push_items(Kind::kList, pop_to_mark());
      case kTuple:
        return push_items(Kind::kTuple, pop_to_mark());
      case kDict:
        return push_items(Kind::kDict, pop_to_mark());
      case kTuple1:
      case kTuple2:
      case kTuple3:
        return push_items(Kind::kTuple, pop_last(opcode - kTuple1 + 1));
      case kAppend:
        return add_items(Kind::kList, pop_last(1));
      case kAppends:
        return add_items(Kind::kList, pop_to_mark());
      case kSetItem:
        return add_items(Kind::kDict, pop_last(2));
      case kSetItems:
        return add_items(Kind::kDict, pop_to_mark());
      default:
        return false;
    }
  }

  bool run_control(uint8_t opcode) {
    switch (opcode) {
      case kProto:
        if (read_fixed(in_, 1) > kLastProtocol) reject("the protocol is newer than 5");
        break;
      case kFrame:
        if (read_fixed(in_, 8) > in_.remaining()) in_.give_up();
        break;
      case kMark:
        marks_.push_back(stack_.size());
        break;
      case kPop:
        depth() == 0 ? pop_to_mark() : pop_last(1);
        break;
      case kPopMark:
        pop_to_mark();
        break;
      case kDup:
        stack_.push_back(top());
        break;
      case kGet:
        recall(parse_whole_text<uint64_t>(line()).value_or(UINT64_MAX));
        break;
      case kBinGet:
        recall(read_fixed(in_, 1));
        break;
      case kLongBinGet:
        recall(read_fixed(in_, 4));
        break;
      case kPut:
        remember(parse_whole_text<uint64_t>(line()).value_or(UINT64_MAX));
        break;
      case kBinPut:
        remember(read_fixed(in_, 1));
        break;
      case kLongBinPut:
        remember(read_fixed(in_, 4));
        break;
      case kMemoize:
        remember(remembered_);
        break;
      default:
        return false;
    }
    return true;
  }

  std::string place() const { return fmt::format("pickle: at byte {}", start_); }

  // Returns true, like the functions that push: the opcode was known.
  bool reject(std::string_view cause) {
    if (cause_.empty()) cause_ = cause;
    return true;
  }

  std::string_view line() {
    const std::string_view text = in_.bytes(std::string_view(in_.position(), in_.remaining()).find('\n'));
    in_.bytes(1);
    return text;
  }

  std::string_view sized(size_t size_bytes) { return in_.bytes(read_fixed(in_, size_bytes)); }

  bool push(Kind kind, uint64_t bits) {
    allowance_.take(sizeof(Pickle::Value));
    stack_.push_back(static_cast<Id>(out_.values.size()));
    out_.values.push_back({kind, bits});
    return true;
  }

  bool push_decimal(std::string_view text) {
    if (text == "00" || text == "01") return push(Kind::kBool, text == "01" ? 1 : 0);
    if (text.ends_with('L')) text.remove_suffix(1);
    const bool negative = text.starts_with('-');
    const auto magnitude = parse_whole_text<uint64_t>(text.substr(negative ? 1 : 0));
    if (!magnitude) return reject("an integer is malformed, or over 64 bits");
    return push(negative && *magnitude != 0 ? Kind::kNegative : Kind::kWhole, *magnitude);
  }

  // Two's complement, low byte first.
  bool push_signed(std::string_view bytes) {
    const bool negative = !bytes.empty() && static_cast<uint8_t>(bytes.back()) >= 0x80;
    uint64_t value = negative ? UINT64_MAX : 0;
    for (size_t i = std::min(bytes.size(), sizeof value); i > 0; --i) {
      value = value << 8 | static_cast<uint8_t>(bytes[i - 1]);
    }
    const bool fits = bytes.find_first_not_of(negative ? '\xFF' : '\0', sizeof value) == std::string_view::npos;
    if (!fits || (negative && value == 0)) return reject("an integer is over 64 bits");
    return negative ? push(Kind::kNegative, 0 - value) : push(Kind::kWhole, value);
  }

  bool push_float(std::optional<double> value) {
    return value ? push(Kind::kFloat, std::bit_cast<uint64_t>(*value)) : reject("a float is malformed");
  }

  bool push_text(std::optional<std::string> text) {
    if (!text) return reject("a string is malformed");
    allowance_.take(sizeof(std::string) + text->size());
    out_.texts.push_back(std::move(*text));
    return push(Kind::kText, out_.texts.size() - 1);
  }

  bool push_items(Kind kind, const std::vector<Id>& items) {
    allowance_.take(sizeof(std::vector<Id>));
    out_.items.emplace_back();
    push(kind, out_.items.size() - 1);
    return add_items(kind, items);
  }

  // To the container on top of the stack.
  bool add_items(Kind kind, const std::vector<Id>& items) {
    const Id id = top();
    if (id == kUnset || out_.values[id].kind != kind) return reject("items are added to a value of another kind");
    if (kind == Kind::kDict && items.size() % 2 != 0) return reject("a key has no value");
    std::vector<Id>& held = out_.items[out_.values[id].bits];
    if (allowance_.take(items.size() * sizeof(Id))) held.insert(held.end(), items.begin(), items.end());
    return true;
  }

  // The values above the last mark. Those below cannot be reached.
  size_t depth() const { return stack_.size() - (marks_.empty() ? 0 : marks_.back()); }

  Id top() {
    if (depth() > 0) return stack_.back();
    reject("the stack is empty");
    return kUnset;
  }

  Id pop() {
    const Id id = top();
    pop_last(1);
    return id;
  }

  std::vector<Id> pop_last(size_t count) {
    if (count > depth()) reject("the stack is empty");
    count = std::min(count, depth());
    std::vector<Id> items(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<Id> pop_to_mark() {
    std::vector<Id> items = pop_last(depth());
    if (marks_.empty()) {
      reject("there is no mark");
    } else {
      marks_.pop_back();
    }
    return items;
  }

  // Writers count from 0 or 1, so a key beyond the size of the pickle can only be meant to waste memory.
  void remember(uint64_t key) {
    if (key > std::max<uint64_t>(bytes_.size(), UINT8_MAX)) {
      reject("a key of the memo is out of range");
      return;
    }
    if (key >= memo_.size()) {
      if (!allowance_.take((key + 1 - memo_.size()) * sizeof(Id))) return;
      memo_.resize(key + 1, kUnset);
    }
    if (std::exchange(memo_[key], top()) == kUnset) ++remembered_;
  }

  void recall(uint64_t key) {
    if (key < memo_.size() && memo_[key] != kUnset) {
      stack_.push_back(memo_[key]);
    } else {
      reject("the memo has no such value");
    }
  }

  std::string_view bytes_;
  Cursor in_;
  Allowance allowance_;
  size_t start_ = 0;  // Of the present opcode.
  std::string cause_;
  std::vector<Id> stack_;
  std::vector<size_t> marks_;
  std::deque<Id> memo_;
  size_t remembered_ = 0;
  Pickle out_;
};

}  // namespace

Result<Pickle> read_pickle(std::string_view bytes, uint64_t max_bytes) { return Machine(bytes, max_bytes).run(); }

}  // namespace ingle::lnt
