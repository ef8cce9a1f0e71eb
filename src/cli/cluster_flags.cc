#include "cli/cluster_flags.h"

#include "base/text.h"
#include "collect/config.h"

namespace ingle {
namespace {

void choose(std::string& setting, std::string_view flag, const char* variable) {
  const std::string_view given = trim(flag.empty() ? environment_variable(variable) : flag);
  if (!given.empty()) setting = given;
}

bool libpq_has_a_database() {
  for (const char* variable : {"PGHOST", "PGHOSTADDR", "PGDATABASE", "PGSERVICE"}) {
    if (!environment_variable(variable).empty()) return true;
  }
  return false;
}

}  // namespace

void add_cluster_flags(Flags& flags, ClusterFlags& options) {
  flags.push_back({"--postgres", "URL", "A cluster's database; or set INGLE_POSTGRES", &options.postgres});
  flags.push_back({"--s3", "URL", "A cluster's bucket, as s3://BUCKET/PREFIX; or set INGLE_S3", &options.s3});
}

Result<ClusterSettings> cluster_settings_of(const ClusterFlags& flags, ClusterSettings from_file) {
  ClusterSettings settings = std::move(from_file);
  choose(settings.postgres, flags.postgres, "INGLE_POSTGRES");
  choose(settings.s3, flags.s3, "INGLE_S3");
  if (!settings.is_on() || !settings.postgres.empty()) return settings;
  if (!libpq_has_a_database()) {
    return fail(Fault::kUsage,
                "a cluster needs a database beside its bucket: give --postgres postgresql://USER@HOST/DATABASE, or set "
                "INGLE_POSTGRES");
  }
  settings.postgres = "postgresql://";
  return settings;
}

void add_cluster_choice(Flags& flags, ClusterChoice& choice) {
  add_cluster_flags(flags, choice.flags);
  flags.push_back({"--config", "FILE", "A node's configuration, for its cluster", &choice.config_file});
}

Result<ClusterSettings> chosen_cluster(const ClusterChoice& choice) {
  INGLE_ASSIGN(const Config config, load_config({.config_file = choice.config_file}));
  INGLE_ASSIGN(const ClusterSettings settings, cluster_settings_of(choice.flags, config.cluster));
  if (settings.is_on() || choice.config_file.empty()) return settings;
  return fail(Fault::kUsage, choice.config_file + " names no cluster");
}

bool environment_names_a_cluster() {
  const Result<ClusterSettings> settings = cluster_settings_of({});
  return !settings || settings->is_on();
}

}  // namespace ingle
