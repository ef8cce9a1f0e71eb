#pragma once

#include <map>
#include <string>

namespace ingle {

// The parts of a configuration file that SIGHUP does not reload, as they were at the start.
class FixedSettings {
 public:
  // With no file, or one that can be read only once, there is nothing to watch.
  explicit FixedSettings(std::string path);

  // Logs a warning that names those that the file now has otherwise.
  void warn_of_changes() const;

 private:
  std::string path_;
  std::map<std::string, std::string> at_start_;
};

}  // namespace ingle
