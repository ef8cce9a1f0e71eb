#include <fmt/core.h>

#include "base/files.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "report/quantity.h"
#include "runs/sqlite/backup.h"
#include "store/sqlite/backup.h"

namespace ingle {
namespace {

struct Options {
  std::string data = "ingle-data";
  std::string other;
};

template <class Work>
auto with_progress(Work work) {
  ProgressBar bar;
  return work([&](uint64_t done, uint64_t total) { bar.show({Progress::kReading, done, total}); });
}

Status report_faults(const std::string& folder, const std::vector<std::string>& faults) {
  for (const std::string& fault : faults) print_note(fault);
  if (faults.empty()) return {};
  return fail(Fault::kBadInput, fmt::format("{} has {}", folder, format_count(faults.size(), "fault")));
}

Status check(const std::string& folder) {
  INGLE_ASSIGN(Soundness verdict,
               with_progress([&](const ByteProgress& progress) { return verify_folder(folder, progress); }));
  INGLE_ASSIGN(const runs::Verdict of_runs,
               with_progress([&](const ByteProgress& progress) { return runs::verify_runs(folder, progress); }));
  // A catalog that cannot be opened fails both checks alike.
  for (const std::string& fault : of_runs.faults) {
    if (verdict.faults.empty() || fault != verdict.faults.front()) verdict.faults.push_back(fault);
  }
  INGLE_TRY(report_faults(folder, verdict.faults));
  std::string line = fmt::format("{} is sound: {}, {} and {}", folder, format_count(verdict.profiles, "profile"),
                                 format_count(verdict.rollups, "roll-up"), format_count(verdict.packs, "pack"));
  if (of_runs.runs != 0)
    line +=
        fmt::format("; {} with {}", format_count(of_runs.runs, "LNT run"), format_count(of_runs.profiles, "profile"));
  return write_file("-", line + '\n');
}

Status copy(const std::string& from, const std::string& to) {
  INGLE_ASSIGN(const uint64_t bytes, with_progress([&](const ByteProgress& progress) {
                 return copy_folder(from, to, progress, {runs::blobs_to_copy()});
               }));
  print_note(fmt::format("copied {} from {} to {}", format_quantity(static_cast<int64_t>(bytes), "bytes"), from, to));
  return check(to);
}

void describe_folder(Flags& flags, Options& options) {
  flags.push_back({"--data", "DIR", "The server's data folder", &options.data});
}

void describe_backup(Flags& flags, Options& options) {
  flags.push_back({"BACKUP", "DIR", "A new or empty folder", &options.other, {}, true});
  describe_folder(flags, options);
}

void describe_restore(Flags& flags, Options& options) {
  flags.push_back({"BACKUP", "DIR", "A folder that backup wrote", &options.other, {}, true});
  flags.push_back({"--data", "DIR", "The new data folder", &options.data});
}

void describe_verify(Flags& flags, Options& options) {
  flags.push_back({"FOLDER", "DIR", "A backup, or the same as --data", &options.other});
  describe_folder(flags, options);
}

Status backup(const Options& options) { return copy(options.data, options.other); }
Status restore(const Options& options) { return copy(options.other, options.data); }
Status verify_data(const Options& options) { return check(options.other.empty() ? options.data : options.other); }

}  // namespace

Command data_command() {
  const std::vector<std::string> examples = {"ingle data backup /backups/friday --data /var/lib/ingle",
                                             "ingle data restore /backups/friday --data /var/lib/ingle",
                                             "ingle data verify --data /var/lib/ingle"};
  return {.name = "data",
          .summary = "Back up, restore or verify a data folder",
          .examples = examples,
          .subcommands = {make_command("backup", "Copy it and check the copy, while the server runs", {examples[0]},
                                       describe_backup, backup),
                          make_command("restore", "Copy a backup into a new data folder, and check it", {examples[1]},
                                       describe_restore, restore),
                          make_command("verify", "Read every byte, and check every sum", {examples[2]}, describe_verify,
                                       verify_data)}};
}

}  // namespace ingle
