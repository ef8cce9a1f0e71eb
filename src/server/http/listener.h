#pragma once

#include <string>
#include <string_view>

#include "base/files.h"
#include "base/result.h"

namespace ingle {

// A socket that is bound and listening.
struct Listener {
  Descriptor socket;
  std::string url;  // With the port that was really taken, and a host that a browser here can open.
  bool loopback = false;
};

// `address` is HOST:PORT. An empty host means every interface, and port 0 any free port.
Result<Listener> listen_on(std::string_view address);

}  // namespace ingle
