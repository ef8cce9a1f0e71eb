#pragma once

#include "client/http_options.h"

namespace ingle {

// How every command and the agent reach an Ingle server: with INGLE_TOKEN, INGLE_TENANT and INGLE_CA_FILE.
Result<HttpOptions> access_from_environment();

// Adds what to do, if the failure is that the server's certificate is not trusted.
Error with_advice_on_trust(Error error);

}  // namespace ingle
