// The caps on binaries. docs/reference/native.md lists them.
#pragma once

#include <cstdint>

#include "base/limits.h"

namespace ingle::native {

// Of the DWARF of one file, once it is expanded. It may also be only 64 MiB plus so many times the file's size.
inline constexpr uint64_t kMaxDebugBytes = 4096 * kMiB;
inline constexpr uint64_t kMaxDebugExpansion = 16;

// How much the binaries that a command keeps open may take.
inline constexpr uint64_t kLocalCacheBytes = 1024 * kMiB;
inline constexpr size_t kMaxOpenBinaries = 512;

// Of one upload, unless max_body_bytes is more.
inline constexpr uint64_t kMaxUploadBytes = 512 * kMiB;

// Of one function that is disassembled.
inline constexpr uint64_t kMaxFunctionBytes = 4 * kMiB;

// Of the entries of DWARF, such as inlined functions, that lie within each other. Deeper ones are passed over.
inline constexpr size_t kMaxDwarfDepth = 512;

// Of the places at which one binary is looked for in a profile that has no memory map.
inline constexpr size_t kMaxLoadBiases = 4096;

// Of a debug folder that has no .build-id layout.
inline constexpr size_t kMaxFolderFiles = 1'000'000;

}  // namespace ingle::native
