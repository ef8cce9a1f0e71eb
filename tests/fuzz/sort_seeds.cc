// usage: sort_seeds OUT FOLDER...
// Copies each profile under the folders, expanded, to OUT/FORMAT/, and its start to OUT/detection/ in some wrapping.
// Fails if that leaves a format with no seed.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

#include "formats/formats.h"
#include "wrapping.h"

namespace ingle::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr size_t kSmall = 4096;

void save(const fs::path& folder, const std::string& name, std::string_view bytes) {
  fs::create_directories(folder);
  std::ofstream out(folder / name, std::ios::binary);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out << bytes << std::flush;
}

// Short seeds make every run fast. Those that cannot be read in part stay whole.
std::string_view shortened(std::string_view content) {
  const std::string_view start = content.substr(0, 2 * kSmall);
  return read_profile(start, {}) ? start : content;
}

void sort_seed(const fs::path& file, size_t number, const fs::path& out) {
  Result<Input> input = Input::of_file(file, {});
  if (!input) throw std::runtime_error(file.string() + ": " + input.error().message);
  const Result<const Format*> format = detect_format(*input);
  const Result<std::string_view> content = input->whole();
  if (!format || !content) return;  // Such as the program that was recorded.
  const std::string name = std::to_string(number) + "-" + file.filename().string();
  save(out / (*format)->name, name, shortened(*content));
  save(out / kDetection, name, wrap(content->substr(0, kSmall), number % kWrappings));
}

void sort_seeds(const fs::path& out, const std::vector<fs::path>& folders) {
  std::set<fs::path> files;
  for (const fs::path& folder : folders) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file() && entry.path().extension() != ".md") files.insert(entry.path());
    }
  }
  size_t number = 0;
  for (const fs::path& file : files) sort_seed(file, number++, out);
  for (const Format& format : all_formats()) {
    if (!fs::exists(out / format.name))
      throw std::runtime_error("no seed is in the format " + std::string(format.name));
  }
}

}  // namespace
}  // namespace ingle::fuzz

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: sort_seeds OUT FOLDER...");
  ingle::fuzz::sort_seeds(argv[1], {argv + 2, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
