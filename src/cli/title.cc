#include "cli/title.h"

#include <fmt/core.h>

#include <algorithm>

namespace ingle {

std::string title_of(const std::vector<std::string>& sources) {
  if (sources.size() == 1 && is_stored(sources[0])) return sources[0];
  std::string_view name = sources.empty() || sources[0] == "-" ? std::string_view() : sources[0];
  if (name.find("://") != std::string_view::npos) {
    name.remove_prefix(name.find("://") + 3);
    name = name.substr(0, name.find_first_of("?#"));
    name.remove_prefix(std::min(name.find('/'), name.size()));
  }
  while (name.ends_with('/')) name.remove_suffix(1);
  name.remove_prefix(name.rfind('/') + 1);
  if (name.empty() || name == "." || name == "..") return "";
  return sources.size() == 1 ? std::string(name) : fmt::format("{} and {} more", name, sources.size() - 1);
}

ExportOptions export_options_of(const ViewOptions& options, const View& view) {
  ExportOptions about{title_of(options.read.sources), view.summary.work};
  if (view.summary.unfiltered_total) about.title += about.title.empty() ? "Filtered profile" : ", filtered";
  return about;
}

}  // namespace ingle
