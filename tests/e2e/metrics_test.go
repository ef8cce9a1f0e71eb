package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"strings"
	"testing"
)

type metric struct{ Name, Unit, Kind string }

type metricTimeline struct {
	metric
	Step     float64
	Points   []struct{ Time, Value float64 }
	Warnings []string
}

func (p *process) metricTimeline(t *testing.T, name string, more ...string) metricTimeline {
	t.Helper()
	return decode[metricTimeline](p.get(t, api("metric-timeline", append(more, "name", name)...)))
}

func (p *process) awaitPoints(t *testing.T, name string, count int) (line metricTimeline) {
	t.Helper()
	eventually(t, "points of "+name, func() bool {
		line = p.metricTimeline(t, name, "step", "1")
		return len(line.Points) >= count
	})
	return line
}

func exampleWithMetrics(t *testing.T) string {
	return writeFile(t, "ingle.yaml", []byte(fmt.Sprintf(`
scrape_configs:
  - job_name: refserver
    scrape_interval: 2s
    static_configs: [{targets: [%q]}]
    metrics:
      requests: refserver_requests_total{endpoint=~"/.*"}
      latency: refserver_request_duration_seconds
      latency_p99: {selector: refserver_request_duration_seconds, quantile: 0.99}
      typo: refserver_request_total
`, startExample(t, "v2", "-rate", "50").url)))
}

// expectExampleMetrics takes the process that scrapes, and the one that stores.
func expectExampleMetrics(t *testing.T, scraper, server *process) {
	t.Helper()
	wanted := []metric{{"latency", "seconds", "average"}, {"latency_p99", "seconds", "average"}, {"requests", "count", "rate"}}
	for _, want := range wanted {
		line, highest := server.awaitPoints(t, want.Name, 4), 0.0
		for _, point := range line.Points {
			highest = math.Max(highest, point.Value)
		}
		if line.metric != want || highest <= 0 {
			t.Errorf("%s: %+v", want.Name, line)
		}
	}
	if got := decode[struct{ Metrics []metric }](server.get(t, api("metrics"))).Metrics; !reflect.DeepEqual(got, wanted) {
		t.Errorf("the metrics are %+v", got)
	}
	const advice = "typo: the target has no refserver_request_total (did you mean refserver_requests_total?)"
	if targets := scraper.get(t, api("targets")); !bytes.Contains(targets, []byte(advice)) {
		t.Errorf("the targets are %s", targets)
	}
	if types := server.get(t, api("types")); bytes.Contains(types, []byte("latency")) {
		t.Errorf("the types are %s", types)
	}
}

func TestTheExamplesMetricsAreKept(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := startServer(t, data, "--config", exampleWithMetrics(t))
	expectExampleMetrics(t, server, server)

	eventually(t, "the label endpoint", func() bool { return server.top(t, `{endpoint=~".+"}`, "cpu").Total > 0 })
	if line := server.metricTimeline(t, "requests", "query", `{endpoint=~".+"}`); len(line.Points) == 0 || len(line.Warnings) != 1 {
		t.Errorf("with a matcher on samples: %+v", line)
	}
	ingle("pin", "create", "kept", "refserver", "--server", server.url).succeeded(t)
	pinned := server.metricTimeline(t, "latency_p99", "query", "pin:kept")

	backup := t.TempDir()
	ingle("data", "backup", backup, "--data", data).succeeded(t)
	server.kill()
	for _, folder := range []string{data, backup} {
		server = startServer(t, folder)
		server.awaitPoints(t, "requests", 4)
		if got := server.metricTimeline(t, "latency_p99", "query", "pin:kept"); len(got.Points) == 0 || !reflect.DeepEqual(got, pinned) {
			t.Errorf("the pin had %+v, and has %+v", pinned, got)
		}
	}
	if table := ingle("history", "refserver", "--metric", "requests", "--server", server.url).succeeded(t); !bytes.Contains(table, []byte("/s ")) {
		t.Errorf("the history is\n%s", table)
	}
	ingle("history", "parse", "refserver", "--metric", "requests", "--server", server.url).refusedWith(t, 2, "one selector")
}

func TestAnAgentForwardsMetrics(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	agent := start(t, ingleBinary(), "agent", "--server", server.url, "--spool", t.TempDir(), "--listen", "127.0.0.1:0",
		"--config", exampleWithMetrics(t))
	expectExampleMetrics(t, agent, server)
}

func TestMetricsAreAskedForWithCredentialsAndGzip(t *testing.T) {
	t.Parallel()
	target := serveTarget(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/stats" || r.Header.Get("Authorization") != "Bearer word" || r.Header.Get("Accept-Encoding") != "gzip" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		page := gzip.NewWriter(w)
		fmt.Fprint(page, "pool_bytes{a=\"1\"} 1000\r\npool_bytes{a=\"2\"} 24\r\n# EOF\r\n")
		_ = page.Close()
	})
	server := startServer(t, t.TempDir(), "--config", writeFile(t, "ingle.yaml", []byte(fmt.Sprintf(`
scrape_configs:
  - {job_name: shop, scrape_interval: 200ms, bearer_token: word, metrics_path: /stats, metrics: {pool: pool_bytes},
     static_configs: [{targets: [%q]}]}
`, target.URL))))
	if line := server.awaitPoints(t, "pool", 2); line.metric != (metric{"pool", "bytes", "level"}) || math.Abs(line.Points[0].Value-1024) > 1e-6 {
		t.Errorf("got %+v", line)
	}
	if services := server.get(t, api("services")); !bytes.Contains(services, []byte(`"services":[]`)) {
		t.Errorf("metrics alone make a service: %s", services)
	}
}

func TestUploadsBringTheirRequests(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	post := func(parameters string) string {
		status, body := statusAndBody(http.Post(server.url+"/ingest?"+parameters, "", strings.NewReader("main;f 5\n")))
		return fmt.Sprintf("%d %s", status, body)
	}
	for parameters, want := range map[string]string{
		"name=posted&requests=250":     "200",
		"name=shop&requests=-1":        "400",
		"name=shop&requests=1.5":       "not a whole number of requests",
		"name=a{__name__=__metrics__}": "kept for scraped metrics",
	} {
		if got := post(parameters); !strings.Contains(got, want) {
			t.Errorf("%s: %s", parameters, got)
		}
	}
	file := writeFile(t, "cpu.folded", []byte("main;f 5\n"))
	push := func(service, requests string) outcome {
		return ingle("push", file, "--server", server.url, "--service", service, "--requests", requests)
	}
	push("pushed", "40").succeeded(t)
	push("idle", "0").succeeded(t)
	push("shop", "many").refusedWith(t, 2, "--requests")

	for service, rate := range map[string]float64{"posted": 25, "pushed": 4, "idle": 0} {
		line := server.metricTimeline(t, "requests", "query", fmt.Sprintf("{service_name=%q}", service))
		if len(line.Points) == 0 || math.Abs(line.Points[0].Value-rate) > 1e-6 {
			t.Errorf("%s: %+v", service, line)
		}
	}
	if line := server.metricTimeline(t, "latency"); len(line.Points) != 0 || len(line.Warnings) != 1 {
		t.Errorf("an unknown name gives %+v", line)
	}
}
