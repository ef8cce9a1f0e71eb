// The commands, each with its options as plain data. main.cc alone knows how they are spelled.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/result.h"

namespace ingle {

struct ReadOptions {
  std::vector<std::string> sources;
  std::string config_file;  // For its limits.
};

struct TopOptions {
  ReadOptions read;
  std::string type;
  std::string format = "table";
  uint64_t limit = 30;
};

struct ConvertOptions {
  ReadOptions read;
  std::string type;
  std::string format;
  std::string output = "-";
  bool uncompressed = false;
};

struct DeltaOptions {
  ReadOptions read;
  std::string out_dir;
  std::string method;
};

struct ScrapeOptions {
  std::string config_file;
  std::vector<std::string> scrapes;
  std::string interval;
  std::string cpu_duration;
  std::string method;
};

struct ServeOptions {
  std::string data = "ingle-data";
  std::string listen = "127.0.0.1:4040";
  ScrapeOptions scrape;
};

struct AgentOptions {
  std::string server;
  std::string spool = "ingle-spool";
  std::string spool_limit = "1GiB";
  std::string listen = "127.0.0.1:4041";
  ScrapeOptions scrape;
};

Status run_top(const TopOptions& options);
Status run_convert(const ConvertOptions& options);
Status run_delta(const DeltaOptions& options);
Status run_serve(const ServeOptions& options);
Status run_agent(const AgentOptions& options);

}  // namespace ingle
