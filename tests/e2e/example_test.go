package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestScrapingTheExample(t *testing.T) {
	t.Parallel()
	v1, v2 := startExample(t, "v1", "-rate", "150"), startExample(t, "v2", "-rate", "150")
	config := fmt.Sprintf(`
scrape_configs:
  - job_name: refserver
    scrape_interval: 2s
    static_configs:
      - {targets: [%q], labels: {version: v1}}
      - {targets: [%q], labels: {version: v2}}
`, v1.url, v2.url)
	data := t.TempDir()
	server := startServer(t, data, "--config", writeFile(t, "ingle.yaml", []byte(config)))
	const old, fixed = `{service_name="refserver",version="v1"}`, `{service_name="refserver",version="v2"}`

	for _, sampleType := range []string{"cpu", "alloc_space", "inuse_space", "mutex:delay", "block:delay", "goroutine"} {
		eventually(t, sampleType+" from both versions", func() bool {
			report := server.top(t, "{}", sampleType)
			return report.Processes == 2 && report.Profiles >= 6 && report.Total > 0
		})
	}
	eventually(t, "the parser in a CPU profile", func() bool { return server.top(t, old, "cpu").costs()["main.parseRefs"].total > 0 })

	// From here on the data stands still, and is read by a server that has only the disk to go by.
	check(server.Process.Signal(syscall.SIGTERM))
	if err := server.Wait(); err != nil {
		t.Fatalf("after SIGTERM: %v", err)
	}
	server = startServer(t, data)

	t.Run("finds the allocation sites", func(t *testing.T) {
		before, after := server.top(t, old, "alloc_space"), server.top(t, fixed, "alloc_space")
		costs := before.costs()
		if costs["main.parseRefs"].total < before.Total/2 || costs["main.parseRefs"].self == 0 || costs["main.parseLine"].total == 0 {
			t.Errorf("the parser does not stand out in version 1: %+v", before.Functions[:5])
		}
		if left := after.costs()["main.parseLine"].total; left > costs["main.parseLine"].total/10 {
			t.Errorf("version 2 still allocates %.0f bytes in parseLine", left)
		}
	})

	t.Run("exports what go tool pprof agrees with", func(t *testing.T) {
		for _, sampleType := range []string{"cpu", "alloc_space", "mutex:delay"} {
			export := writeFile(t, "export.pb.gz", server.get(t, api("export", "type", sampleType)))
			expectPprofAgrees(t, server.top(t, "{}", sampleType), strings.TrimPrefix(sampleType, "mutex:"), export)
		}
	})

	t.Run("exports labels and lines", func(t *testing.T) {
		export := writeFile(t, "cpu.pb.gz", server.get(t, api("export", "query", old, "type", "cpu")))
		if tags := goToolPprof(t, "-tags", export); !strings.Contains(tags, "endpoint") {
			t.Errorf("no endpoint label in:\n%s", tags)
		}
		if lines := goToolPprof(t, "-top", "-lines", "-nodefraction=0", export); !strings.Contains(lines, "/v1/") {
			t.Errorf("no source lines in:\n%.400s", lines)
		}
	})

	t.Run("draws a timeline and a flame graph of the same data", func(t *testing.T) {
		type answer struct {
			Total  float64
			Nodes  struct{ Total []float64 }
			Series []struct {
				Labels map[string]string
				Points []struct{ Time, Value float64 }
			}
		}
		top := server.top(t, "{}", "cpu")
		if graph := decode[answer](server.get(t, api("flamegraph", "type", "cpu"))); graph.Nodes.Total[0] != top.Total {
			t.Errorf("the flame graph's root is %v, and the total %v", graph.Nodes.Total[0], top.Total)
		}
		timeline := decode[answer](server.get(t, api("timeline", "type", "cpu", "group_by", "version")))
		if timeline.Total != top.Total || len(timeline.Series) != 2 || timeline.Series[1].Labels["version"] != "v2" {
			t.Fatalf("timeline: %+v", timeline)
		}
		if age := time.Since(time.Unix(int64(timeline.Series[0].Points[0].Time), 0)); age < 0 || age > time.Hour {
			t.Errorf("the first point is %v old", age)
		}
	})
}
