#include "cli/source_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "symbols/place.h"

namespace ingle {
namespace {

constexpr int64_t kMaxFirstLine = 1 << 24;

Result<Settings> ask(const Remote& remote, std::string_view path, const Remote::Parameters& parameters) {
  INGLE_ASSIGN(const std::string body, remote.get(path, parameters));
  return Settings::parse_json(body, remote.address());
}

Result<Settings> ask_for_listing(const ViewOptions& options, const std::string& pattern, size_t limit) {
  INGLE_ASSIGN(const Remote remote, Remote::at(options.range.server));
  // This one reads no profiles.
  INGLE_ASSIGN(const Settings probe, ask(remote, "/api/v1/source", {{"function", pattern}}));
  if (!probe.root()["source_configured"].flag(false)) return probe;
  return ask_about_function(options, "/api/v1/lines", pattern, limit, {{"source", "true"}});
}

// The lines before the function are left empty.
std::optional<FunctionSource> source_in(const Setting& source) {
  const int64_t first = parse_integer(source["first_line"].text()).value_or(0);
  if (first < 1 || first > kMaxFirstLine) return {};
  std::string bytes(first - 1, '\n');
  const std::vector<Setting> lines = source["lines"].items();
  for (const Setting& line : lines) bytes += line.text() + '\n';
  std::optional<SourceText> text = SourceText::parse(bytes);
  if (!text) return {};
  return FunctionSource{
      std::make_shared<const SourceText>(std::move(*text)),    source["path"].text(),     source["revision"].text(),
      {first, first + static_cast<int64_t>(lines.size()) - 1}, source["mismatch"].text(), source["doubt"].text()};
}

bool is_same(const Setting& theirs, const FunctionLines& ours) {
  const bool is_anonymous = declared_name(ours.name).empty();
  return theirs["name"].text() == ours.name && theirs["file"].text() == ours.file &&
         (!is_anonymous || parse_integer(theirs["start_line"].text()) == ours.start_line);
}

}  // namespace

void add_source_code_flags(Flags& flags, SourceSearch& search, const std::string& help) {
  flags.push_back({"--source-dir", "DIR", help, &search.folders});
  flags.push_back({"--revision", "REV", "Read the source from this Git revision", &search.revision});
}

Result<Settings> ask_about_function(const ViewOptions& options, std::string_view path, const std::string& pattern,
                                    size_t limit, const Remote::Parameters& more) {
  INGLE_ASSIGN(const Remote remote, Remote::at(options.range.server));
  INGLE_ASSIGN(Remote::Parameters parameters,
               selection_parameters(options.read.sources[0], options.range, options.where));
  INGLE_ASSIGN(const std::string at, moment_for_server(options.at));
  parameters.insert(parameters.end(),
                    {{"type", options.type}, {"at", at}, {"function", pattern}, {"limit", std::to_string(limit)}});
  parameters.insert(parameters.end(), more.begin(), more.end());
  for (size_t i = 0; i < kFilterParts.size(); ++i) parameters.emplace_back(kFilterParts[i].name, options.patterns[i]);
  return ask(remote, path, parameters);
}

void add_source_from_server(const ViewOptions& options, const std::string& pattern, const Listing& listing,
                            ListingSources& sources) {
  const auto is_missing = [](const FunctionSource& source) { return !source.text && !source.searched.empty(); };
  if (options.read.sources.size() != 1 || !is_stored(options.read.sources[0])) return;
  if (std::none_of(sources.begin(), sources.end(), is_missing)) return;
  const Result<Settings> answer = ask_for_listing(options, pattern, sources.size());
  if (!answer) return;

  const Setting root = answer->root();
  const size_t revisions = root["revisions"].items().size();
  for (const Setting& function : root["functions"].items()) {
    std::optional<FunctionSource> source = source_in(function["source"]);
    if (source && revisions > 1) {
      source->doubt = fmt::format("the lines of {} revisions are added up; select one, as with --where {}={}",
                                  revisions, root["revision_label"].text(), root["revision"].text());
    }
    for (size_t i = 0; source && i < sources.size(); ++i) {
      if (is_missing(sources[i]) && is_same(function, listing.functions[i])) sources[i] = *source;
    }
  }
}

}  // namespace ingle
