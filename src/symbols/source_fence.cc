#include "symbols/source_fence.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>

#include "base/files.h"
#include "base/text.h"

namespace ingle {
namespace {

constexpr std::string_view kExtensions =
    "adb ads asm astro c c++ cc cjs cl clj cljc cljs cpp cppm cr cs cts cu cuh cxx d dart def el erb erl ex exs f f03 "
    "f08 f90 f95 for fs fsx go groovy h h++ haml hh hpp hrl hs hxx inl ipp ixx java jl js jsx kt kts lisp lua m mjs ml "
    "mli mm mojo mts nim odin pas php pl pm pxd pxi py pyx r rake rb rkt rs s scala scm slim sv svelte swift tcc tpp "
    "ts tsx v vb vue zig";

bool holds_git_data(int folder) {
  return faccessat(folder, "HEAD", F_OK, 0) == 0 && faccessat(folder, "objects", F_OK, 0) == 0;
}

// Part by part and through no link, so that one that is made after the path was checked leads nowhere.
Descriptor open_below(const std::string& folder, std::string_view path) {
  Descriptor at(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  const auto parts = split(path, '/');
  for (size_t i = 0; at && i < parts.size(); ++i) {
    if (holds_git_data(at.get())) return Descriptor();
    const int how = i + 1 < parts.size() ? O_PATH | O_DIRECTORY : O_RDONLY | O_NONBLOCK | O_NOCTTY;
    at = Descriptor(openat(at.get(), std::string(parts[i]).c_str(), how | O_NOFOLLOW | O_CLOEXEC));
  }
  return at;
}

std::optional<std::string> read_regular(const Descriptor& file, uint64_t max_bytes) {
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  if (status.st_size == 0 || static_cast<uint64_t>(status.st_size) > max_bytes) return {};
  std::string bytes(status.st_size, '\0');
  for (size_t size = 0; size < bytes.size();) {
    const ssize_t count = read(file.get(), bytes.data() + size, bytes.size() - size);
    if (count > 0) size += count;
    if (count == 0) bytes.resize(size);
    if (count < 0 && errno != EINTR) return {};
  }
  return bytes;
}

}  // namespace

bool is_source_code(std::string_view path) {
  static const std::vector<std::string_view> known = split(kExtensions, ' ');
  const size_t dot = path.rfind('.');
  return dot != std::string::npos &&
         std::find(known.begin(), known.end(), to_lower(path.substr(dot + 1))) != known.end();
}

bool is_inside_fence(std::string_view path) {
  const auto parts = split(path, '/');
  const auto is_barred = [](std::string_view part) { return part.empty() || part[0] == '.'; };
  return path.find('\0') == std::string::npos && std::none_of(parts.begin(), parts.end(), is_barred) &&
         (is_source_code(path) || parts.back() == "go.mod");
}

std::optional<std::string> read_inside_fence(const std::string& folder, const std::string& path, uint64_t max_bytes) {
  if (!is_inside_fence(path)) return {};
  const std::string target = real_path(folder + '/' + path);
  if (!target.starts_with(folder + '/')) return {};
  const std::string inside = target.substr(folder.size() + 1);
  if (!is_inside_fence(inside) || is_source_code(inside) != is_source_code(path)) return {};
  return read_regular(open_below(folder, inside), max_bytes);
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, void (*)(void*)> resolved(realpath(path.c_str(), nullptr), std::free);
  return resolved ? resolved.get() : "";
}

}  // namespace ingle
