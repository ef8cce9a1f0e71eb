// LNT profiles for tests.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <string_view>

#include "lnt/model.h"
#include "lnt/sections.h"

namespace ingle::testing {

// What tests/data/lnt/shop.lntprof and the pickles beside it hold.
lnt::Document shop_document();

// One that version 2 holds exactly, with odd names, addresses and values.
lnt::Document random_document(std::mt19937& random);

// A version 2 blob with another body for one section, as it is stored.
std::string with_section(std::string_view blob, lnt::Section section, std::string_view body);

// In stored blocks, so that it needs no library.
std::string zlib_of(std::string_view bytes);

// Calls `visit` with every proper prefix, and with every change of one byte by one of `masks`.
void for_each_damage(std::string_view bytes, const std::vector<int>& masks,
                     const std::function<void(std::string_view)>& visit);

}  // namespace ingle::testing
