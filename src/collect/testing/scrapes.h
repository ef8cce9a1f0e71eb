// A stream's whole input as one string, for the fuzzer and for comparing processors.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/cursor.h"

namespace ingle::testing {

struct Scrape {
  std::string profile;
  bool restarted = false;
};

// Each scrape is a byte for the restart signal, the profile's length as a varint, and the profile.
inline std::string join_scrapes(const std::vector<Scrape>& scrapes) {
  std::string bytes;
  for (const Scrape& scrape : scrapes) {
    bytes.push_back(scrape.restarted ? '\1' : '\0');
    append_sized_bytes(bytes, scrape.profile);
  }
  return bytes;
}

// Takes any bytes. A scrape that is cut off has an empty profile.
inline std::vector<Scrape> split_scrapes(std::string_view bytes) {
  std::vector<Scrape> scrapes;
  for (Cursor cursor(bytes); !cursor.at_end();) {
    const bool restarted = cursor.bytes(1)[0] != 0;
    scrapes.push_back({std::string(cursor.sized_bytes()), restarted});
  }
  return scrapes;
}

}  // namespace ingle::testing
