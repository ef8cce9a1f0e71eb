package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

type foundLeak struct {
	Function, Type, File string
	Line                 int
	Growth               float64 `json:"growth_per_hour"`
	FirstVersion         string  `json:"first_version"`
	Processes            []struct {
		Labels map[string]string
		Points []struct{ Time, Value float64 }
	}
	Evidence struct {
		Query        string
		Base, Target struct{ From, To float64 }
	}
}

type leakReport struct {
	Leaks     []foundLeak
	Processes int
	Warnings  []string
	History   struct {
		Enough     bool
		Have, Need float64
		Message    string
	}
}

func (r leakReport) find(function string) *foundLeak {
	for i, leak := range r.Leaks {
		if strings.HasSuffix(leak.Function, function) {
			return &r.Leaks[i]
		}
	}
	return nil
}

func (r leakReport) hasBothOfTheExample() bool {
	return r.find(".remember") != nil && r.find(".awaitReview") != nil
}

func leaksIn(t *testing.T, arguments ...string) leakReport {
	t.Helper()
	return decode[leakReport](ingle(append([]string{"leaks", "--format", "json"}, arguments...)...).succeeded(t))
}

func expectTheExamplesLines(t *testing.T, report leakReport) {
	t.Helper()
	source := strings.Split(string(must(os.ReadFile("../../examples/refserver/internal/leaky/leaky.go"))), "\n")
	for function, want := range map[string][2]string{
		".remember":    {"inuse_space", "This line leaks memory."},
		".awaitReview": {"goroutine", "This line leaks goroutines."},
	} {
		leak := report.find(function)
		if leak == nil {
			t.Fatalf("no leak in %s: %+v", function, report)
		}
		if leak.Type != want[0] || filepath.Base(leak.File) != "leaky.go" || !strings.HasSuffix(source[leak.Line-1], want[1]) {
			t.Errorf("%s is at the wrong place: %+v", function, *leak)
		}
		if points := leak.Processes[0].Points; leak.Growth <= 0 || points[len(points)-1].Value <= points[0].Value {
			t.Errorf("%s does not grow: %+v", function, *leak)
		}
	}
	if cache := report.find(".cacheRecent"); cache != nil {
		t.Errorf("the cache is taken for a leak: %+v", *cache)
	}
}

func TestTheLeakingExample(t *testing.T) {
	t.Parallel()

	t.Run("scraped", func(t *testing.T) {
		leaking, healthy := startExample(t, "v1", "-leak", "-rate", "150"), startExample(t, "v2")
		server := startServer(t, t.TempDir(), "--config", writeFile(t, "ingle.yaml", []byte(fmt.Sprintf(`
scrape_configs:
  - job_name: refserver
    scrape_interval: 1s
    static_configs:
      - {targets: [%q], labels: {version: v1}}
      - {targets: [%q], labels: {version: v2}}
`, leaking.url, healthy.url))))
		var report leakReport
		eventually(t, "both leaks", func() bool {
			time.Sleep(250 * time.Millisecond)
			report = decode[leakReport](server.get(t, api("leaks")))
			return report.hasBothOfTheExample()
		})
		expectTheExamplesLines(t, report)
		if held := server.top(t, "{}", "inuse_space", "at", "last").costs(); held["ingle.example/refserver/internal/leaky.(*Auditor).cacheRecent"].self < 1<<20 {
			t.Errorf("the cache is not in the profile: %v", held)
		}
		leak := report.find(".remember")
		if len(leak.Processes) != 1 || leak.FirstVersion != "v1" || report.Processes != 2 {
			t.Errorf("it is not put down to the one process: %+v", report)
		}
		if report.History.Enough || report.History.Need != 3600 {
			t.Errorf("a few seconds pass for enough history: %+v", report.History)
		}
		heldIn := func(from, to float64) float64 {
			return server.top(t, leak.Evidence.Query, leak.Type, "from", fmt.Sprintf("%.3f", from), "to", fmt.Sprintf("%.3f", to)).costs()[leak.Function].total
		}
		if base, target := leak.Evidence.Base, leak.Evidence.Target; heldIn(base.From, base.To) >= heldIn(target.From, target.To) {
			t.Errorf("the evidence shows no growth: %+v", leak.Evidence)
		}
	})

	// The test makes the requests itself, so the files do not depend on how busy the machine is.
	t.Run("in a folder", func(t *testing.T) {
		example, folder := startExample(t, "v2", "-leak", "-rate", "0"), t.TempDir()
		for round := 0; round < 12; round++ {
			check(os.WriteFile(fmt.Sprintf("%s/heap-%d.pb.gz", folder, round), example.get(t, "/debug/pprof/heap?gc=1"), 0o644))
			check(os.WriteFile(fmt.Sprintf("%s/stacks-%d.pb.gz", folder, round), example.get(t, "/debug/pprof/goroutine"), 0o644))
			for request := 0; request < 400; request++ {
				example.get(t, "/resolve?branch=main")
			}
		}
		expectTheExamplesLines(t, leaksIn(t, folder))
		text := string(ingle("leaks", folder).succeeded(t))
		for _, words := range []string{"leaky.go:", "an hour in each process", "█", "heap-*", "a cache that is still filling"} {
			if !strings.Contains(text, words) {
				t.Errorf("no %q in:\n%s", words, text)
			}
		}
	})

	t.Run("live", func(t *testing.T) {
		example := startExample(t, "v2", "-leak", "-rate", "600")
		var report leakReport
		eventually(t, "both leaks", func() bool {
			report = leaksIn(t, example.url, "--duration", "3s")
			return report.hasBothOfTheExample()
		})
		expectTheExamplesLines(t, report)
	})
}

// foldedHeap has a leak of 1 MB a step, and a cache that is full after two.
func foldedHeap(step int) []byte {
	cache := 50_000_000
	if step < 2 {
		cache = step * 25_000_000
	}
	return []byte(fmt.Sprintf("main;load 40000000\nmain;serve;fill %d\nmain;serve;keep %d\n", cache, 1_000_000*(step+1)))
}

func TestLeaksInFoldedFiles(t *testing.T) {
	t.Parallel()
	folderOf := func(count int, name func(step int) string) string {
		folder := t.TempDir()
		for step := 0; step < count; step++ {
			path := filepath.Join(folder, name(step))
			check(os.WriteFile(path, foldedHeap(step), 0o644))
			check(os.Chtimes(path, time.Unix(1_700_000_000, 0), time.Unix(1_700_000_000, 0)))
		}
		return folder
	}
	numbered := func(step int) string { return fmt.Sprintf("heap%d.txt", step) }
	expectGrowth := func(report leakReport, growth float64) {
		t.Helper()
		if len(report.Leaks) != 1 || report.Leaks[0].Function != "keep" || report.Leaks[0].Growth < 0.99*growth || report.Leaks[0].Growth > 1.01*growth {
			t.Errorf("got %+v, want keep alone at %v an hour", report, growth)
		}
	}

	expectGrowth(leaksIn(t, folderOf(6, func(step int) string { return fmt.Sprintf("heap-20260301T12%d0Z.txt", step) })), 6e6)
	expectGrowth(leaksIn(t, folderOf(12, numbered), "--interval", "30m"), 2e6)
	undated := leaksIn(t, folderOf(12, numbered))
	expectGrowth(undated, 1e6)
	if len(undated.Warnings) != 1 || !strings.Contains(undated.Warnings[0], "--interval") {
		t.Errorf("the guess at the time is not told: %q", undated.Warnings)
	}

	withNotes := folderOf(6, numbered)
	check(os.WriteFile(filepath.Join(withNotes, "notes.md"), []byte("# Taken on Monday\n"), 0o644))
	if report := leaksIn(t, withNotes, "--interval", "1h"); len(report.Leaks) != 1 || !strings.Contains(fmt.Sprint(report.Warnings), "notes.md") {
		t.Errorf("with a stray file: %+v", report)
	}
	if text := string(ingle("leaks", folderOf(2, numbered)).succeeded(t)); !strings.Contains(text, "at least 4 snapshots of one process, and has 2") {
		t.Errorf("with two files: %s", text)
	}
	ingle("leaks", filepath.Join(withNotes, "notes.md")).refusedWith(t, 3, "notes.md")
	ingle("leaks", withNotes, filepath.Join(withNotes, "missing")).refusedWith(t, 3, "missing")
	ingle("leaks", withNotes, "--from", "now-1h").refusedWith(t, 2, "go with a selector")
	ingle("leaks", withNotes, "--interval", "soon").refusedWith(t, 2, "--interval")
	ingle("leaks", "../data/legacy-pprof/go-mutex.pb.gz").refusedWith(t, 3, "no memory in use and no goroutines")
	ingle("leaks", "../data/legacy-pprof/go-heap.pb.gz", "--type", "alloc_space").refusedWith(t, 2, "adds up over time")
}

func TestLeaksInUploads(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	began := time.Now().Add(-7 * time.Hour).Unix()
	upload := func(step int) {
		from := began + int64(step)*1200
		address := fmt.Sprintf("%s/ingest?name=shop.inuse_space%%7Bpod=a%%7D&from=%d&until=%d", server.url, from, from+10)
		if status, body := statusAndBody(http.Post(address, "text/plain", strings.NewReader(string(foldedHeap(step))))); status != http.StatusOK {
			t.Fatalf("status %d: %s", status, body)
		}
	}
	upload(0)
	upload(1)
	if early := leaksIn(t, "shop", "--server", server.url); early.History.Enough || early.History.Have != 2400 || early.History.Need != 6000 || len(early.Leaks) > 0 {
		t.Errorf("after two profiles: %+v", early)
	}
	for step := 2; step < 18; step++ {
		upload(step)
	}
	report := leaksIn(t, "shop", "--server", server.url)
	if !report.History.Enough || len(report.Leaks) != 1 || report.Leaks[0].Function != "keep" || int(report.Leaks[0].Growth+0.5) != 3_000_000 {
		t.Errorf("after six hours: %+v", report)
	}
	ingle("leaks", "shop", "--server", server.url, "--duration", "1m").refusedWith(t, 2, "not with a selector")
}
