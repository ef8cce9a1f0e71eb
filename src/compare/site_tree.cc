#include "compare/site_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "analysis/framework.h"
#include "analysis/outermost.h"
#include "base/hash.h"
#include "base/id_index.h"
#include "base/text.h"
#include "compare/family.h"
#include "profile/tree_copy.h"
#include "symbols/place.h"

namespace ingle {
namespace {

constexpr int64_t kColumnOfMinifiedCode = 300;

bool is_anonymous(std::string_view function) { return function.empty() || function.starts_with("(anonymous"); }

// Of a frame such as "f at a.js:1:9".
int64_t column_in(std::string_view text, int64_t line) {
  const std::string before = fmt::format(":{}:", line);
  const size_t found = text.rfind(before);
  if (found == std::string_view::npos) return 0;
  text.remove_prefix(found + before.size());
  return parse_integer(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
}

// Go interrupts a function by making it call this, so its samples are its caller's.
bool is_interruption(std::string_view function) { return function.starts_with("runtime.asyncPreempt"); }

class Planter {
 public:
  Planter(const CallTree& source, Granularity granularity, SiteTree& out)
      : source_(source), granularity_(granularity), out_(out), frames_(source.size().frames) {
    out_.nodes.emplace_back();
    index_.add(0);
    out_.sites.reserve(std::min<size_t>(frames_.size(), kMostReserved));
  }

  uint32_t child(uint32_t parent, NodeId node) {
    const Known& frame = known(source_.node(node).frame);
    // A part that was split off a function is called by the rest of it.
    if (frame.site == kNoSite || (frame.is_clone && out_.nodes[parent].site == frame.site)) return parent;
    const uint32_t id = index_.find_or_add(hash_words(parent, frame.site), [&](uint32_t other) {
      return other != 0 && out_.nodes[other].parent == parent && out_.nodes[other].site == frame.site;
    });
    if (id == out_.nodes.size()) out_.nodes.push_back({parent, frame.site});
    return id;
  }

 private:
  struct Known {
    uint32_t site = kNoSite;
    bool is_clone = false;
  };

  // What all the frames with one name and file share.
  struct Function {
    Site like;              // With no spelling, and only its ordinals for a position.
    std::string_view name;  // With any marks of a clone.
    uint32_t number = 0;    // Clones of one function have the same.
    bool in_javascript = false;
  };

  const Known& known(FrameId id) {
    std::optional<Known>& known = frames_[at(id)];
    if (known) return *known;
    const Frame& frame = source_.frame(id);
    const bool has_own_place = frame.name != kEmptyString && frame.file != kEmptyString;
    const Place place = has_own_place ? Place{.line = std::max<int64_t>(frame.line, 0)} : place_of(source_, id);
    const Function& function = has_own_place ? function_of(id, source_.text(frame.name), source_.text(frame.file))
                                             : function_of(id, place.function, place.file);
    if (is_interruption(function.name)) return known.emplace();
    Site site = site_of(id, function, place.line);
    const bool is_clone = site.function.size() != function.name.size();
    const uint32_t number =
        site_index_.find_or_add(hash_words(function.number, site.position.hash()), [&](uint32_t other) {
          return function_of_site_[other] == function.number && out_.sites[other].position == site.position;
        });
    if (number == out_.sites.size()) {
      function_of_site_.push_back(function.number);
      spell(out_.sites.emplace_back(std::move(site)), function);
    } else if (!is_clone && source_.frame(out_.sites[number].frame).name != frame.name) {
      out_.sites[number].frame = id;
      spell(out_.sites[number], function);
    }
    if (place.line > 0) out_.sites[number].lines.push_back(place.line);
    out_.frames.emplace_back(id, number);
    return known.emplace(Known{number, is_clone});
  }

  const Function& function_of(FrameId id, std::string_view name, std::string_view path) {
    const uint32_t index = function_index_.find_or_add(
        hash_words(hash_bytes(name), hash_bytes(path)),
        [&](uint32_t other) { return functions_[other].name == name && functions_[other].like.path == path; });
    if (index < functions_.size()) return functions_[index];
    Function& function =
        functions_.emplace_back(Function{.name = out_.keep(std::string(name)), .in_javascript = is_javascript(path)});
    Site& like = function.like;
    like.function = without_clone_marks(function.name);
    like.path = out_.keep(std::string(path));
    if (is_script(path)) like.file = like.path;
    NameParts parts = function.in_javascript ? NameParts{without_made_up_parts(like.function, false)}
                                             : split_name(without_major_version(like.function));
    like.family = out_.keep(std::move(parts.family) + (like.file.empty() ? "" : '\n' + file_family(path)));
    like.hashed = parts.hashed;
    for (const int64_t ordinal : parts.ordinals) like.position.push_back(ordinal);
    like.framework = is_framework(source_, id);
    function.number = numbers_.try_emplace({like.function, like.file}, index).first->second;
    return function;
  }

  static bool is_text(const Frame& frame) { return frame.file == kEmptyString && frame.line == 0; }

  bool goes_by_line(const Frame& frame, const Function& function) const {
    const bool is_usual = is_text(frame) || (!function.like.file.empty() && !function.in_javascript);
    return granularity_ == Granularity::kLines || (granularity_ == Granularity::kUsual && is_usual);
  }

  // In JavaScript only its position tells a function from others of its name, and a frame of text has that of the
  // start.
  Site site_of(FrameId id, const Function& function, int64_t line) const {
    const Frame& frame = source_.frame(id);
    const bool by_line = goes_by_line(frame, function);
    Site site = function.like;
    site.is_line = by_line && !(is_text(frame) && function.in_javascript) && line != 0;
    site.frame = id;
    site.start_line = frame.start_line;
    site.line = by_line || (function.in_javascript && is_text(frame)) ? line : 0;
    if (site.line == 0 && function.in_javascript) site.line = frame.start_line;
    if (site.line != 0) site.position.push_back(site.line);
    if (const int64_t column = column_of(site, function)) site.position.push_back(column);
    return site;
  }

  int64_t column_of(const Site& site, const Function& function) const {
    const Frame& frame = source_.frame(site.frame);
    return !function.in_javascript ? 0 : is_text(frame) ? column_in(source_.text(frame.name), site.line) : frame.column;
  }

  void spell(Site& site, const Function& function) const {
    const Frame& frame = source_.frame(site.frame);
    const int64_t column = column_of(site, function);
    const bool shows_place = site.line != 0 && (goes_by_line(frame, function) || is_anonymous(site.function) ||
                                                is_text(frame) || column >= kColumnOfMinifiedCode);
    site.spelling = !shows_place     ? std::string(function.name)
                    : is_text(frame) ? source_.function_name(site.frame)
                                     : fmt::format("{} at {}:{}{}", function.name, site.path, site.line,
                                                   column != 0 ? fmt::format(":{}", column) : "");
  }

  static constexpr size_t kMostReserved = 1 << 17;

  const CallTree& source_;
  Granularity granularity_;
  SiteTree& out_;
  std::vector<std::optional<Known>> frames_;
  std::vector<Function> functions_;
  IdIndex function_index_;
  std::map<std::pair<std::string_view, std::string_view>, uint32_t> numbers_;  // By Site::function and Site::file.
  std::vector<uint32_t> function_of_site_;
  IdIndex site_index_;
  IdIndex index_;
};

bool may_be_word(std::string_view name) {
  return name.size() == kLongestMinifiedName &&
         std::all_of(name.begin(), name.end(), [](char c) { return c >= 'a' && c <= 'z'; });
}

// A minifier gives out its names anew in each build, so all that it has named in one file are one family. It comes to
// names of three letters only in a large file, and then uses capitals too. In any other, "get" is a name that was kept.
void mark_nameless(SiteTree& tree) {
  std::vector<Site>& sites = tree.sites;
  std::set<std::string_view> minified;
  for (const Site& site : sites) {
    if (site.position.size() > 1 && site.position.back() >= kColumnOfMinifiedCode && is_javascript(site.file))
      minified.insert(site.file);
  }
  std::set<std::string_view> large;
  for (const Site& site : sites) {
    const std::string_view name = site.function;
    if (name.size() == kLongestMinifiedName && name[1] != '.' && !may_be_word(name) && minified.contains(site.file))
      large.insert(site.file);
  }
  for (Site& site : sites) {
    if (!minified.contains(site.file)) continue;
    const std::string name = without_made_up_parts(site.function, true);
    const bool is_short = name.size() <= kLongestMinifiedName && (large.contains(site.file) || !may_be_word(name));
    site.nameless = is_short || is_anonymous(name);
    site.family = tree.keep((site.nameless ? "" : name) + '\n' + file_family(site.file));
  }
}

double least_magnitude(const Column& column) {
  double least = 0;
  std::visit(
      [&](const auto& values) {
        for (const auto value : values) {
          const double size = std::abs(static_cast<double>(value));
          if (size != 0 && (least == 0 || size < least)) least = size;
        }
      },
      column.values);
  return least;
}

// Folded text calls anything samples. Values that are all multiples of one large number are times, and that is their
// period. Otherwise 1.
double hidden_period(const Column& column) {
  constexpr size_t kFewestRows = 8;
  constexpr int64_t kLeastPeriod = 100'000;
  const auto* values = std::get_if<std::vector<int64_t>>(&column.values);
  if (values == nullptr || values->size() < kFewestRows) return 1;
  int64_t period = 0;
  for (const int64_t value : *values) {
    if (value < 0 || ((period = std::gcd(period, value)) != 0 && period < kLeastPeriod)) return 1;
  }
  return static_cast<double>(std::max<int64_t>(period, 1));
}

}  // namespace

uint64_t Position::hash() const {
  return std::accumulate(numbers_.begin(), numbers_.begin() + size_, uint64_t{0}, hash_words<uint64_t, int64_t>);
}

SiteTree::SiteTree(const Profile& profile, const Column& column, Granularity granularity, double value_of_sample)
    : node_of_sample(profile.samples.size()), sample_value(value_of_sample) {
  Planter planter(profile.tree, granularity, *this);
  NodeMap<uint32_t> images(profile.tree);
  const auto plant = [&](const auto& values) {
    for (size_t row = 0; row < values.size(); ++row) {
      if (values[row] == 0) continue;
      node_of_sample[row] = images.map(profile.samples[row].node,
                                       [&](uint32_t parent, NodeId node) { return planter.child(parent, node); });
      nodes[node_of_sample[row]].self += std::abs(static_cast<double>(values[row]));
    }
  };
  std::visit(plant, column.values);
  mark_nameless(*this);

  for (const Node& node : nodes) {
    total += node.self;
    if (node.site != kNoSite) sites[node.site].self += node.self;
  }
  std::vector<uint32_t> ids(sites.size());
  std::iota(ids.begin(), ids.end(), 0);
  const std::vector<double> totals = totals_by(ids, sites.size());
  for (size_t site = 0; site < sites.size(); ++site) sites[site].total = totals[site];
}

std::vector<double> SiteTree::totals_by(const std::vector<uint32_t>& keys, size_t key_count) const {
  std::vector<uint32_t> key_of_node(nodes.size());
  std::vector<double> below(nodes.size());
  for (size_t node = nodes.size() - 1; node > 0; --node) {
    key_of_node[node] = keys[nodes[node].site];
    below[nodes[node].parent] += below[node] += nodes[node].self;
  }
  const std::vector<bool> outermost =
      outermost_nodes([this](uint32_t node) { return nodes[node].parent; }, key_of_node, key_count);
  std::vector<double> totals(key_count);
  for (size_t node = 1; node < nodes.size(); ++node) totals[key_of_node[node]] += outermost[node] ? below[node] : 0;
  return totals;
}

double value_of_one_sample(const Profile& profile, const Column& column) {
  const auto total_of = [&](std::string_view name) {
    const auto found = std::find_if(profile.columns.begin(), profile.columns.end(),
                                    [&](const Column& other) { return other.type.name == name; });
    return found == profile.columns.end() ? 0 : std::abs(as_double(found->total()));
  };
  const double total = std::abs(as_double(column.total()));
  const Period& period = profile.metadata.period;
  // How many were taken is known from a count beside the values, or from the period and the values that it is of.
  double samples = total_of(column.type.name + "_samples");
  if (samples == 0) samples = total_of(column.type.name.ends_with("_samples") ? column.type.name : "samples");
  if (column.type.name == "samples" && period.length <= 1) samples /= hidden_period(column);
  // Go has multiplied the count of contentions by its period.
  const int64_t events_in_sample = period.unit == "count" ? std::max<int64_t>(period.length, 1) : 1;
  if (samples == 0 && column.type.name == "delay")
    samples = total_of("contentions") / static_cast<double>(events_in_sample);
  if (samples == 0 && period.length > 1) {
    const std::string_view name = column.type.name;
    const bool counts_objects = period.unit == "bytes" && name.ends_with("_objects");
    const double amount = counts_objects ? total_of(std::string(name.substr(0, name.rfind('_'))) + "_space")
                          : period.unit == column.type.unit ? total
                                                            : 0;
    samples = amount / static_cast<double>(period.length);
  }
  if (samples > 0 && total > 0) return total / samples;
  // Otherwise the lightest stack is taken for one sample, unless it is so light that it may be a count of a few. In a
  // heap it may be a whole cache, so there it counts for no more than heap profilers usually leave between two samples.
  constexpr double kFewSamples = 1000;
  constexpr double kUsualHeapPeriod = 512 << 10;
  double least = least_magnitude(column);
  if (column.type.unit == "bytes") least = std::min(least, kUsualHeapPeriod);
  return least == 0 || (least == std::trunc(least) && least < kFewSamples) ? 1 : least;
}

}  // namespace ingle
