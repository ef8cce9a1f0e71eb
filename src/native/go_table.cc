// The layout is that of pcHeader, functab and _func in Go's runtime.
#include "native/symbol_table.h"
#include "native/words.h"

namespace ingle::native {
namespace {

constexpr uint64_t kMagicOfGo118 = 0xfffffff0;
constexpr uint64_t kMagicOfGo120 = 0xfffffff1;
constexpr size_t kLongestName = 4096;

// The words that follow the first 8 bytes.
enum HeaderWord { kFunctionCount = 0, kTextStart = 2, kNames = 3, kFunctions = 7 };

std::string_view rest_from(std::string_view bytes, uint64_t offset) {
  return offset <= bytes.size() ? bytes.substr(offset) : "";
}

}  // namespace

std::vector<Symbol> go_functions(const ElfFile& file) {
  const Section* section = file.section(".gopclntab");
  if (section == nullptr) section = file.section(".data.rel.ro.gopclntab");
  const Section* text = file.section(".text");
  if (section == nullptr || text == nullptr) return {};
  const std::string_view table = file.bytes_of(*section);
  const uint64_t magic = word_at(table, 0);
  const size_t width = word_at(table, 7, 1);
  if ((magic != kMagicOfGo118 && magic != kMagicOfGo120) || (width != 4 && width != 8)) return {};
  const auto header = [&](HeaderWord word) { return word_at(table, 8 + word * width, width); };

  // Each entry is where its function starts and where its record is. A last one has the end of the code.
  const std::string_view entries = rest_from(table, header(kFunctions));
  const std::string_view names = rest_from(table, header(kNames));
  const uint64_t count = header(kFunctionCount);
  if (count >= entries.size() / 8) return {};
  uint64_t start = header(kTextStart);
  // Where the header leaves it to the loader, the section tells it only if no C code is there too.
  constexpr uint64_t kMostPadding = 64;
  if (start == 0 && text->size - word_at(entries, count * 8) <= kMostPadding) start = text->address;

  std::vector<Symbol> functions;
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t from = start + word_at(entries, i * 8);
    const uint64_t to = start + word_at(entries, i * 8 + 8);
    const uint64_t record = word_at(entries, i * 8 + 4);
    const std::string_view name = rest_from(names, word_at(entries, record + 4)).substr(0, kLongestName);
    if (start != 0 && from < to && text->holds(from) && !name.empty() && name[0] != '\0')
      functions.push_back({name.substr(0, name.find('\0')), from, to - from});
  }
  return functions;
}

}  // namespace ingle::native
