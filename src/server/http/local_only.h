#pragma once

#include "server/http/listener.h"
#include "server/http/message.h"

namespace ingle {

// Makes every route refuse a Host that is neither loopback nor the listener's own address. Otherwise any web site
// could read the answers, by pointing its own name at this machine. Any port will do, since it may be forwarded.
// On loopback, responses are no longer compressed.
void answer_local_names_only(Routes& routes, const Listener& listener);

}  // namespace ingle
