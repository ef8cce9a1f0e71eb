#pragma once

#include <functional>
#include <optional>

#include "sql/connection.h"

namespace ingle {

// The right of one node of a cluster to do a job, from when it took the job's lease until it loses it.
struct Tenure {
  // Whether the work is still worth going on with. It does not wait, and proves nothing.
  std::function<bool()> seems_held;

  // Fails if the lease has passed on. Otherwise it cannot pass on before this write transaction ends.
  std::function<Status(sql::Connection&)> check;
};

// Gives nothing while another node has the job. A server on its own has no such function, and does every job.
using AskTenure = std::function<std::optional<Tenure>()>;

}  // namespace ingle
