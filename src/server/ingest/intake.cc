#include "server/ingest/intake.h"

#include "base/hash.h"
#include "formats/pprof.h"

namespace ingle {
namespace {

constexpr Metric kProfiles{"ingle_profiles_total", Metric::kCounter,
                           "Readable profiles that were offered to the store, by what became of them."};

}  // namespace

Status Intake::add(std::string_view source, const Upload& upload) {
  INGLE_TRY(check_labels(upload.series.labels, limits_));
  const Result<Receipt> receipt = store_.add(upload);
  const std::string_view result = !receipt ? "failed" : *receipt == Receipt::kStored ? "stored" : "resend";
  metrics_.add(kProfiles, {{"source", source}, {"result", result}});
  INGLE_TRY(receipt);
  return {};
}

Status Intake::add_scraped(const Scraped& scraped) {
  INGLE_ASSIGN(Profile profile, read_pprof(scraped.pprof, limits_));
  return add("scrape", {.series = scraped.series,
                        .timing = scraped.timing,
                        .body_hash = fingerprint(scraped.pprof),
                        .profile = std::move(profile)});
}

}  // namespace ingle
