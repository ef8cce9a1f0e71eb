#include "compare/site_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>
#include <unordered_map>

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

  const Known& known(FrameId id) {
    std::optional<Known>& frame = frames_[at(id)];
    if (frame) return *frame;
    const Place place = place_of(source_, id);
    if (is_interruption(place.function)) return frame.emplace();
    Site site = site_of(id, place);
    const bool is_clone = site.function.size() != place.function.size();
    std::string key = site.function + '\n' + site.file;
    for (const int64_t number : site.position) key += ':' + std::to_string(number);
    const auto [entry, is_new] = ids_.try_emplace(std::move(key), out_.sites.size());
    if (is_new) {
      site.framework = is_framework(source_, id);
      out_.sites.push_back(std::move(site));
    } else if (!is_clone) {
      out_.sites[entry->second].spelling = site.spelling;
      out_.sites[entry->second].frame = id;
    }
    if (place.line > 0) out_.sites[entry->second].lines.push_back(place.line);
    out_.frames.emplace_back(id, entry->second);
    return frame.emplace(Known{entry->second, is_clone});
  }

  Site site_of(FrameId id, const Place& place) const {
    const Frame& frame = source_.frame(id);
    const bool is_text = frame.file == kEmptyString && frame.line == 0;
    const std::string text = source_.function_name(id);
    const bool in_script = is_script(place.file);
    // There, only its position tells a function from others of its name, and a frame of text has that of the start.
    const bool in_javascript = is_javascript(place.file);
    const bool by_line = granularity_ == Granularity::kLines ||
                         (granularity_ == Granularity::kUsual && (is_text || (in_script && !in_javascript)));

    Site site{.function = std::string(without_clone_marks(place.function)),
              .path = place.file,
              .file = in_script ? place.file : "",
              .is_line = by_line && !(is_text && in_javascript) && place.line != 0,
              .frame = id,
              .start_line = frame.start_line};
    NameParts parts = in_javascript ? NameParts{without_made_up_parts(site.function, false)}
                                    : split_name(without_major_version(site.function));
    site.family = std::move(parts.family) + (in_script ? '\n' + file_family(place.file) : "");
    site.hashed = parts.hashed;
    site.position = std::move(parts.ordinals);
    site.line = in_javascript && !is_text && !by_line ? frame.start_line : by_line || in_javascript ? place.line : 0;
    if (site.line == 0 && in_javascript) site.line = frame.start_line;
    if (site.line != 0) site.position.push_back(site.line);
    const int64_t column = !in_javascript ? 0 : is_text ? column_in(text, place.line) : frame.column;
    if (column != 0) site.position.push_back(column);

    const bool shows_place =
        site.line != 0 && (by_line || is_anonymous(site.function) || is_text || column >= kColumnOfMinifiedCode);
    site.spelling = !shows_place ? place.function
                    : is_text    ? text
                                 : fmt::format("{} at {}:{}{}", place.function, place.file, site.line,
                                            column != 0 ? fmt::format(":{}", column) : "");
    return site;
  }

  const CallTree& source_;
  Granularity granularity_;
  SiteTree& out_;
  std::vector<std::optional<Known>> frames_;
  std::unordered_map<std::string, uint32_t> ids_;
  IdIndex index_;
};

bool may_be_word(std::string_view name) {
  return name.size() == kLongestMinifiedName &&
         std::all_of(name.begin(), name.end(), [](char c) { return c >= 'a' && c <= 'z'; });
}

// A minifier gives out its names anew in each build, so all that it has named in one file are one family. It comes to
// names of three letters only in a large file, and then uses capitals too. In any other, "get" is a name that was kept.
void mark_nameless(std::vector<Site>& sites) {
  std::set<std::string> minified;
  for (const Site& site : sites) {
    if (site.position.size() > 1 && site.position.back() >= kColumnOfMinifiedCode && is_javascript(site.file))
      minified.insert(site.file);
  }
  std::set<std::string> large;
  for (const Site& site : sites) {
    const std::string& name = site.function;
    if (name.size() == kLongestMinifiedName && name[1] != '.' && !may_be_word(name) && minified.contains(site.file))
      large.insert(site.file);
  }
  for (Site& site : sites) {
    if (!minified.contains(site.file)) continue;
    const std::string name = without_made_up_parts(site.function, true);
    const bool is_short = name.size() <= kLongestMinifiedName && (large.contains(site.file) || !may_be_word(name));
    site.nameless = is_short || is_anonymous(name);
    site.family = (site.nameless ? "" : name) + '\n' + file_family(site.file);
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

}  // namespace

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
  mark_nameless(sites);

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
  if (samples == 0 && period.length > 1) {
    const std::string_view name = column.type.name;
    const bool counts_objects = period.unit == "bytes" && name.ends_with("_objects");
    const double amount = counts_objects ? total_of(std::string(name.substr(0, name.rfind('_'))) + "_space")
                          : period.unit == column.type.unit ? total
                                                            : 0;
    samples = amount / static_cast<double>(period.length);
  }
  if (samples > 0 && total > 0) return total / samples;
  // Otherwise the lightest stack is taken for one sample, unless it is so light that it may be a count of a few.
  const double least = least_magnitude(column);
  constexpr double kFewSamples = 1000;
  return least == 0 || (least == std::trunc(least) && least < kFewSamples) ? 1 : least;
}

}  // namespace ingle
