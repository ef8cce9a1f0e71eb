#include "formats/legacy/address_book.h"

#include <algorithm>

#include "base/path.h"
#include "base/text.h"
#include "formats/line_scanner.h"

namespace ingle::legacy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Linux's PATH_MAX. It bounds the work for each address in a mapping.
constexpr size_t kLongestPath = 4096;

// A map that went through glog has "I0102 15:04:05 42 file.cc:12] " before each line.
std::string_view without_log_prefix(std::string_view line) {
  const size_t end = line.find_first_of("[]");
  const bool logged = end != kNowhere && end > 0 && is_digit(line[end - 1]) && line.substr(end).starts_with("] ");
  return logged ? line.substr(end + 1) : line;
}

// Raw symbols that come from nm end in their address, as in "main<0000000000001226>".
std::string_view without_address(std::string_view name) {
  const size_t open = name.rfind("<0");
  const bool has_address = open != kNowhere && name.size() - open >= 10 && name.ends_with('>') &&
                           name.find_first_not_of("0123456789abcdef", open + 1) == name.size() - 1;
  return has_address ? name.substr(0, open) : name;
}

// Passes over permissions such as "r-xp". Where there are none, the region may hold code.
bool take_executable(LineScanner& line) {
  LineScanner ahead = line;
  const std::string_view permissions = ahead.word();
  if (permissions.size() < 3 || permissions.find_first_not_of("-rwxps") != kNowhere) return true;
  line = ahead;
  return permissions.find('x') != kNowhere;
}

// The offset, device and inode of /proc/PID/maps.
std::optional<uint64_t> take_proc_fields(LineScanner& line) {
  LineScanner ahead = line;
  const auto offset = ahead.hex();
  if (!offset || !ahead.hex() || !ahead.take(":") || !ahead.hex() || !ahead.integer()) return {};
  line = ahead;
  return offset;
}

}  // namespace

bool AddressBook::read_mapping(std::string_view line) {
  if (line.size() > 2 * kLongestPath) return false;
  line = without_log_prefix(line);
  LineScanner fields(line);
  const auto start = fields.hex();
  fields.take("-");
  const auto end = fields.hex();
  if (!start || !end || *end < *start) return read_variable(line);
  fields.take(":");
  const bool executable = take_executable(fields);

  Region region{*start, *end};
  if (const auto offset = take_proc_fields(fields)) {
    constexpr std::string_view kDeleted = " (deleted)";
    region.offset = *offset;
    region.file = with_variable(fields.rest());
    if (region.file.ends_with(kDeleted)) region.file.resize(region.file.size() - kDeleted.size());
  } else {
    region.file = with_variable(fields.word());
    if (fields.take("(@")) region.offset = fields.hex().value_or(0);
    fields.take(")");
    region.build_id = fields.word();
  }
  if (executable && !region.file.empty()) regions_.try_emplace(*start, std::move(region));
  return true;
}

bool AddressBook::read_variable(std::string_view line) {
  const size_t equals = line.find('=');
  if (equals == kNowhere) return false;
  const std::string_view name = trim(line.substr(0, equals));
  if (name.empty() || name.find_first_of(" \t") != kNowhere) return false;
  variables_[std::string(name)] = trim(line.substr(equals + 1));
  return true;
}

std::string AddressBook::with_variable(std::string_view path) const {
  if (!path.starts_with('$')) return std::string(path);
  const size_t end = std::min(path.find('/'), path.size());
  const auto variable = variables_.find(path.substr(1, end - 1));
  return variable == variables_.end() ? std::string(path) : variable->second + std::string(path.substr(end));
}

bool AddressBook::read_java_symbol(std::string_view line) {
  LineScanner fields(line);
  const auto id = fields.address();
  if (!id || fields.at_end()) return false;
  std::string_view name = fields.rest();
  Symbol symbol{.is_java = true};
  if (const size_t open = name.rfind(" ("); open != kNowhere && name.ends_with(')')) {
    const std::string_view place = name.substr(open + 2, name.size() - open - 3);
    const size_t colon = place.rfind(':');
    const auto number = colon == kNowhere ? std::nullopt : parse_integer(place.substr(colon + 1));
    symbol.file = number ? place.substr(0, colon) : base_name(place);  // Without a line it is a shared library.
    symbol.line = std::max<int64_t>(0, number.value_or(0));
    name = trim(name.substr(0, open));
  } else if (name.find("generated stub/JIT") != kNowhere) {
    name = "STUB";  // Each has its own address in the text. This is pprof's name for them all.
  }
  symbol.names.emplace_back(name);
  symbols_[*id] = std::move(symbol);
  return true;
}

bool AddressBook::read_raw_symbol(std::string_view line) {
  LineScanner fields(line);
  const auto address = fields.address();
  if (!address) return line.starts_with("binary=");
  std::string_view names = fields.rest();
  if (names.empty() || names == "??" || names.starts_with("0x")) return true;
  Symbol symbol;
  for (size_t dashes = names.find("--"); dashes != kNowhere; dashes = names.find("--", dashes)) {
    if (names.substr(0, dashes).ends_with("operator")) {
      dashes += 2;
      continue;
    }
    symbol.names.emplace_back(without_address(names.substr(0, dashes)));
    names.remove_prefix(dashes + 2);
    dashes = 0;
  }
  symbol.names.emplace_back(without_address(names));
  symbols_[*address] = std::move(symbol);
  return true;
}

const AddressBook::Region* AddressBook::region_at(uint64_t address) const {
  auto found = regions_.upper_bound(address);
  if (found == regions_.begin()) return nullptr;
  --found;
  return address < found->second.end ? &found->second : nullptr;
}

// Raw symbols list the leaf of a heap stack by its return address, which the stacks here have moved back by one.
const AddressBook::Symbol* AddressBook::symbol_at(uint64_t address) const {
  const auto found = symbols_.lower_bound(address);
  if (found == symbols_.end()) return nullptr;
  return found->first - address <= (found->second.is_java ? 0U : 1U) ? &found->second : nullptr;
}

std::string_view AddressBook::library_at(uint64_t address) const {
  const Region* region = region_at(address);
  return region == nullptr ? std::string_view() : base_name(region->file);
}

MappingId AddressBook::add_mapping(const Region& region, TreeBuilder& tree) {
  return tree.intern(Mapping{.file = tree.intern(region.file),
                             .build_id = tree.intern(region.build_id),
                             .offset = region.offset,
                             .size = region.end - region.start,
                             .start = region.start});
}

void AddressBook::add_main_mapping(TreeBuilder& tree) const {
  const auto program = std::find_if(regions_.begin(), regions_.end(), [](const auto& entry) {
    const std::string_view name = base_name(entry.second.file);
    return !name.starts_with('[') && !name.ends_with(".so") && name.find(".so.") == kNowhere;
  });
  if (program != regions_.end()) add_mapping(program->second, tree);
}

std::vector<FrameId> AddressBook::describe(uint64_t address, TreeBuilder& tree) const {
  Frame frame{.offset = address};
  if (const Region* region = region_at(address)) {
    frame.mapping = add_mapping(*region, tree);
    frame.offset = address - region->start + region->offset;
  }
  const Symbol* symbol = symbol_at(address);
  if (symbol == nullptr) return {tree.intern(frame)};
  if (symbol->is_java) frame = {.file = tree.intern(symbol->file), .line = symbol->line};
  std::vector<FrameId> frames;
  for (const std::string& name : symbol->names) {
    frame.name = tree.intern(name);
    frame.inlined = !frames.empty();
    frames.push_back(tree.intern(frame));
  }
  return frames;
}

}  // namespace ingle::legacy
