#include "settings/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "settings/passwords.h"
#include "settings/setting_tree.h"

namespace ingle {

struct SettingsFile {
  std::string path;
  SettingNode root;
  std::optional<std::string> mistake;
  // For each key that the reader has asked for, the names of the maps that may hold it. That of the root is empty.
  std::map<std::string, std::set<std::string>> homes;

  std::string describe(int line, std::string_view cause) const {
    return fmt::format("{} line {}: {}", path, line, cause);
  }
};

namespace {

using Shape = SettingNode::Shape;

// A key that is right elsewhere was most likely indented wrongly.
std::string advice_on_key(const SettingsFile& file, const std::string& key, const std::vector<std::string>& known) {
  const auto guess = closest_word(key, known);
  std::string here = guess ? fmt::format("did you mean {}?", *guess) : "the settings here are " + join(known, ", ");
  const auto homes = file.homes.find(key);
  if (homes == file.homes.end()) return here;
  std::vector<std::string> places;
  for (const std::string& home : homes->second)
    places.push_back(home.empty() ? "at the top level" : "under " + printable(home));
  return fmt::format("that key goes {}; {}", join(places, " or "), here);
}

// Keys that start with "x-" or "." are by custom a place for anchors.
std::optional<std::string> find_unknown_key(const SettingsFile& file, const SettingNode& node) {
  const std::vector<std::string>& known = node.known_keys;
  for (const SettingNode& child : node.children) {
    if (!known.empty() && std::find(known.begin(), known.end(), child.key) == known.end()) {
      if (child.key.starts_with("x-") || child.key.starts_with('.')) continue;
      return file.describe(child.line,
                           fmt::format("there is no setting {}; {}", in_quotes(without_passwords(child.key)),
                                       advice_on_key(file, child.key, known)));
    }
    if (auto found = find_unknown_key(file, child)) return found;
  }
  return {};
}

}  // namespace

Setting::operator bool() const { return node_ != nullptr && node_->shape != Shape::kNull; }

bool Setting::is_list() const { return node_ != nullptr && node_->shape == Shape::kList; }

bool Setting::is_map() const { return node_ != nullptr && node_->shape == Shape::kMap; }

std::string Setting::place() const { return fmt::format("{} line {}", file_->path, line_); }

Setting Setting::operator[](std::string_view key) const {
  file_->homes[std::string(key)].insert(name_);
  if (*this && node_->shape != Shape::kMap) refuse("expected keys and values here, as in `key: value`");
  if (*this && node_->shape == Shape::kMap) {
    std::vector<std::string>& known = node_->known_keys;
    if (std::find(known.begin(), known.end(), key) == known.end()) known.emplace_back(key);
    for (SettingNode& child : node_->children) {
      if (child.key == key) return {file_, &child, child.line, child.key};
    }
  }
  return {file_, nullptr, line_, std::string(key)};
}

std::vector<std::pair<std::string, Setting>> Setting::entries() const {
  std::vector<std::pair<std::string, Setting>> entries;
  if (*this && node_->shape != Shape::kMap) refuse("expected keys and values here, as in `key: value`");
  if (!*this || node_->shape != Shape::kMap) return entries;
  for (SettingNode& child : node_->children)
    entries.emplace_back(child.key, Setting(file_, &child, child.line, child.key));
  return entries;
}

std::vector<Setting> Setting::items() const {
  if (!*this) return {};
  if (node_->shape != Shape::kList) return {*this};
  std::vector<Setting> items;
  for (SettingNode& child : node_->children) items.push_back({file_, &child, child.line, name_});
  return items;
}

std::string Setting::text(std::string fallback) const {
  if (!*this) return fallback;
  if (node_->shape == Shape::kText) return node_->text;
  refuse("expected a single value here");
  return fallback;
}

bool Setting::flag(bool fallback) const {
  const std::string word = to_lower(text(fallback ? "true" : "false"));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off")
    refuse(fmt::format("{} is neither true nor false", in_quotes(text())));
  return false;
}

Nanos Setting::duration(Nanos fallback) const {
  if (!*this) return fallback;
  const auto length = parse_duration(trim(text()));
  if (length && *length > 0) return *length;
  refuse(length ? "the time must be more than zero" : length.error().message);
  return fallback;
}

uint64_t Setting::amount(uint64_t fallback) const {
  if (!*this) return fallback;
  const std::string all = text();
  if (const auto count = parse_amount(all)) return *count;
  refuse(fmt::format("{} is not a positive whole number or a size, such as 4096, 64MiB or 2GB", in_quotes(all)));
  return fallback;
}

std::string Setting::path() const {
  std::string given = text();
  if (given.empty() || given.starts_with('/')) return given;
  return file_->path.substr(0, file_->path.rfind('/') + 1) + given;
}

std::string Setting::readable_path() const {
  std::string found = path();
  if (found.empty()) return found;
  if (const auto content = read_file(found, Limits().max_body_bytes); !content) refuse(content.error().message);
  return found;
}

void Setting::refuse(std::string_view cause) const {
  if (file_->mistake) return;
  file_->mistake =
      file_->describe(line_, name_.empty() ? std::string(cause) : fmt::format("{}: {}", printable(name_), cause));
}

void Setting::check(const Status& status) const {
  if (!status) refuse(status.error().message);
}

Result<Settings> Settings::parse(std::string_view yaml, const std::string& path) {
  return from_tree(parse_yaml(yaml), path);
}

Result<Settings> Settings::parse_json(std::string_view json, const std::string& path) {
  return from_tree(ingle::parse_json(json), path);
}

Result<Settings> Settings::from_tree(Result<SettingNode> root, const std::string& path) {
  if (!root) return fail(Fault::kUsage, fmt::format("{} {}", path, root.error().message));
  Settings settings;
  settings.file_ = std::make_shared<SettingsFile>(SettingsFile{path, std::move(*root)});
  return settings;
}

Setting Settings::root() const { return {file_.get(), &file_->root, 1, ""}; }

Status Settings::status() const {
  if (auto unknown = find_unknown_key(*file_, file_->root)) return fail(Fault::kUsage, std::move(*unknown));
  return status_of_known_keys();
}

Status Settings::status_of_known_keys() const {
  if (file_->mistake) return fail(Fault::kUsage, *file_->mistake);
  return {};
}

}  // namespace ingle
