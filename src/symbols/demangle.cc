#include "symbols/demangle.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "profile/restack.h"
#include "profile/tree_copy.h"
#include "symbols/libiberty.h"
#include "symbols/short_name.h"

namespace ingle {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kHashDigits = 16;

// Where `marker` and a Rust hash last occur in `text`.
size_t find_hash(std::string_view text, std::string_view marker) {
  const size_t place = text.rfind(marker);
  if (place == kNone) return kNone;
  const std::string_view rest = text.substr(place + marker.size());
  return std::min(rest.find_first_not_of("0123456789abcdef"), rest.size()) == kHashDigits ? place : kNone;
}

// Appends what a legacy Rust escape stands for. `code` is the text between its dollar signs.
bool append_escape(std::string& out, std::string_view code) {
  constexpr std::array<std::pair<std::string_view, char>, 8> kEscapes = {
      {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'}, {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}}};
  for (const auto& [known, character] : kEscapes) {
    if (code != known) continue;
    out += character;
    return true;
  }
  if (!code.starts_with('u')) return false;
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(code.data() + 1, code.data() + code.size(), number, 16);
  if (error != std::errc() || end != code.data() + code.size() || number < ' ') return false;
  append_utf8(out, number);
  return true;
}

std::string without_escapes(std::string_view path) {
  std::string out;
  while (!path.empty()) {
    size_t length = 1;
    const size_t close = path[0] == '$' ? path.find('$', 1) : kNone;
    if (close != kNone && append_escape(out, path.substr(1, close - 1))) {
      length = close + 1;
    } else if (path.starts_with("..") && !path.starts_with("...")) {
      out += "::";
      length = 2;
    } else if (!path.starts_with("_$") || !(out.empty() || out.ends_with("::"))) {
      out += path[0];
    }
    path.remove_prefix(length);
  }
  return out;
}

bool has_escapes(std::string_view name) {
  for (size_t place = name.find("$u"); place != kNone; place = name.find("$u", place + 1)) {
    const size_t end = name.find_first_not_of("0123456789abcdef", place + 2);
    if (end != kNone && end >= place + 4 && name[end] == '$') return true;
  }
  return name.find("$LT$") != kNone;
}

std::optional<std::string> demangle_symbol(std::string_view symbol) {
  // What follows a Rust symbol, as in ".llvm.123", tells apart only copies of one function.
  if (symbol.starts_with("_R")) return demangle_rust(std::string(symbol.substr(0, symbol.find_first_of(".$"))));
  if (const size_t hash = find_hash(symbol, "17h"); hash != kNone) {
    const size_t end = hash + 3 + kHashDigits + 1;
    if (end >= symbol.size() || symbol[end] == '.') {
      // libiberty leaves the escapes of letters beyond ASCII, and so does perf.
      const auto name = demangle_rust(std::string(symbol.substr(0, end)));
      if (name) return has_escapes(*name) ? without_escapes(*name) : *name;
    }
  }
  return demangle_cxx(std::string(symbol));
}

// A legacy Rust symbol is also a C++ one. A C++ demangler leaves "_$LT$a..B$GT$::f::h0123456789abcdef" of it.
std::optional<std::string> finish_rust(std::string_view name) {
  if (name.find(':') == kNone) return {};
  const size_t hash = find_hash(name, "::h");
  if (hash == kNone || hash == 0) return has_escapes(name) ? std::optional(without_escapes(name)) : std::nullopt;
  std::string_view suffix = name.substr(hash + 3 + kHashDigits);
  if (suffix.starts_with('.')) suffix.remove_prefix(std::min(suffix.find_first_of("@ "), suffix.size()));
  if (!suffix.empty() && !suffix.starts_with("_[") && suffix.find_first_of("@+ ") != 0) return {};
  return without_escapes(name.substr(0, hash)) + std::string(suffix);
}

StringId symbol_of(const Frame& frame) { return frame.name != kEmptyString ? frame.name : frame.system_name; }

bool has_mangled_names(const CallTree& tree) {
  const TreeSize size = tree.size();
  std::vector<bool> seen(size.strings);
  for (uint32_t frame = 0; frame < size.frames; ++frame) {
    const StringId symbol = symbol_of(tree.frame(FrameId{frame}));
    if (!seen[at(symbol)] && demangle(tree.text(symbol))) return true;
    seen[at(symbol)] = true;
  }
  return false;
}

// Copies frames to a new tree under their readable names.
class Renamer {
 public:
  Renamer(const CallTree& source, TreeBuilder& target)
      : source_(source), target_(target), frames_(source.size().frames), names_(source.size().strings) {
    // All of them and in order, since the first is the main binary.
    FrameCopier copier(source, target, Detail::kAddresses);
    for (uint32_t id = 0; id < source.size().mappings; ++id) mappings_.push_back(copier.copy(MappingId{id}));
  }

  FrameId copy(FrameId id) {
    FrameId& known = frames_[at(id)];
    if (known != FrameId{}) return known;
    Frame frame = source_.frame(id);
    const StringId symbol = copy(symbol_of(frame));
    const StringId readable = readable_name(symbol_of(frame));
    frame.name = copy(frame.name);
    frame.system_name = copy(frame.system_name);
    frame.file = copy(frame.file);
    frame.mapping = mappings_[at(frame.mapping)];
    if (readable != symbol) {
      frame.name = readable;
      if (frame.system_name == kEmptyString) frame.system_name = symbol;
    }
    return known = target_.intern(frame);
  }

 private:
  StringId copy(StringId id) { return target_.intern(source_.text(id)); }

  StringId readable_name(StringId symbol) {
    StringId& known = names_[at(symbol)];
    if (known != kEmptyString) return known;
    const auto name = demangle(source_.text(symbol));
    return known = name ? target_.intern(*name) : copy(symbol);
  }

  const CallTree& source_;
  TreeBuilder& target_;
  std::vector<FrameId> frames_;  // Here and in names_, 0 means not yet copied.
  std::vector<StringId> names_;
  std::vector<MappingId> mappings_;
};

}  // namespace

std::optional<std::string> demangle(std::string_view name) {
  std::string_view symbol = name.substr(name.starts_with("__") ? 1 : 0);  // Mach-O adds an underscore.
  if (!symbol.starts_with("_Z") && !symbol.starts_with("_R")) return finish_rust(name);
  const size_t end = std::min({symbol.find_first_of(std::string_view("@+ \0", 4)), symbol.find("_["), symbol.size()});
  auto readable = demangle_symbol(symbol.substr(0, end));
  if (readable) *readable += symbol.substr(end);
  return readable;
}

Profile with_demangled_names(Profile profile) {
  if (!has_mangled_names(profile.tree)) return profile;
  const CallTree source = profile.tree;
  TreeBuilder tree;
  Renamer renamer(source, tree);
  // Two samples become equal where a profile has one function both mangled and demangled.
  return with_stacks(std::move(profile), tree, [&](NodeId parent, NodeId node) {
    return tree.child(parent, renamer.copy(source.node(node).frame));
  });
}

std::string display_name(std::string_view name) {
  const auto readable = demangle(name);
  return short_name(readable ? *readable : name);
}

}  // namespace ingle
