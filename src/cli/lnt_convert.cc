#include "cli/lnt_convert.h"

#include "analysis/lnt_document.h"
#include "cli/terminal.h"
#include "formats/formats.h"
#include "formats/perf/local_names.h"
#include "lnt/writer.h"

namespace ingle {

Result<std::string> write_lnt(const Profile& profile, const native::MappedBinaries& binaries) {
  std::vector<std::string> warnings;
  INGLE_ASSIGN(lnt::Document document, lnt_document(profile, binaries, warnings));
  for (const std::string& warning : warnings) print_warning(warning);
  return lnt::write_version2(lnt::as_percentages(std::move(document)));
}

Result<std::string> write_lnt(const Profile& profile, native::LocalBinaries& binaries) {
  std::vector<std::string> warnings = profile.warnings;
  INGLE_ASSIGN(const native::MappedBinaries mapped, binaries.binaries_of(profile.tree, warnings));
  for (size_t i = profile.warnings.size(); i < warnings.size(); ++i) print_warning(warnings[i]);
  return write_lnt(profile, mapped);
}

Result<std::string> convert_to_lnt(std::string_view bytes) {
  INGLE_ASSIGN(Profile profile, read_profile(bytes, Limits()));
  INGLE_ASSIGN(const auto binaries, native::LocalBinaries::open());
  for (const std::string& warning : profile.warnings) print_warning(warning);
  return write_lnt(perf::LocalNames().apply(std::move(profile)), *binaries);
}

}  // namespace ingle
