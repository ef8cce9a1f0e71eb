#include "symbols/libiberty.h"

#include <algorithm>
#include <csetjmp>
#include <cstdlib>
#include <memory>
#include <vector>

#include "base/text.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace ingle {
namespace {

// Parsing takes a stack frame for each byte at worst, which is about 1 MiB at this length.
constexpr size_t kMaxSymbolBytes = 8192;

constexpr int kOptions = DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP;

// Back references let a symbol stand for a name of exponential length.
size_t max_output(const std::string& symbol) { return 4096 + 64 * symbol.size(); }

struct Output {
  std::string text;
  size_t limit = 0;
  std::jmp_buf too_long;
};

// libiberty cannot be told to stop, so this jumps out of it.
void append(const char* part, size_t size, void* opaque) {
  auto* output = static_cast<Output*>(opaque);
  if (output->text.size() + size > output->limit) std::longjmp(output->too_long, 1);
  output->text.append(part, size);
}

template <class Print>
[[gnu::noinline]] bool print_into(Output& output, Print print) {
  if (setjmp(output.too_long) != 0) return false;
  return print(&output) != 0;
}

template <class Print>
std::optional<std::string> printed(const std::string& symbol, Print print) {
  Output output{.limit = max_output(symbol)};
  if (!print_into(output, print) || output.text.empty()) return {};
  return std::move(output.text);
}

// Within a conversion operator ("cv"), each template parameter with arguments ("T_I") doubles the time of parsing.
bool is_slow_to_parse(std::string_view symbol) {
  int count = 0;
  for (size_t i = symbol.find("_I", symbol.find("cv")); i != std::string_view::npos; i = symbol.find("_I", i + 2)) {
    if (symbol[symbol.find_last_not_of("0123456789", i - 1)] == 'T') ++count;
  }
  return count > 6;
}

using Component = demangle_component;

std::pair<const Component*, const Component*> children(const Component& part) {
  switch (part.type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
      return {};
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
      return {part.u.s_extended_operator.name, nullptr};
    case DEMANGLE_COMPONENT_CTOR:
      return {part.u.s_ctor.name, nullptr};
    case DEMANGLE_COMPONENT_DTOR:
      return {part.u.s_dtor.name, nullptr};
    case DEMANGLE_COMPONENT_LAMBDA:
    case DEMANGLE_COMPONENT_DEFAULT_ARG:
      return {part.u.s_unary_num.sub, nullptr};
    default:
      return {part.u.s_binary.left, part.u.s_binary.right};
  }
}

// The printer searches shared parts again and again without output, and puts a table of templates by references on
// the stack. `pool` is the array of all the parts, which has two places for each byte of the symbol.
bool is_cheap_to_print(const Component* root, const Component* pool, const std::string& symbol) {
  std::vector<bool> seen(2 * symbol.size());
  size_t templates = 0;
  size_t references = 0;
  size_t steps = 0;
  for (std::vector<const Component*> waiting = {root}; !waiting.empty();) {
    const Component* part = waiting.back();
    waiting.pop_back();
    // Also passes over what a newer libiberty keeps in a kind of leaf that children() does not know.
    const size_t index = (reinterpret_cast<uintptr_t>(part) - reinterpret_cast<uintptr_t>(pool)) / sizeof(Component);
    if (index >= seen.size()) continue;
    if (++steps > max_output(symbol)) return false;
    if (!seen[index]) {
      templates += part->type == DEMANGLE_COMPONENT_TEMPLATE;
      references += part->type == DEMANGLE_COMPONENT_REFERENCE || part->type == DEMANGLE_COMPONENT_RVALUE_REFERENCE;
      seen[index] = true;
    }
    const auto [left, right] = children(*part);
    waiting.insert(waiting.end(), {left, right});
  }
  return templates * references <= 16384;
}

// Unresolved names ("sr") have two grammars, and only this entry tries both. It gives no tree to check, so it is kept
// from the packs that make the printer search.
std::optional<std::string> print_unresolved_names(const std::string& symbol) {
  const auto has = [&](const char* code) { return symbol.find(code) != std::string::npos; };
  if (!has("sr") || has("Dp") || has("sp") || has("sZ") || has("sP")) return {};
  return printed(symbol,
                 [&](Output* output) { return cplus_demangle_v3_callback(symbol.c_str(), kOptions, append, output); });
}

// A binder ("FG" or "DG") counts its lifetimes in base 62, and libiberty loops over them even where it prints nothing.
// This turns the "G" before each large count into "g". The symbol then fails to parse if that was a binder, and
// still parses if the letters met by chance in a name or a hash.
std::string without_large_binders(std::string symbol) {
  for (size_t i = symbol.find('G', 1); i != std::string::npos; i = symbol.find('G', i + 1)) {
    const size_t end = symbol.find('_', i);
    if ((symbol[i - 1] == 'F' || symbol[i - 1] == 'D') && end != std::string::npos && end - i > 3) symbol[i] = 'g';
  }
  return symbol;
}

std::optional<std::string> print_rust(const std::string& symbol) {
  return printed(symbol, [&](Output* output) { return rust_demangle_callback(symbol.c_str(), 0, append, output); });
}

}  // namespace

std::optional<std::string> demangle_cxx(const std::string& symbol) {
  if (symbol.size() > kMaxSymbolBytes || is_slow_to_parse(symbol)) return {};
  void* memory = nullptr;
  const Component* root = cplus_demangle_v3_components(symbol.c_str(), kOptions, &memory);
  if (root == nullptr) return print_unresolved_names(symbol);
  const std::unique_ptr<void, void (*)(void*)> owner(memory, std::free);
  if (!is_cheap_to_print(root, static_cast<const Component*>(memory), symbol)) return {};
  return printed(symbol, [root](Output* output) {
    return cplus_demangle_print_callback(kOptions, const_cast<Component*>(root), append, output);
  });
}

std::optional<std::string> demangle_rust(const std::string& symbol) {
  if (symbol.size() > kMaxSymbolBytes) return {};
  const std::string harmless = without_large_binders(symbol);
  if (harmless != symbol && !print_rust(harmless)) return {};
  return print_rust(symbol);
}

}  // namespace ingle
