#include "cli/record_output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "base/out_of_memory.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/lnt_convert.h"
#include "cli/terminal.h"
#include "report/export.h"
#include "report/quantity.h"

namespace ingle {
namespace {

bool is_raw(const std::string& path) { return to_lower(path).ends_with(".data"); }
bool is_lnt(const std::string& path) { return to_lower(path).ends_with(kLntExtension); }

void label_samples(Profile& profile, const std::string& service) {
  for (LabelSet& labels : profile.label_sets) {
    if (!labels.empty()) labels.push_back({.key = std::string(kServiceLabel), .text = service});
  }
}

}  // namespace

Status check_record_file(const std::string& path) {
  if (!is_raw(path) && !is_lnt(path) && export_format_for_path(path) == nullptr) {
    return fail(Fault::kUsage, fmt::format("-o: {} asks for no format; end it in .pb.gz, .folded, .speedscope.json, "
                                           ".svg, .html or .lntprof, or in .data for perf's own",
                                           in_quotes(path)));
  }
  const std::string folder = path.substr(0, path.rfind('/') + 1) + '.';
  if (is_folder(path)) errno = EISDIR;
  if (is_folder(path) || access(folder.c_str(), W_OK) != 0) return system_failure("write " + printable(path));
  return {};
}

Result<std::unique_ptr<RecordOutput>> RecordOutput::open(RecordTargets targets) {
  std::unique_ptr<RecordOutput> output(new RecordOutput(std::move(targets)));
  const RecordTargets& given = output->targets_;
  INGLE_ASSIGN(auto binaries, native::LocalBinaries::open(given.binaries));
  output->namer_.emplace(std::move(binaries));
  if (!given.server.empty()) {
    INGLE_ASSIGN(output->pusher_, record::Pusher::open(given.server, given.spool));
  }
  for (const std::string& path : given.files) {
    if (!is_raw(path) && !output->sum_) output->sum_.emplace();
    if (!is_raw(path)) continue;
    Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));  // Private, as perf's are.
    if (!file) return system_failure("write " + printable(path));
    output->raw_files_.emplace_back(path, std::move(file));
  }
  output->worker_.emplace(1);
  return output;
}

Status RecordOutput::add_raw(std::string_view bytes) {
  for (const auto& [path, file] : raw_files_) {
    for (std::string_view rest = bytes; !rest.empty();) {
      const ssize_t written = ::write(file.get(), rest.data(), rest.size());
      if (written < 0) return system_failure("write " + printable(path));
      rest.remove_prefix(written);
    }
  }
  return {};
}

void RecordOutput::add(record::Window window) {
  has_windows_ = true;
  worker_->submit([this, window = std::move(window)]() mutable {
    keep_failure(catching_out_of_memory([&] { return take(window); }));
    if (pusher_) release_free_memory();
  });
}

Status RecordOutput::take(record::Window& window) {
  ++windows_;
  held_ = std::move(window.files);
  for (const std::string& warning : window.warnings) warn_once(warning);
  if (!window.by_service.empty()) duration_ += window.by_service.begin()->second.metadata.duration;
  for (const auto& [service, profile] : window.by_service) {
    // A scraper may come late to a process that has just started, so the server is asked again, ever more seldom.
    const bool asks = pusher_ && targets_.has_parents && windows_ > 1 && std::has_single_bit(windows_);
    if (!asks || !pusher_->finds_other_profiler(service)) continue;
    print_warning(
        fmt::format("{} also has CPU profiles from another profiler; if they are of this process, it is "
                    "counted twice, and --children-only leaves it out here",
                    printable(service)));
  }
  for (auto& [service, recorded] : window.by_service) {
    count(recorded);
    if (!pusher_ && !sum_) continue;
    INGLE_ASSIGN(Profile profile, namer_->name(std::move(recorded), held_));
    for (const std::string& warning : std::exchange(profile.warnings, {})) warn_once(warning);
    if (pusher_) keep_failure(push(service, profile));
    if (targets_.has_services) label_samples(profile, service);
    if (sum_) INGLE_TRY(sum_->add(profile));
  }
  return {};
}

Status RecordOutput::push(const std::string& service, Profile profile) {
  if (targets_.keep_addresses) profile = native::without_native_names(std::move(profile));
  INGLE_TRY(pusher_->push(service, targets_.labels, profile));
  ++pushed_;
  return {};
}

// Types come in pairs, of samples and of their periods. Time with no sample has a row of its own.
void RecordOutput::count(const Profile& profile) {
  for (size_t i = 0; i + 1 < profile.columns.size(); i += 2) {
    samples_ += as_double(profile.columns[i].total());
    const auto* times = std::get_if<std::vector<int64_t>>(&profile.columns[i + 1].values);
    if (times == nullptr || profile.columns[i + 1].type.name != "cpu") continue;
    for (size_t row = 0; row < times->size(); ++row) {
      time_ += static_cast<double>((*times)[row]);
      if (profile.columns[i].is_zero(row)) unsampled_time_ += static_cast<double>((*times)[row]);
    }
  }
}

Status RecordOutput::finish() {
  worker_.reset();
  Profile sum = sum_ ? std::move(*sum_).finish() : Profile();
  sum.metadata.duration = duration_;  // The services shared it.
  std::vector<std::string> written;
  for (const std::string& path : targets_.files) {
    const Status status = is_raw(path) ? Status() : in_context(printable(path), write(path, sum));
    status ? written.push_back(printable(path)) : keep_failure(status);
  }
  const Status delivered = pusher_ ? pusher_->finish() : Status();
  keep_failure(delivered);
  if (!delivered) pushed_ = 0;
  report(written);
  return status_;
}

Status RecordOutput::write(const std::string& path, Profile& profile) {
  if (is_lnt(path)) {
    INGLE_ASSIGN(const native::MappedBinaries binaries, namer_->binaries_of(profile, held_));
    INGLE_ASSIGN(const std::string blob, write_lnt(profile, binaries));
    return write_file(path, blob);
  }
  const ExportFormat& format = *export_format_for_path(path);
  return write_file(path, export_profile(profile, format, is_gzipped_at(path, format), {targets_.title}));
}

void RecordOutput::report(const std::vector<std::string>& written) const {
  constexpr double kEnoughTime = 100 * kMillisecond;
  if (time_ >= kEnoughTime && unsampled_time_ > time_ / 4) {
    print_note(
        fmt::format("{} of the time is {}, as in processes that end before their first sample; a higher "
                    "--frequency gives more of it stacks",
                    format_share(unsampled_time_, time_), record::kUnsampled));
  }
  std::string line = fmt::format("recorded {}{} in {}", format_count(static_cast<uint64_t>(samples_), "sample"),
                                 time_ > 0 ? " and " + format_quantity(time_, "nanoseconds") + " of CPU time" : "",
                                 format_quantity(duration_, "nanoseconds"));
  if (!written.empty()) line += "; wrote " + join(written, ", ");
  if (pushed_ > 0) line += fmt::format("; pushed {} to {}", format_count(pushed_, "profile"), pusher_->address());
  print_note(line);
}

// One that comes again and again with other numbers, as of lost samples, is told each time, up to a point.
void RecordOutput::warn_once(const std::string& warning) {
  constexpr size_t kMostWarnings = 1000;
  if (warned_.size() < kMostWarnings && warned_.insert(warning).second) print_warning(warning);
}

// The last one is what finish() returns, and those before it become warnings.
void RecordOutput::keep_failure(const Status& status) {
  if (status) return;
  if (!status_) warn_once(status_.error().message);
  status_ = status;
}

}  // namespace ingle
