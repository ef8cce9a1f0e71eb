#include <fmt/core.h>

#include "base/files.h"
#include "cli/cluster_flags.h"
#include "cli/commands.h"
#include "cli/data_cluster.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "report/quantity.h"
#include "runs/sqlite/backup.h"
#include "store/sqlite/backup.h"

namespace ingle {
namespace {

struct Options {
  std::string data;
  std::string other;
  ClusterChoice cluster;
  bool start_over = false;
  bool skip_damaged = false;

  std::string folder() const { return data.empty() ? "ingle-data" : data; }
};

template <class Work>
auto with_progress(Work work) {
  ProgressBar bar;
  return work([&](uint64_t done, uint64_t total) { bar.show({Progress::kReading, done, total}); });
}

Status report_faults(const std::string& place, const std::vector<std::string>& faults) {
  for (const std::string& fault : faults) print_note(fault);
  if (faults.empty()) return {};
  return fail(Fault::kBadInput, fmt::format("{} has {}", place, format_count(faults.size(), "fault")));
}

Status report(const std::string& place, Soundness verdict, const runs::Verdict& of_runs) {
  // A catalog that cannot be opened fails both checks alike.
  for (const std::string& fault : of_runs.faults) {
    if (verdict.faults.empty() || fault != verdict.faults.front()) verdict.faults.push_back(fault);
  }
  INGLE_TRY(report_faults(place, verdict.faults));
  std::string line = fmt::format("{} is sound: {}, {} and {}", place, format_count(verdict.profiles, "profile"),
                                 format_count(verdict.rollups, "roll-up"), format_count(verdict.packs, "pack"));
  if (of_runs.runs != 0)
    line +=
        fmt::format("; {} with {}", format_count(of_runs.runs, "LNT run"), format_count(of_runs.profiles, "profile"));
  return write_file("-", line + '\n');
}

Status check(const std::string& folder) {
  INGLE_ASSIGN(const Soundness verdict,
               with_progress([&](const ByteProgress& progress) { return verify_folder(folder, progress); }));
  INGLE_ASSIGN(const runs::Verdict of_runs,
               with_progress([&](const ByteProgress& progress) { return runs::verify_runs(folder, progress); }));
  return report(folder, verdict, of_runs);
}

Status copy(const std::string& from, const std::string& to) {
  INGLE_ASSIGN(const uint64_t bytes, with_progress([&](const ByteProgress& progress) {
                 return copy_folder(from, to, progress, {runs::blobs_to_copy()});
               }));
  print_note(fmt::format("copied {} from {} to {}", format_quantity(static_cast<int64_t>(bytes), "bytes"), from, to));
  Status sound = check(to);
  if (!sound)
    print_note(fmt::format("the copy is kept; `ingle data verify {}` tells if the original is the same", from));
  return sound;
}

void describe_folder(Flags& flags, Options& options) {
  flags.push_back({"--data", "DIR", "The server's data folder; ingle-data by default", &options.data});
}

void describe_backup(Flags& flags, Options& options) {
  flags.push_back({"BACKUP", "DIR", "A new or empty folder", &options.other, {}, true});
  describe_folder(flags, options);
}

void describe_restore(Flags& flags, Options& options) {
  flags.push_back({"BACKUP", "DIR", "A folder that backup wrote", &options.other, {}, true});
  flags.push_back({"--data", "DIR", "The new data folder; ingle-data by default", &options.data});
}

void describe_verify(Flags& flags, Options& options) {
  flags.push_back({"FOLDER", "DIR", "A backup, or the same as --data", &options.other});
  describe_folder(flags, options);
  add_cluster_choice(flags, options.cluster);
}

void describe_migrate(Flags& flags, Options& options) {
  flags.push_back({"FOLDER", "DIR", "A backup, or the same as --data", &options.other});
  describe_folder(flags, options);
  add_cluster_choice(flags, options.cluster);
  flags.push_back({"--start-over", "", "Drop what an unfinished run has copied", &options.start_over});
  flags.push_back({"--skip-damaged", "", "Leave out the files that are damaged or gone", &options.skip_damaged});
}

Status backup(const Options& options) {
  if (options.data.empty() && environment_names_a_cluster()) {
    return fail(Fault::kUsage,
                "this copies a data folder, which --data names; a cluster is backed up with pg_dump and then a copy of "
                "its bucket");
  }
  return copy(options.folder(), options.other);
}

Status restore(const Options& options) {
  if (options.data.empty() && environment_names_a_cluster()) {
    return fail(Fault::kUsage,
                "this makes a data folder, which --data names; `ingle data migrate` copies a backup into a cluster");
  }
  return copy(options.other, options.folder());
}

// A folder that is named wins over the environment.
Status verify_data(const Options& options) {
  const std::string named = options.other.empty() ? options.data : options.other;
  if (!named.empty() && options.cluster.is_given()) return fail(Fault::kUsage, "give a folder or a cluster, not both");
  if (!named.empty()) return check(named);
  INGLE_ASSIGN(const ClusterSettings settings, chosen_cluster(options.cluster));
  if (!settings.is_on()) return check(options.folder());
  INGLE_ASSIGN(const cluster::ClusterVerdict verdict, verify_with_progress(settings));
  return report("the cluster", verdict.store, verdict.runs);
}

Status migrate(const Options& options) {
  if (!options.other.empty() && !options.data.empty()) return fail(Fault::kUsage, "give FOLDER or --data, not both");
  INGLE_ASSIGN(const ClusterSettings settings, chosen_cluster(options.cluster));
  if (!settings.is_on()) {
    return fail(
        Fault::kUsage,
        "say which cluster, with --postgres URL and --s3 URL, with INGLE_POSTGRES and INGLE_S3, or with --config");
  }
  return migrate_and_report(options.other.empty() ? options.folder() : options.other, settings,
                            {options.start_over, options.skip_damaged});
}

}  // namespace

Command data_command() {
  const std::vector<std::string> examples = {
      "ingle data backup /backups/friday --data /var/lib/ingle",
      "ingle data restore /backups/friday --data /var/lib/ingle", "ingle data verify --data /var/lib/ingle",
      "ingle data migrate --data /var/lib/ingle --postgres postgresql://ingle@db/ingle --s3 s3://profiles/ingle"};
  return {.name = "data",
          .summary = "Back up, restore or verify data, or move it into a cluster",
          .examples = examples,
          .subcommands = {make_command("backup", "Copy it and check the copy, while the server runs", {examples[0]},
                                       describe_backup, backup),
                          make_command("restore", "Copy a backup into a new data folder, and check it", {examples[1]},
                                       describe_restore, restore),
                          make_command("verify", "Read all the profiles of a folder or a cluster, and check their sums",
                                       {examples[2]}, describe_verify, verify_data),
                          make_command("migrate", "Copy a folder into an empty cluster, and compare the totals",
                                       {examples[3]}, describe_migrate, migrate)}};
}

}  // namespace ingle
