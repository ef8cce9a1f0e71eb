// This process's share of the machine.
#pragma once

#include <chrono>

namespace ingle {

// Freed memory makes a thread's next task quicker. Kept for ever, it would grow to what its largest task needed.
constexpr auto kTimeToKeepFreeMemory = std::chrono::seconds(1);

// Makes the calling thread give way to the others when cores are short. It cannot be undone.
void lower_thread_priority(int niceness);

// By default each thread keeps what its largest task needed. Call it before any thread starts.
void keep_little_free_memory();

// Hands memory that was freed back to the system, but for what other threads keep for their next task.
void release_free_memory();

// Hands back what the calling thread keeps for its next task.
void release_memory_of_thread();

// The same, but at most once in kTimeToKeepFreeMemory. For the loop of a thread that lives long.
void release_memory_of_thread_if_due();

}  // namespace ingle
