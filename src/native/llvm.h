// The part of LLVM's C interface that disassembles, loaded when it is first needed.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "native/elf_file.h"

namespace ingle::native {

// For one thread at a time. Any number may exist.
class LlvmDecoder {
 public:
  struct Decoded {
    size_t size = 0;  // 0 if the bytes are no instruction.
    std::string text;
  };

  static Result<LlvmDecoder> open(Machine machine);

  // The instruction at the front of `code`, with single spaces. Its targets are relative.
  Decoded decode(std::string_view code, uint64_t address) const;

 private:
  using Context = std::unique_ptr<void, void (*)(void*)>;
  explicit LlvmDecoder(Context context) : context_(std::move(context)) {}

  Context context_;
};

}  // namespace ingle::native
