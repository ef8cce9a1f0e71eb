// The memory of a body that arrives in parts. It takes about as much as has arrived, which is what max_buffered_bytes
// counts. A plain string would be there twice while it grows, and leave its old blocks in the heap.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ingle {

// Makes no room past `most`, unless the parts need it. If it throws std::bad_alloc, the body is as it was.
void append_to_body(std::string& body, std::string_view part, uint64_t most);

// Leaves it empty.
void free_body(std::string& body);

}  // namespace ingle
