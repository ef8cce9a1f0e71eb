package library

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A line may be added to the recorded list, under a new version. None may ever be changed or removed.
func TestTheSharedLibraryExportsTheRecordedSymbols(t *testing.T) {
	p := newProject(t)
	want, err := os.ReadFile("exported_symbols.txt")
	p.check(err)
	got := p.run(`nm --dynamic --defined-only "$PREFIX/lib/libingle-delta.so" | awk '$2 != "A" { print $3 }' | sort`)
	if got != string(want) {
		t.Errorf("exported:\n%s\nrecorded:\n%s", got, want)
	}
}

func TestTheSharedLibraryHasItsSonameAndNeedsLittle(t *testing.T) {
	p := newProject(t)
	library, err := elf.Open(filepath.Join(prefix, "lib/libingle-delta.so"))
	p.check(err)
	defer library.Close()
	soname, err := library.DynString(elf.DT_SONAME)
	p.check(err)
	p.expectMatch(strings.Join(soname, " "), `^libingle-delta\.so\.1$`)
	needed, err := library.ImportedLibraries()
	p.check(err)
	for _, name := range needed {
		p.expectMatch(name, `^(libdeflate|libstdc\+\+|libc\+\+|libgcc_s|libm\.|libc\.|ld-)`)
	}
}

// An archive cannot hide its symbols from the program that links it, but they can stay out of that program's way.
func TestTheStaticLibraryDefinesOnlyItsOwnNames(t *testing.T) {
	p := newProject(t)
	symbols := p.run(`nm --demangle --extern-only --defined-only "$PREFIX/lib/libingle-delta.a"`)
	p.expectMatch(symbols, ` T ingle_delta_next\n`)
	for _, strong := range regexp.MustCompile(`(?m)^\w+ [TDBR] (.*)`).FindAllStringSubmatch(symbols, -1) {
		p.expectMatch(strong[1], `^(ingle_delta_|ingle::)`)
	}
}
