#include "analysis/subject.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"

namespace ingle {
namespace {

// Each pattern has a line for Go, and then those for the JVM, V8, .NET, Python, Ruby, Julia and native code that apply.

constexpr std::string_view kGarbageCollection =
    R"(^runtime\.(gc(BgMarkWorker|AssistAlloc|Start|Mark|Drain|WriteBarrier)|bgsweep|bgscavenge|sweepone|wbBufFlush)"
    R"(|deductSweepCredit|\(\*sweepLocked\)\.sweep|\(\*mheap\)\.reclaim|_?GC$))"
    R"(|^(ConcurrentGCThread::run|GangWorker::|GCTaskThread::|GC_active|G1(CollectedHeap::do_collection|CM|Concurrent))"
    R"(|G1(ParScan|Evacuate|PostEvacuate|Full)|PSScavenge::|PSParallelCompact::|ScavengeRootsTask::|[ZX](Mark|Relocate|Driver))"
    R"(|Shenandoah(ControlThread|Concurrent|Mark)|VM_(G1|Parallel|Gen)\w*(Collect|GC)))"
    R"(|^\(garbage collect(or|ion)\)|^Garbage Collect(or|ion)$)"
    R"(|^v8::internal::(Heap::(Collect|PerformGarbage)|ConcurrentMarking::|Scavenger|MarkCompactCollector::|Sweeper::))"
    R"(|(WKS|SVR)::(GCHeap::GarbageCollect|gc_heap::(garbage_collect|gc_thread_function|bgc_thread_function)))"
    R"(|^(gc_collect_(main|with_callback|generations)|_PyGC_Collect|gc_(start|marks|sweep)|_?i?jl_gc_collect))";

constexpr std::string_view kAllocation =
    R"(^runtime\.(mallocgc|new(object|array)|makeslice|growslice))"
    R"(|^(MemAllocator::allocate|OptoRuntime::new_|InstanceKlass::allocate_instance|TypeArrayKlass::allocate))"
    R"(|^v8::internal::(Heap(Allocator)?::AllocateRaw|Runtime_AllocateIn))"
    R"(|^(JIT_New|.*(WKS|SVR)::GCHeap::Alloc\b))"
    R"(|^(_?Py(Object|Mem)_(Raw)?(Malloc|Calloc|Realloc|Free)|objspace_x(malloc|calloc|realloc)|newobj_))"
    R"(|^i?jl_gc_(pool_alloc|small_alloc|big_alloc|alloc))"
    R"(|^((__GI_)?(__libc_|_int_|je_|_rjem_|tc_|mi_)?(malloc|calloc|realloc|c?free|posix_memalign|aligned_alloc)\b)"
    R"(|operator (new|delete)\b|(__rustc::)?__r(ust|dl)_(alloc|dealloc|realloc)))";

constexpr std::string_view kLocks =
    R"(^(runtime\.(lock2?|unlock2?|semacquire1?|semrelease1?|_LostContendedRuntimeLock)$)"
    R"(|(internal/)?sync\.\(\*(RW)?Mutex\)\.))"
    R"(|^(java[./]util[./]concurrent[./]locks[./]Reentrant|ObjectMonitor::(enter|exit|Enter|TrySpin))"
    R"(|ObjectSynchronizer::(enter|exit)))"
    R"(|(System\.Threading[.!]Monitor\.(Reliable|Try)?(Enter|Exit)|^JIT_Mon))"
    R"(|^(take_gil|drop_gil|PyThread_acquire_lock|rb_mutex_(un)?lock|_?i?jl_mutex_(wait|lock|unlock)))"
    R"(|^(_*(GI_+)?(pthread_(mutex|rwlock|spin)_\w*lock|lll_lock_wa(it|ke))|(native_)?queued_spin_lock_slowpath)"
    R"(|absl::(\w+::)?Mutex::|std::(sys::)?sync::(\w+::)*(Mutex|RwLock)|parking_lot::raw_(mutex|rwlock)))";

constexpr std::string_view kSystemCalls =
    R"(^((syscall|golang\.org/x/sys/unix|internal/runtime/syscall(/\w+)?|runtime/internal/syscall)\.([Rr]aw)?[Ss]yscall)"
    R"(|runtime\.(futex|epollwait|epollctl|usleep|osyield|madvise|mmap|munmap|read|write1|tgkill|kevent)$))"
    R"(|^(sun[./]nio[./]ch[./](\w+Dispatcher(Impl)?\.p?(read|write)v?0|EPoll\.wait|Net\.(poll|accept|connect0))))"
    R"(|^(entry_SYSCALL_64|do_syscall_64|el0_svc|invoke_syscall|__(x64|arm64)_sys_|system_call))"
    R"(|^(__GI_)?_*(libc_)?(syscall|syscall_cancel|p?(read|write)v?(64)?|(recv|send)(from|to|msg)?|epoll_p?wait|fsync))"
    R"((_\[\w\])?$)";

constexpr auto kCategories = std::to_array<Category>({
    {"gc", kGarbageCollection, ""},
    {"allocation", kAllocation, "gc"},
    {"locks", kLocks, ""},
    {"syscalls", kSystemCalls, ""},
});

enum Seen : uint8_t { kMatch = 1, kException = 2 };

}  // namespace

std::span<const Category> all_categories() { return kCategories; }

Result<Subject> Subject::of_category(std::string_view name) {
  std::vector<std::string> names;
  for (const Category& known : kCategories) {
    names.emplace_back(known.name);
    if (known.name != name) continue;
    Subject subject{.category = std::string(name)};
    INGLE_ASSIGN(subject.functions, Pattern::compile(known.pattern));
    if (!known.except.empty()) subject.except = of_category(known.except)->functions;
    return subject;
  }
  return fail(Fault::kUsage, fmt::format("there is no category {}; there are {}", in_quotes(name), join(names, ", ")));
}

std::vector<uint8_t> Subject::nodes_in(const CallTree& tree) const {
  std::vector<uint8_t> seen(tree.size().nodes, functions ? 0 : kMatch);
  if (!functions) return seen;
  std::vector<uint8_t> of_frame(tree.size().frames);
  for (uint32_t id = 0; id < of_frame.size(); ++id) {
    const std::string name = tree.function_name(FrameId{id});
    of_frame[id] = static_cast<uint8_t>((functions->matches(name) ? kMatch : 0) |
                                        (except && except->matches(name) ? kException : 0));
  }
  const uint8_t inherited = self ? kException : kMatch | kException;
  for (uint32_t id = 1; id < seen.size(); ++id) {
    const Node& node = tree.node(NodeId{id});
    seen[id] = (seen[at(node.parent)] & inherited) | of_frame[at(node.frame)];
  }
  for (uint8_t& state : seen) state = state == kMatch ? 1 : 0;
  return seen;
}

std::vector<Number> category_totals(const Profile& profile, const Column& column) {
  std::vector<Number> totals;
  for (const Category& category : kCategories) {
    const std::vector<uint8_t> inside = Subject::of_category(category.name)->nodes_in(profile.tree);
    const auto add_up = [&]<class V>(const std::vector<V>& values) {
      V sum{};
      for (size_t row = 0; row < values.size(); ++row) sum += inside[at(profile.samples[row].node)] * values[row];
      return Number(sum);
    };
    totals.push_back(std::visit(add_up, column.values));
  }
  return totals;
}

}  // namespace ingle
