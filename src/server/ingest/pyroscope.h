// POST /ingest, as Pyroscope's agents send it.
#pragma once

#include "server/http/message.h"
#include "server/ingest/delivery.h"

namespace ingle {

// Adds the request's profiles to `delivery`.
Status read_ingest_request(const Request& request, Delivery& delivery);

void add_pyroscope_routes(Routes& routes, Intake& intake);

}  // namespace ingle
