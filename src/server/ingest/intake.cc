#include "server/ingest/intake.h"

#include "base/hash.h"
#include "formats/pprof_lazy.h"
#include "profile/transfer.h"
#include "server/ingest/upload_rules.h"
#include "store/metric_columns.h"

namespace ingle {
namespace {

constexpr Metric kProfiles{"ingle_profiles_total", Metric::kCounter,
                           "Readable profiles that were offered to the store, by what became of them."};

Result<LazyProfile> read_own(std::string_view bytes, const Limits& limits) {
  if (!is_transfer(bytes)) return read_pprof_lazily(bytes, limits);
  INGLE_ASSIGN(Transfer transfer, read_transfer(bytes, limits));
  return LazyProfile{std::move(transfer.profile)};
}

}  // namespace

Result<Upload> Intake::read(const Scraped& scraped) const {
  INGLE_TRY(check_labels(scraped.series.labels, limits_));
  INGLE_ASSIGN(LazyProfile read, read_own(scraped.pprof, limits_));
  const bool has_stacks = read.stacks || read.profile.tree.size().nodes > 1;
  if (has_stacks) INGLE_TRY(check_profile_name(scraped.series.name));
  return Upload{.series = scraped.series,
                .timing = scraped.timing,
                .body_hash = fingerprint(scraped.pprof),
                .profile = std::move(read.profile),
                .stacks = std::move(read.stacks)};
}

std::vector<Status> Intake::add_all(std::string_view source, std::span<const Upload> uploads) {
  std::vector<Status> outcomes;
  for (const Result<Receipt>& receipt : store_.add_all(uploads)) {
    const std::string_view result = !receipt ? "failed" : *receipt == Receipt::kStored ? "stored" : "resend";
    if (uploads[outcomes.size()].series.name != kMetricsKind)
      metrics_.add(kProfiles, {{"source", source}, {"result", result}});
    outcomes.push_back(receipt ? Status() : Failure(receipt.error()));
  }
  return outcomes;
}

Status Intake::add_scraped(const Scraped& scraped) {
  INGLE_ASSIGN(const Upload upload, read(scraped));
  return add("scrape", upload);
}

}  // namespace ingle
