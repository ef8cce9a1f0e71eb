// What `serve` and `agent` share: the flags about scraping, and life until a signal.
#pragma once

#include <string_view>

#include "cli/command.h"
#include "collect/collector.h"

namespace ingle {

struct ScrapeOptions {
  std::string config_file;
  std::vector<std::string> scrapes;
  std::string interval;
  std::string cpu_duration;
  std::string method;
};

void add_scrape_flags(Flags& flags, ScrapeOptions& options);

Result<Config> read_config(const ScrapeOptions& options);

// Call it before any thread starts.
void prepare_process();

}  // namespace ingle
