#include "cli/reading.h"

#include "cli/terminal.h"
#include "collect/config.h"
#include "sources/sources.h"

namespace ingle {

Result<Limits> limits_of(const ReadOptions& options) {
  if (options.config_file.empty()) return Limits();
  INGLE_ASSIGN(const Config config, load_config({.config_file = options.config_file}));
  return config.limits;
}

Result<Profile> read_sources(const ReadOptions& options) {
  INGLE_ASSIGN(const Limits limits, limits_of(options));
  INGLE_ASSIGN(Profile profile, load_sources(options.sources, limits));
  for (const std::string& warning : profile.warnings) print_warning(warning);
  return profile;
}

}  // namespace ingle
