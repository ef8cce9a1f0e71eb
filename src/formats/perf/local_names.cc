#include "formats/perf/local_names.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/files.h"
#include "base/hex.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/lines.h"
#include "formats/perf/replay.h"
#include "formats/perf/rewrite.h"
#include "symbols/demangle.h"

namespace ingle::perf {
namespace {

using Names = std::map<uint64_t, std::string>;  // By the offsets that frames have.

std::string content_of(const std::string& path) { return read_file(path, 256 * kMiB).value_or(""); }

std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = trim(line.substr(word.size()));
  return word;
}

std::optional<uint64_t> take_hexadecimal(std::string_view& line) {
  std::string_view word = take_word(line);
  if (word.starts_with("0x") || word.starts_with("0X")) word.remove_prefix(2);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number, 16);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(number) : std::nullopt;
}

std::string build_id_in_notes(std::string_view notes) {
  const auto padded = [](uint64_t size) { return (size + 3) / 4 * 4; };
  for (Fields fields(notes); !fields.at_end();) {
    const uint32_t name_bytes = fields.u32();
    const uint32_t content_bytes = fields.u32();
    const uint32_t type = fields.u32();
    const std::string_view name = fields.text(padded(name_bytes));
    const std::string_view content = fields.bytes(padded(content_bytes)).substr(0, content_bytes);
    if (type == NT_GNU_BUILD_ID && name == "GNU") return to_hex(content);
  }
  return "";
}

// "/lib/modules/6.1/snd-pcm.ko.xz" and "[snd_pcm]" are both snd_pcm. Empty for any other file.
std::string module_name(std::string_view file) {
  file = base_name(file);
  const bool in_brackets = file.starts_with('[') && file.ends_with(']');
  if (!in_brackets && !file.ends_with(".ko") && file.find(".ko.") == std::string_view::npos) return "";
  std::string name(in_brackets ? file.substr(1, file.size() - 2) : file.substr(0, file.find('.')));
  std::replace(name.begin(), name.end(), '-', '_');
  return name.find('.') == std::string::npos ? name : "";
}

// A line of /proc/modules is a name, four other words and an address.
uint64_t module_address(std::string_view modules, std::string_view name) {
  while (!modules.empty()) {
    std::string_view line = take_line(modules);
    if (take_word(line) != name) continue;
    for (int i = 0; i < 4; ++i) take_word(line);
    return take_hexadecimal(line).value_or(0);
  }
  return 0;
}

bool is_jit_map(std::string_view file) {
  if (!file.starts_with(kJitFileStart)) return false;
  file.remove_prefix(kJitFileStart.size());
  const size_t digits = file.find_first_not_of("0123456789");
  return digits != 0 && digits != std::string_view::npos && file.substr(digits) == kJitFileEnd;
}

// Anyone may put a link or a pipe into /tmp.
std::string read_jit_map(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  struct stat info {};
  if (!file || fstat(file.get(), &info) != 0 || !S_ISREG(info.st_mode)) return "";
  std::string text(std::min<uint64_t>(info.st_size, kMaxJitMapBytes), '\0');
  const off_t start = info.st_size - static_cast<off_t>(text.size());
  text.resize(std::max<ssize_t>(0, pread(file.get(), text.data(), text.size(), start)));
  if (start != 0) text.erase(0, text.find('\n'));
  return text;
}

// Each line is "START SIZE NAME". A JIT reuses its memory, so later lines win.
Names names_in_jit_map(std::string_view text, std::set<uint64_t> addresses) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Names names;
  while (!text.empty() && !addresses.empty()) {
    const size_t feed = text.rfind('\n');
    std::string_view line = trim(text.substr(feed + 1));
    text = text.substr(0, feed == std::string_view::npos ? 0 : feed);
    const std::optional<uint64_t> start = take_hexadecimal(line);
    const std::optional<uint64_t> size = take_hexadecimal(line);
    if (!start || !size || line.empty()) continue;
    for (auto next = addresses.lower_bound(*start); next != addresses.end() && *next - *start < *size;) {
      names[*next] = line;
      next = addresses.erase(next);
    }
  }
  return names;
}

}  // namespace

Profile LocalNames::apply(Profile profile) {
  const CallTree tree = profile.tree;
  using Binary = std::pair<std::string_view, std::string_view>;  // Its file and its build id.
  std::map<Binary, std::set<uint64_t>> unnamed;
  for (uint32_t id = 0; id < tree.size().frames; ++id) {
    const Frame& frame = tree.frame(FrameId{id});
    if (frame.has_symbol() || frame.mapping == kNoMapping) continue;
    const Mapping& mapping = tree.mapping(frame.mapping);
    const std::string_view file = tree.text(mapping.file);
    if (is_jit_map(file) || file.starts_with(kKernelFile) || !module_name(file).empty()) {
      unnamed[{file, tree.text(mapping.build_id)}].insert(frame.offset);
    }
  }
  std::map<Binary, Names> found;
  for (auto& [binary, offsets] : unnamed) {
    if (is_jit_map(binary.first)) {
      found[binary] = names_in_jit_map(read_jit_map(root_ + std::string(binary.first)), std::move(offsets));
    } else if (const KernelPart part = find_kernel_part(binary.first, binary.second); part.base != 0) {
      for (const uint64_t offset : offsets) found[binary][offset] = name_at(part, offset);
    }
  }
  if (found.empty()) return profile;
  return with_demangled_names(with_changed_frames(std::move(profile), [&](FrameFacts& frame) {
    const auto names = found.find({frame.file, frame.build_id});
    if (frame.name.empty() && names != found.end()) frame.name = names->second[frame.offset];
  }));
}

// The base is 0 if another build is running, or if the kernel hides its addresses from this user.
LocalNames::KernelPart LocalNames::find_kernel_part(std::string_view file, std::string_view build_id) {
  const bool is_kernel = file.starts_with(kKernelFile);
  const std::string module = is_kernel ? "" : module_name(file);
  const std::string notes = is_kernel ? "/sys/kernel/notes" : "/sys/module/" + module + "/notes/.note.gnu.build-id";
  if (build_id.empty() || build_id_in_notes(content_of(root_ + notes)) != build_id) return {};
  const Symbols& symbols = kernel_symbols(module);
  if (!is_kernel) return {&symbols, module_address(content_of(root_ + "/proc/modules"), module)};
  const std::string_view first = file == kKernelFile ? "_text" : file.substr(kKernelFile.size());
  const auto base = std::find_if(symbols.begin(), symbols.end(), [&](const Symbol& one) { return one.name == first; });
  return {&symbols, base == symbols.end() ? 0 : base->address};
}

// A line is "ADDRESS TYPE NAME", and may end in "[MODULE]".
const LocalNames::Symbols& LocalNames::kernel_symbols(const std::string& module) {
  if (by_module_) return (*by_module_)[module];
  by_module_.emplace();
  const std::string text = content_of(root_ + "/proc/kallsyms");
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_line(rest);
    const uint64_t address = take_hexadecimal(line).value_or(0);
    const std::string_view type = take_word(line);
    const std::string_view name = take_word(line);
    const bool is_code = type.find_first_of("tTwW") == 0 && !name.starts_with('$');
    if (address != 0 && is_code) (*by_module_)[module_name(line)].push_back({address, std::string(name)});
  }
  for (auto& [name, symbols] : *by_module_) {
    std::stable_sort(symbols.begin(), symbols.end(), [](auto& a, auto& b) { return a.address < b.address; });
  }
  return (*by_module_)[module];
}

// Of several names for one address, perf takes the last.
std::string_view LocalNames::name_at(const KernelPart& part, uint64_t offset) {
  const auto after = std::partition_point(part.symbols->begin(), part.symbols->end(),
                                          [&](const Symbol& symbol) { return symbol.address <= part.base + offset; });
  return after == part.symbols->begin() ? std::string_view() : std::prev(after)->name;
}

}  // namespace ingle::perf
