#pragma once

#include <string>

namespace ingle {

// Starts the first command of $BROWSER that exists, or else xdg-open if there is a display. It uses no shell, does not
// wait, and says nothing if there is none.
void open_in_browser(const std::string& url);

}  // namespace ingle
