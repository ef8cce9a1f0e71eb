// Reads settings from YAML, with every mistake reported by file and line.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace ingle {

struct SettingsFile;
struct SettingNode;

// A place in the file, which may be absent. Reading never fails on the spot: the first mistake is kept for
// Settings::status(), and the fallback is returned. A Setting lasts as long as its Settings.
class Setting {
 public:
  // Present and not null.
  explicit operator bool() const;

  // Present, even if null.
  bool is_given() const { return node_ != nullptr; }
  bool is_list() const;
  bool is_map() const;
  // "FILE line N"
  std::string place() const;

  // A key of a map. A key that nothing ever asks for is a mistake.
  Setting operator[](std::string_view key) const;
  // Of a map whose keys the user chooses.
  std::vector<std::pair<std::string, Setting>> entries() const;
  // A single value counts as a list of one.
  std::vector<Setting> items() const;

  std::string text(std::string fallback = "") const;
  bool flag(bool fallback) const;
  Nanos duration(Nanos fallback) const;
  // A positive integer, which may end in KiB, MiB or GiB.
  uint64_t amount(uint64_t fallback) const;
  // A relative path starts at the folder of the settings file.
  std::string path() const;
  // The same, and the file must be readable.
  std::string readable_path() const;

  // Reports a mistake at this place.
  void refuse(std::string_view cause) const;
  // The same for a failed status.
  void check(const Status& status) const;

 private:
  friend class Settings;
  Setting(SettingsFile* file, SettingNode* node, int line, std::string name)
      : file_(file), node_(node), line_(line), name_(std::move(name)) {}

  SettingsFile* file_;
  SettingNode* node_;
  int line_;
  std::string name_;
};

class Settings {
 public:
  // `path` names the file in messages, and is the base of relative paths.
  static Result<Settings> parse(std::string_view yaml, const std::string& path);
  static Result<Settings> parse_json(std::string_view json, const std::string& path);

  Setting root() const;

  // Call it after reading everything. An unknown key comes before other mistakes, since a misspelt key causes them.
  Status status() const;
  // The same for another program's file, which may hold keys that we do not know.
  Status status_of_known_keys() const;

 private:
  static Result<Settings> from_tree(Result<SettingNode> root, const std::string& path);

  std::shared_ptr<SettingsFile> file_;
};

}  // namespace ingle
