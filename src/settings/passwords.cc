#include "settings/passwords.h"

namespace ingle {

// A password that was not encoded may hold any character, so too much is hidden rather than too little.
std::string without_passwords(std::string_view text) {
  constexpr std::string_view kKey = "password=";
  constexpr std::string_view kHidden = "***";
  std::string shown(text);
  if (const size_t scheme = shown.find("://"); scheme != std::string::npos) {
    const size_t colon = shown.find(':', scheme + 1);
    const size_t at = shown.rfind('@');
    if (at != std::string::npos && colon < at) shown.replace(colon + 1, at - colon - 1, kHidden);
  }
  if (const size_t key = shown.find(kKey); key != std::string::npos)
    shown.replace(key + kKey.size(), std::string::npos, kHidden);
  return shown;
}

}  // namespace ingle
