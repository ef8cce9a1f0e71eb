// How a command is pointed at a cluster.
#pragma once

#include <string>

#include "cli/command.h"
#include "collect/cluster_settings.h"

namespace ingle {

struct ClusterFlags {
  std::string postgres;
  std::string s3;
};

void add_cluster_flags(Flags& flags, ClusterFlags& options);

// Flags win over INGLE_POSTGRES and INGLE_S3, and those over the file. With a bucket and no database, libpq's own
// variables may name one.
Result<ClusterSettings> cluster_settings_of(const ClusterFlags& flags, ClusterSettings from_file = {});

// For the commands that have no configuration file but for this.
struct ClusterChoice {
  ClusterFlags flags;
  std::string config_file;

  bool is_given() const { return !flags.postgres.empty() || !flags.s3.empty() || !config_file.empty(); }
};

void add_cluster_choice(Flags& flags, ClusterChoice& choice);
Result<ClusterSettings> chosen_cluster(const ClusterChoice& choice);

bool environment_names_a_cluster();

}  // namespace ingle
