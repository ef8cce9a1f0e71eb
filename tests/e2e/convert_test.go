package e2e

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// hotProgram writes its own CPU profile.
const hotProgram = `package main

import (
	"hot/work"
	"os"
	"runtime/pprof"
)

func main() {
	pprof.StartCPUProfile(os.Stdout)
	defer pprof.StopCPUProfile()
	work.Run()
}
`

// Only a profile gets mix inlined: it is over the compiler's usual budget. The package imports nothing, since each
// new profile has all that a package imports compiled anew.
const hotPackage = `package work

func mix(x uint64) uint64 {
	for i := uint64(0); i < 4; i++ {
		x = x*31 + x>>3 ^ x<<5 + i
		x = x*37 + x>>7 ^ x<<9 + i
		x = x*41 + x>>11 ^ x<<13 + i
		x = x*43 + x>>15 ^ x<<17 + i
		x = x*47 + x>>19 ^ x<<21 + i
		x = x*53 + x>>23 ^ x<<25 + i
		x = x*59 + x>>27 ^ x<<29 + i
	}
	return x
}

var sink uint64

//go:noinline
func Run() {
	for i := 0; i < 5_000_000; i++ {
		sink = mix(sink)
	}
}
`

func TestMergedProfileGuidesTheGoCompiler(t *testing.T) {
	t.Parallel()
	version := must(exec.Command("go", "env", "GOVERSION").Output())
	if minor := regexp.MustCompile(`go1\.(\d+)`).FindSubmatch(version); minor != nil && must(strconv.Atoi(string(minor[1]))) < 21 {
		t.Skipf("profile-guided builds need Go 1.21, and this is %s", version)
	}
	folder := filepath.Dir(writeFile(t, "main.go", []byte(hotProgram)))
	check(os.WriteFile(filepath.Join(folder, "go.mod"), []byte("module hot\n\ngo 1.21\n"), 0o644))
	check(os.Mkdir(filepath.Join(folder, "work"), 0o755))
	check(os.WriteFile(filepath.Join(folder, "work", "work.go"), []byte(hotPackage), 0o644))
	inlinesMix := func(flags ...string) bool {
		build := exec.Command("go", append([]string{"build", "-gcflags=hot/work=-m"}, flags...)...)
		build.Dir = folder
		log, err := build.CombinedOutput()
		if err != nil {
			t.Fatalf("go build %v: %v\n%s", flags, err, log)
		}
		return bytes.Contains(log, []byte("inlining call to mix"))
	}
	if inlinesMix("-pgo=off", "-o", "hot") {
		t.Fatal("mix is inlined even without a profile")
	}

	record := func() string {
		return writeFile(t, "cpu.pb.gz", runCommand(exec.Command(filepath.Join(folder, "hot"))).succeeded(t))
	}
	merged := filepath.Join(folder, "default.pgo")
	ingle("convert", record(), record(), "-o", merged).succeeded(t)
	if !inlinesMix("-pgo="+merged, "./work") {
		t.Error("the merged profile did not get the hot call inlined")
	}

	server, stored := startServer(t, t.TempDir()), filepath.Join(t.TempDir(), "week.pgo")
	ingle("push", record(), record(), "--server", server.url, "--service", "hot").succeeded(t)
	ingle("convert", `{service_name="hot"}`, "--server", server.url, "--from", "now-7d", "-o", stored).succeeded(t)
	if !inlinesMix("-pgo="+stored, "./work") {
		t.Error("the stored profiles did not get the hot call inlined")
	}
}

func TestConvertToEachFormat(t *testing.T) {
	t.Parallel()
	example := startExample(t, "v1")
	var heap string
	topOf := func(file string, flags ...string) topReport {
		return decode[topReport](ingle(append([]string{"top", file, "--format", "json", "--limit", "0"}, flags...)...).succeeded(t))
	}
	eventually(t, "allocations", func() bool {
		heap = writeFile(t, "heap.pb.gz", example.get(t, "/debug/pprof/allocs?gc=1"))
		return topOf(heap, "--type", "alloc_space").Total > 0
	})
	want := topOf(heap, "--type", "alloc_objects")

	t.Run("the extension chooses the format, and the file reads back", func(t *testing.T) {
		for _, name := range []string{"a.folded", "a.collapsed.gz", "a.txt", "a.speedscope.json", "a.json.gz"} {
			output := filepath.Join(t.TempDir(), name)
			ingle("convert", heap, "--type", "alloc_objects", "-o", output).succeeded(t)
			if gzipped := bytes.HasPrefix(must(os.ReadFile(output)), []byte("\x1f\x8b")); gzipped != strings.HasSuffix(name, ".gz") {
				t.Errorf("%s: gzipped is %v", name, gzipped)
			}
			if got := topOf(output); got.Total != want.Total || !reflect.DeepEqual(got.costs(), want.costs()) {
				t.Errorf("%s reads back as %v, not %v", name, got, want)
			}
		}
	})

	t.Run("a format of one type says which it took, if there was a choice", func(t *testing.T) {
		if note := ingle("convert", heap, "--format", "svg").errors; !strings.Contains(note, "this is alloc_space; --type") {
			t.Errorf("the note is %q", note)
		}
		for _, flags := range [][]string{{"--format", "html"}, {"--format", "folded", "--type", "alloc_space"}} {
			if result := ingle(append([]string{"convert", heap}, flags...)...); result.status != 0 || result.errors != "" {
				t.Errorf("%v: status %d, and %q", flags, result.status, result.errors)
			}
		}
	})

	t.Run("rounding for pprof is not silent", func(t *testing.T) {
		if log := ingle("convert", heap, "--work", "1000000000000", "--format", "pprof").errors; !strings.Contains(log, "may vanish") {
			t.Errorf("the warnings are %q", log)
		}
	})

	t.Run("the server exports each format", func(t *testing.T) {
		server := startServer(t, t.TempDir())
		folded := strings.NewReader("main;parse 3\n")
		if status, body := statusAndBody(http.Post(server.url+"/ingest?name=shop&format=folded", "text/plain", folded)); status != http.StatusOK {
			t.Fatalf("status %d: %s", status, body)
		}
		for format, sign := range map[string]string{"folded": "main;parse ", "speedscope": `{"name":"parse"}`, "svg": "<title>parse (", "html": `"main","parse"`} {
			if body := server.get(t, api("export", "type", "cpu", "format", format)); !bytes.Contains(body, []byte(sign)) {
				t.Errorf("the %s export lacks %s", format, sign)
			}
		}
	})
}
