package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func topOfFiles(t *testing.T, sampleType string, files ...string) topReport {
	t.Helper()
	return decode[topReport](ingle(append([]string{"top", "--format", "json", "--limit", "0", "--type", sampleType}, files...)...).succeeded(t))
}

func gunzip(data []byte) []byte { return must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data))))) }

// growingHeaps saves successive heap profiles of one process, each with more allocated than the last.
func growingHeaps(t *testing.T, example *process, count int) (files []string) {
	last := 0.0
	eventually(t, "the heap to grow", func() bool {
		file := writeFile(t, "heap.pb.gz", example.get(t, "/debug/pprof/allocs"))
		if total := topOfFiles(t, "alloc_space", file).Total; total > last {
			files, last = append(files, file), total
		}
		return len(files) == count
	})
	return files
}

func TestCommandsOnRealProfiles(t *testing.T) {
	t.Parallel()
	example := startExample(t, "v1", "-rate", "200")
	cpu := writeFile(t, "cpu.pb.gz", example.get(t, "/debug/pprof/profile?seconds=1"))
	heaps := growingHeaps(t, example, 4)
	live := topOfFiles(t, "alloc_space", example.url+"/debug/pprof/allocs")
	ingle("top", example.url).refusedWith(t, 3, "404; give a profile's path")
	example.kill()
	allocated := func(file string) float64 { return topOfFiles(t, "alloc_space", file).Total }

	t.Run("top agrees with pprof", func(t *testing.T) {
		expectPprofAgrees(t, topOfFiles(t, "cpu", cpu), "cpu", cpu)
		expectPprofAgrees(t, topOfFiles(t, "alloc_space", heaps...), "alloc_space", heaps...)
	})

	t.Run("top reads plain files, standard input, folders and endpoints", func(t *testing.T) {
		want := ingle("top", cpu).succeeded(t)
		piped := exec.Command(ingleBinary(), "top", "-")
		piped.Stdin = bytes.NewReader(gunzip(must(os.ReadFile(cpu))))
		for _, got := range []outcome{runCommand(piped), ingle("top", filepath.Dir(cpu))} {
			if !bytes.Equal(got.succeeded(t), want) || strings.Contains(got.output, "\x1b") {
				t.Errorf("got:\n%s\nwant:\n%s", got.output, want)
			}
		}
		if live.Total < allocated(heaps[3]) {
			t.Errorf("the live endpoint gave only %.0f bytes", live.Total)
		}
	})

	t.Run("convert writes what pprof agrees with", func(t *testing.T) {
		for name, gzipped := range map[string]bool{"merged.pb.gz": true, "merged.pb": false} {
			merged := filepath.Join(t.TempDir(), name)
			ingle(append([]string{"convert", "-o", merged}, heaps...)...).succeeded(t)
			if bytes.HasPrefix(must(os.ReadFile(merged)), []byte{0x1f, 0x8b}) != gzipped {
				t.Errorf("%s: gzipped should be %v", name, gzipped)
			}
			expectPprofAgrees(t, topOfFiles(t, "alloc_space", heaps...), "alloc_space", merged)
		}
	})

	t.Run("convert keeps addresses, inlining, lines and labels", func(t *testing.T) {
		copied := writeFile(t, "copy.pb.gz", ingle("convert", cpu, "--format", "pprof").succeeded(t))
		for _, view := range [][]string{{"-top", "-addresses", "-nodefraction=0"}, {"-tags"}} {
			if got, want := goToolPprof(t, append(view, copied)...), goToolPprof(t, append(view, cpu)...); got != want {
				t.Errorf("pprof %v of the copy:\n%.600s\nof the original:\n%.600s", view, got, want)
			}
		}
	})

	t.Run("delta orders its inputs, and the methods agree", func(t *testing.T) {
		reports := map[string]topReport{}
		for _, method := range []string{"fast", "reference", "compare"} {
			out := t.TempDir()
			ingle("delta", heaps[2], heaps[0], heaps[3], heaps[1], "--out-dir", out, "--method", method).succeeded(t)
			if got, want := allocated(filepath.Join(out, "2.pb.gz")), allocated(heaps[2])-allocated(heaps[1]); got != want {
				t.Errorf("%s: delta 2 has %.0f bytes, want %.0f", method, got, want)
			}
			reports[method] = topOfFiles(t, "alloc_space", out)
			expectPprofAgrees(t, reports[method], "alloc_space", must(filepath.Glob(out+"/*"))...)
		}
		if !reflect.DeepEqual(reports["fast"], reports["reference"]) {
			t.Error("the methods differ")
		}
	})

	t.Run("a damaged profile costs only its own delta", func(t *testing.T) {
		whole := gunzip(must(os.ReadFile(heaps[1])))
		cut, out := writeFile(t, "cut.pb", whole[:len(whole)-3]), t.TempDir()
		ingle("delta", heaps[0], heaps[1], "--out-dir", out).succeeded(t) // Leaves a file that must not stay.
		ingle("delta", heaps[0], cut, heaps[2], "--out-dir", out).refusedWith(t, 3, "cut.pb: at byte ")
		if got, want := allocated(out), allocated(heaps[2])-allocated(heaps[0]); got != want {
			t.Errorf("got %.0f bytes, want %.0f", got, want)
		}
	})

	t.Run("delta takes Go's text, names another format, and warns of old results", func(t *testing.T) {
		mutex := func(cycles, count int) string {
			return writeFile(t, "mutex.txt", []byte(fmt.Sprintf("--- mutex:\ncycles/second=1000000000\nsampling period=1\n%d %d @ 0x10 0x20\n", cycles, count)))
		}
		out := t.TempDir()
		ingle("delta", mutex(100, 1), mutex(700, 4), mutex(900, 9), "--out-dir", out).succeeded(t)
		expectEqual(t, "the contentions", topOfFiles(t, "contentions", out).Total, 8)
		if again := ingle("delta", heaps[0], heaps[1], "--out-dir", out); !strings.Contains(again.errors, "2.pb.gz and any later") {
			t.Errorf("got %+v", again)
		}
		ingle("delta", heaps[0], writeFile(t, "a.folded", []byte("main;f 3\n")), "--out-dir", t.TempDir()).
			refusedWith(t, 3, "it has the format folded")
	})

	t.Run("mistakes get one line and the right status", func(t *testing.T) {
		ingle("top", cpu, "gone.pb.gz").refusedWith(t, 3, "cannot read gone.pb.gz: No such file")
		ingle("top", cpu, writeFile(t, "notes.txt", []byte("hello"))).refusedWith(t, 3, "notes.txt: this text is in no format")
		ingle("top", example.url).refusedWith(t, 3, "cannot connect")
		ingle("top", cpu, "--type", "cpus").refusedWith(t, 2, "did you mean cpu?")
		ingle("top", cpu, "--limit", "-1").refusedWith(t, 2, "--limit")
		ingle("tpo", cpu).refusedWith(t, 2, "did you mean top?")
		ingle("convert", cpu).refusedWith(t, 2, "give --format")
		ingle("delta", cpu, "--out-dir", t.TempDir()).refusedWith(t, 2, "two profiles")
	})
}
