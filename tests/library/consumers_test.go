package library

import (
	"path/filepath"
	"testing"
)

// A pprof file with one sample, whose alloc_objects is below 128.
func allocations(count byte) string {
	const sampleType, stringTable = "\x0a\x04\x08\x01\x10\x02", "\x32\x00\x32\x0dalloc_objects\x32\x05count"
	const location = "\x22\x04\x08\x01\x18\x07"
	return sampleType + "\x12\x04\x08\x01\x10" + string([]byte{count}) + location + stringTable
}

// expectDelta runs one of the manual's programs on two profiles with a damaged one between them.
func (p project) expectDelta(program string) {
	p.Helper()
	p.write("first", allocations(5))
	p.write("damaged", allocations(9)[:8])
	p.write("second", allocations(47))
	p.expectMatch(p.run("gzip -f second; "+program+" first damaged second.gz 2>&1 >delta"), `^damaged: at byte 6: `)
	p.expectMatch(p.run("go tool pprof -symbolize=none -raw delta"), `alloc_objects/count\s+42:`)
}

func TestCThroughPkgConfig(t *testing.T) {
	p := newProject(t, "main.c")
	p.run(p.snippet("build-c"))
	p.expectDelta("./shared")
	p.expectDelta("./static")
	p.expectMatch(p.run("readelf --dynamic shared static | grep -c libingle-delta"), `^1\n`)
	p.run("cc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only main.c $(pkg-config --cflags ingle-delta)")
}

func TestCLinkedFullyStatically(t *testing.T) {
	p := newProject(t, "main.c")
	if !filepath.IsAbs(p.run("cc -print-file-name=libdeflate.a")) {
		t.Skip("this system has no static libdeflate")
	}
	p.run("cc -static main.c -o alone $(pkg-config --static --cflags --libs ingle-delta)")
	p.expectDelta("./alone")
}

func TestCppThroughCMake(t *testing.T) {
	p := newProject(t, "main.cc")
	p.write("CMakeLists.txt", p.snippet("CMakeLists.txt")+`
target_compile_options(example PRIVATE -std=c++17 -fno-exceptions -pedantic -Wall -Wextra -Werror)
add_executable(static main.cc)
target_link_libraries(static PRIVATE Ingle::delta_static)`)
	p.run("cmake -B build -G Ninja -DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON && cmake --build build")
	p.expectDelta("build/example")
	p.expectDelta("build/static")
}
