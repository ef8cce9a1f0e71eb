// The memory of a body that arrives in parts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ingle {

// What becomes of the pages that a body leaves. If they are discarded, it takes about as much as has arrived, which is
// what max_buffered_bytes counts. If they are kept, the next body is much quicker, but this one is there twice while it
// grows, and its old blocks stay in the heap.
enum class OldPages { kKept, kDiscarded };

// Makes no room past `most`, unless the parts need it. If it throws std::bad_alloc, the body is as it was.
void append_to_body(std::string& body, std::string_view part, uint64_t most, OldPages old_pages);

// Leaves it empty.
void free_body(std::string& body, OldPages old_pages);

}  // namespace ingle
