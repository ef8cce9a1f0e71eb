#include "native/llvm.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <vector>

#include "base/text.h"

namespace ingle::native {
namespace {

constexpr int kOldestRelease = 14;
constexpr int kNewestRelease = 40;
constexpr uint64_t kHexadecimalOption = 2;

struct Library {
  void* handle = nullptr;
  void* (*create)(const char* triple, const char* processor, const char* features, void* data, int tag_type,
                  void* operand_callback, void* symbol_callback) = nullptr;
  int (*set_options)(void* context, uint64_t options) = nullptr;
  size_t (*decode)(void* context, const char* bytes, uint64_t size, uint64_t address, char* out, size_t room) = nullptr;
  void (*dispose)(void* context) = nullptr;
};

struct Target {
  const char* name;
  const char* triple;
  const char* features;  // Unless they are named, their instructions are refused. Release 14 must know them all.
};

Target target_of(Machine machine) {
  switch (machine) {
    case Machine::kX86:
      return {"X86", "i386-linux-gnu", ""};
    case Machine::kX86_64:
      return {"X86", "x86_64-linux-gnu", ""};
    case Machine::kAarch64:
      return {"AArch64", "aarch64-linux-gnu",
              "+v8.8a,+aes,+sha2,+sha3,+sm4,+fullfp16,+fp16fml,+mte,+rand,+ls64,+spe,+f32mm,+f64mm,+sve2,+sme"};
    case Machine::kRiscV:
      return {"RISCV", "riscv64-linux-gnu", "+m,+a,+f,+d,+c,+v,+zba,+zbb,+zbc,+zbs,+zfh"};
    default:
      return {};
  }
}

template <class Function>
bool look_up(void* handle, const std::string& name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(handle, name.c_str()));
  return function != nullptr;
}

// Distributions name it in several ways.
std::vector<std::string> library_names() {
  std::vector<std::string> names;
  for (int release = kNewestRelease; release >= kOldestRelease; --release) {
    names.insert(names.end(), {fmt::format("libLLVM.so.{}.1", release), fmt::format("libLLVM-{}.so.1", release),
                               fmt::format("libLLVM-{}.so", release)});
  }
  return names;
}

Result<Library> load_library() {
  const std::string given(environment_variable("INGLE_LIBLLVM"));
  for (const std::string& name : given.empty() ? library_names() : std::vector{given}) {
    Library found{dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)};
    if (found.handle != nullptr && look_up(found.handle, "LLVMCreateDisasmCPUFeatures", found.create) &&
        look_up(found.handle, "LLVMSetDisasmOptions", found.set_options) &&
        look_up(found.handle, "LLVMDisasmInstruction", found.decode) &&
        look_up(found.handle, "LLVMDisasmDispose", found.dispose)) {
      return found;
    }
  }
  if (!given.empty())
    return fail(Fault::kUnavailable, fmt::format("INGLE_LIBLLVM: {} cannot be loaded as libLLVM", in_quotes(given)));
  return fail(Fault::kUnavailable,
              "disassembling needs LLVM's library, release 14 or later; install it, as with `apt-get install "
              "libllvm14`, or set INGLE_LIBLLVM to its path");
}

// LLVM's registry of targets is not thread-safe, so all are put into it at once.
Result<Library> load_targets() {
  INGLE_ASSIGN(const Library found, load_library());
  for (const char* target : {"X86", "AArch64", "RISCV"}) {
    for (const char* part : {"TargetInfo", "TargetMC", "Disassembler"}) {
      void (*initialize)() = nullptr;
      if (look_up(found.handle, fmt::format("LLVMInitialize{}{}", target, part), initialize)) initialize();
    }
  }
  return found;
}

const Result<Library>& library() {
  static const Result<Library> loaded = load_targets();
  return loaded;
}

std::string with_single_spaces(std::string_view text) {
  std::string out;
  for (const char c : trim(text)) {
    const bool is_space = c == ' ' || c == '\t' || c == '\n';
    if (!is_space || !out.ends_with(' ')) out += is_space ? ' ' : c;
  }
  return out;
}

}  // namespace

Result<LlvmDecoder> LlvmDecoder::open(Machine machine) {
  const Target target = target_of(machine);
  if (target.name == nullptr) return fail(Fault::kBadInput, "only x86, AArch64 and 64-bit RISC-V can be disassembled");
  INGLE_TRY(library());
  Context context(library()->create(target.triple, "", target.features, nullptr, 0, nullptr, nullptr),
                  library()->dispose);
  if (!context)
    return fail(Fault::kUnavailable, fmt::format("the installed libLLVM was built without {}", target.name));
  library()->set_options(context.get(), kHexadecimalOption);
  return LlvmDecoder(std::move(context));
}

LlvmDecoder::Decoded LlvmDecoder::decode(std::string_view code, uint64_t address) const {
  std::array<char, 256> text{};
  const size_t size = library()->decode(context_.get(), code.data(), code.size(), address, text.data(), text.size());
  return {size, with_single_spaces(text.data())};
}

}  // namespace ingle::native
