#include "symbols/demangle.h"

namespace ingle {

Profile with_demangled_names(Profile profile) { return profile; }

std::string display_name(std::string_view name) { return std::string(name); }

}  // namespace ingle
