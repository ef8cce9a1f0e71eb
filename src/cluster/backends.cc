#include "cluster/backends.h"

#include "sql/postgres.h"
#include "store/s3/s3_settings.h"

namespace ingle::cluster {

Result<std::shared_ptr<sql::Database>> open_database(const ClusterSettings& settings, Purpose purpose) {
  return sql::open_postgres({.url = settings.postgres,
                             .connections = static_cast<int>(settings.connections),
                             .migrate = purpose != Purpose::kChecking,
                             .is_filling = purpose == Purpose::kFilling});
}

Result<Backends> open_backends(const ClusterSettings& settings, const std::string& cache_folder, Metrics* metrics,
                               Purpose purpose) {
  if (settings.s3.empty()) {
    return fail(Fault::kUsage,
                "a cluster needs a bucket beside its database: give --s3 s3://BUCKET/PREFIX, or set INGLE_S3");
  }
  INGLE_ASSIGN(const s3::Settings place, s3::settings_from_environment(settings.s3));
  s3::Bucket::Options options{.cache_folder = cache_folder, .cache_bytes = settings.cache_bytes};
  options.keep_unlisted = settings.keep_unlisted;
  Backends backends;
  INGLE_ASSIGN(backends.database, open_database(settings, purpose));
  INGLE_ASSIGN(backends.bucket, s3::Bucket::open(place, options, backends.database, metrics));
  return backends;
}

}  // namespace ingle::cluster
