// The way in for the protocols of other people's agents. A protocol reads its request into Uploads, in the sender's own
// spelling. Here they get their tenant, our names and their time, and what is repaired or refused is counted.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "server/http/message.h"
#include "server/ingest/intake.h"
#include "server/ingest/upload_rules.h"

namespace ingle {

// The profiles of one request.
class Delivery {
 public:
  // `protocol` names the route in metrics, and must outlive it.
  Delivery(Intake& intake, std::string_view protocol, std::string tenant);

  const Limits& limits() const { return intake_.limits(); }
  const std::string& tenant() const { return tenant_; }
  Nanos now() const { return intake_.now(); }

  // Whose the next repairs and refusals are. add() sets it too.
  void set_service(std::string_view service);

  // Takes one profile. Its series needs only labels: the name is a hint, which matters where the sample types leave a
  // doubt, as between "mutex" and "block". A timing of all zeros is worked out by upload_timing(). A profile with types
  // of several kinds, such as CPU and memory, is stored as one profile of each. Its warnings count as repairs.
  void add(Upload upload, const StatedTimes& stated = {});

  // As add(), for a file that a person sends. It keeps its name and its sample types, as `ingle top` shows them.
  void add_file(Upload upload, const StatedTimes& stated);

  // Counts what the protocol itself has mended or left out. `reason` comes from a small fixed set, in snake_case.
  void repair(std::string_view reason, std::string detail);

  // Counts one profile that could not be read. The others are stored all the same.
  void refuse(const Error& error);

  // Stores all that waits. It fails if sending the request again may help, or if all its profiles were refused.
  Status finish();

  bool has_failed() const { return failed_; }  // In finish().

  // Each in its order.
  const std::vector<Upload>& waiting() const { return waiting_; }
  const std::vector<Error>& refusals() const { return refusals_; }
  const std::vector<std::string>& repairs() const { return repairs_; }

 private:
  void refuse(std::string_view reason, const Error& error);
  bool prepare(Upload& upload, const StatedTimes& stated);
  Status place_in_time(Upload& upload, const StatedTimes& stated);
  void queue(Upload upload);
  void commit();

  Intake& intake_;
  std::string_view protocol_;
  std::string tenant_;
  std::string service_;
  std::vector<Upload> waiting_;
  size_t waiting_bytes_ = 0;
  size_t accepted_ = 0;
  bool failed_ = false;
  std::vector<Error> refusals_;
  std::vector<std::string> repairs_;
};

// Ends with Delivery::finish(), unless it fails before.
using DeliveryHandler = std::function<Result<Response>(const Request&, Delivery&)>;

// A POST route for agents. Whatever it refuses is counted, also for a missing token or a body that is too large.
Route delivery_route(Intake& intake, std::string path, std::string_view protocol, ErrorStyle style,
                     DeliveryHandler handle);

namespace cluster {
class Bulletin;
}

// Lists what was refused or repaired. A cluster has `shared`, with the reports of every node's ledger.
void add_ingest_problems_route(Routes& routes, Intake& intake, const cluster::Bulletin* shared = nullptr);

}  // namespace ingle
