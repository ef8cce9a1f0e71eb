#include "analysis/framework.h"

#include "base/pattern.h"
#include "symbols/place.h"

namespace ingle {
namespace {

// Where toolchains and package managers keep their code. Go's -trimpath leaves only the "@v1.2.3" of the module cache.
constexpr std::string_view kFiles =
    R"((^|/)(pkg/mod|vendor|third_party|node_modules|(site|dist)-packages|gems|\.cargo/(registry|git)|\.julia/packages)/)"
    R"(|@v\d+\.\d+\.\d+[^/]*/|^node:|^<(frozen|internal:)|/lib/(python|ruby/)\d|^/rustc/|/julia/(base|stdlib)/)"
    R"(|^/usr/(include|lib)/|/share/julia/|^\./\w+\.jl$)"  // Julia gives the files of its Base with no folder.
    R"(|(^|/src/)(runtime|internal/\w+)/\w+\.s$)"          // Some of Go's assembly has no package in its name.
    R"(|^@(Base|Core|Compiler|Random|LinearAlgebra|SparseArrays|Statistics|Dates|Printf|REPL|Profile|Distributed)/)";

// In turn: Go, the JVM, .NET, C++ and Rust, and native runtimes and the kernel.
constexpr std::string_view kNames =
    R"(^(archive|compress|container|crypto|database|encoding|hash|html|image|internal|io|log|math|mime|net|os|path)"
    R"(|regexp|runtime|sync|text|unicode|bufio|bytes|cmp|context|errors|fmt|iter|maps|reflect|slices|sort|strconv)"
    R"(|strings|syscall|testing|time|unique|weak|vendor)(/[\w.-]+)*\.[\w(])"
    R"(|^(google\.golang\.org|golang\.org/x)/)"
    R"(|^(javax?|jakarta|jdk|sun|scala|kotlinx?|akka|reactor|com[./](sun|fasterxml|google[./](common|protobuf)))"
    R"(|io[./](netty|grpc|vertx|undertow|quarkus)|org[./](apache|springframework|eclipse|hibernate|glassfish))[./])"
    R"(|^(System|Microsoft)\.)"
    R"(|^<?((void|bool|int|auto) )?(std|core|alloc|tokio|hyper|tower|axum|futures\w*|__gnu_cxx|boost|absl|grpc\w*)::)"
    R"(([\w:~]+ ?($|[<(\[{])|operator|[\w:]+ as ))"
    R"(|^(v8::|node::|Builtins_|RegExp: |_?Py[A-Z_]|rb_|vm_|_?i?jl_|__libc_|__GI_|_start$|start_thread$|_*clone3?$)|_\[k\]$)";

constexpr std::string_view kBinaries = R"(^(/usr)?/lib(64)?/.*\.so|^\[(kernel|vdso)|vmlinux|libjvm\.so$)";

}  // namespace

bool is_framework(const CallTree& tree, FrameId frame) {
  static const Pattern kFilePattern = *Pattern::compile(kFiles);
  static const Pattern kNamePattern = *Pattern::compile(kNames);
  static const Pattern kBinaryPattern = *Pattern::compile(kBinaries);
  return kNamePattern.matches(tree.function_name(frame)) || kFilePattern.matches(place_of(tree, frame).file) ||
         kBinaryPattern.matches(tree.text(tree.mapping(tree.frame(frame).mapping).file));
}

}  // namespace ingle
