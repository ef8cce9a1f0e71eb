#include "cli/data_cluster.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "base/text.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "report/quantity.h"
#include "report/text.h"
#include "store/metric_columns.h"

namespace ingle {
namespace {

// A bar on a terminal. Work of hours often runs without one, so a log gets a line for each step, and every few seconds.
class StepDisplay {
 public:
  void show(std::string_view step, uint64_t done, uint64_t total) {
    constexpr Nanos kBetweenLines = 10 * kSecond;
    if (has_terminal_) {
      if (!bar_) bar_.emplace();
      return bar_->show({Progress::kReading, done, total}, step);
    }
    if (step == step_ && steady_now() < next_line_) return;
    step_ = step;
    next_line_ = steady_now() + kBetweenLines;
    print_note(to_lower(step) + (total == 0 ? "" : fmt::format(": {} of {}", in_bytes(done), in_bytes(total))));
  }

  cluster::StepProgress progress() {
    return [this](std::string_view step, uint64_t done, uint64_t total) { show(step, done, total); };
  }

  void erase() { bar_.reset(); }

 private:
  static std::string in_bytes(uint64_t bytes) { return format_quantity(static_cast<int64_t>(bytes), "bytes"); }

  const bool has_terminal_ = isatty(STDERR_FILENO) == 1 && environment_variable("TERM") != "dumb";
  std::optional<ProgressBar> bar_;
  std::string step_;
  Nanos next_line_ = 0;
};

std::string total_text(const SampleType& type, const cluster::StoredTotal& total) {
  if (type.kind != Kind::kGauge) return format_quantity(total.amount.value(), type.unit);
  const double mean = total.amount.rounded() / std::max(1.0, total.intervals.rounded());
  return "mean " + format_quantity(std::round(mean), type.unit);
}

// Metrics were compared too, and would take a row for each bucket.
std::string totals_text(const cluster::StoredTotals& totals) {
  Table rows = {{"PROFILES", "TOTAL", "TYPE", "TENANT", "SERVICE"}};
  for (const auto& [key, total] : totals) {
    if (key.kind == kMetricsKind) continue;
    const std::string pin = key.pin.empty() ? "" : fmt::format(" (pin:{})", key.pin);
    rows.push_back({format_quantity(static_cast<int64_t>(total.profiles), "count"),
                    printable(total_text(key.type, total)), printable(key.kind + ':' + key.type.name),
                    printable(key.service.tenant), printable(key.service.name + pin)});
  }
  return rows.size() == 1 ? "" : table_text(rows, output_takes_colour()) + '\n';
}

std::string inventory(const cluster::Migrated& migrated) {
  const auto rows = [&](const char* table) { return migrated.rows.contains(table) ? migrated.rows.at(table) : 0; };
  std::vector<std::string> parts;
  const auto add = [&](uint64_t count, std::string_view one, std::string_view many) {
    if (count != 0)
      parts.push_back(
          format_quantity(static_cast<int64_t>(count), "count").append(" ").append(count == 1 ? one : many));
  };
  add(migrated.files.packs, "pack", "packs");
  add(rows("head"), "recent profile", "recent profiles");
  add(rows("pins"), "pin", "pins");
  add(rows("archive"), "row of the archive", "rows of the archive");
  add(rows("tokens"), "token", "tokens");
  add(rows("findings"), "finding", "findings");
  add(rows("lnt_runs"), "LNT run", "LNT runs");
  add(migrated.files.lnt_profiles, "LNT profile", "LNT profiles");
  add(migrated.files.binaries, "binary", "binaries");
  return parts.empty() ? "it holds nothing" : join(parts, ", ");
}

}  // namespace

Result<cluster::ClusterVerdict> verify_with_progress(const ClusterSettings& settings) {
  INGLE_ASSIGN(const auto contents, cluster::Contents::of_cluster(settings, cluster::Purpose::kChecking));
  ProgressBar bar;
  return cluster::verify_cluster(*contents, [&](std::string_view step, uint64_t done, uint64_t total) {
    bar.show({Progress::kReading, done, total}, step);
  });
}

Status migrate_and_report(const std::string& folder, const ClusterSettings& settings, cluster::MigrateOptions options) {
  StepDisplay display;
  bool is_closed = false;
  options.progress = display.progress();
  options.on_closed = [&](bool is_resumed) {
    is_closed = true;
    display.erase();
    if (is_resumed) print_note("going on where an earlier run stopped");
  };
  Result<cluster::Migrated> migrated = cluster::migrate(folder, settings, options);
  display.erase();
  if (!migrated && is_closed) {
    print_note(migrated.error().fault == Fault::kCheckFailed
                   ? "the copy is wrong, and stays closed to nodes; --start-over makes it anew"
                   : "the copy is unfinished, and closed to nodes; the next run goes on from here");
  }
  if (!migrated) return Failure(migrated.error());
  if (migrated->was_done_before)
    return write_file("-", folder + " was copied into this cluster already, and has not changed since\n");
  for (const std::string& message : migrated->files.left_out) print_warning(message);
  return write_file("-", fmt::format("{}{} is copied: {}\nAll totals are equal on both sides{}. Start the nodes with "
                                     "the folder's retention settings.\n",
                                     totals_text(migrated->totals), folder, inventory(*migrated),
                                     migrated->files.left_out.empty() ? "" : ", apart from what was left out"));
}

}  // namespace ingle
