package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"sort"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// discoverer is a server that scrapes by itself, or an agent and the server that it delivers to.
type discoverer struct {
	*process
	server *process
	folder string // Holds ingle.yaml.
}

const quickScrapes = "global: {scrape_interval: 200ms}\n"

func (d *discoverer) write(name, content string) {
	check(os.WriteFile(filepath.Join(d.folder, name), []byte(content), 0o644))
}

func startDiscoverer(t *testing.T, command, config string) *discoverer {
	t.Helper()
	d := &discoverer{folder: t.TempDir()}
	d.write("ingle.yaml", quickScrapes+config)
	path := filepath.Join(d.folder, "ingle.yaml")
	if command == "serve" {
		d.process = startServer(t, t.TempDir(), "--config", path)
		d.server = d.process
	} else {
		d.server = startServer(t, t.TempDir())
		d.process = start(t, ingleBinary(), "agent", "--server", d.server.url, "--listen", "127.0.0.1:0",
			"--spool", t.TempDir(), "--config", path)
	}
	return d
}

func forServerAndAgent(t *testing.T, test func(t *testing.T, command string)) {
	t.Parallel()
	for _, command := range []string{"serve", "agent"} {
		command := command
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			test(t, command)
		})
	}
}

type discoveryReport struct {
	Targets   []struct{ Labels map[string]string }
	Discovery []struct {
		Mechanism string
		LastError string `json:"last_error"`
	}
}

func (d *discoverer) report(t *testing.T) discoveryReport {
	return decode[discoveryReport](d.get(t, api("targets")))
}

func (d *discoverer) services(t *testing.T) []string {
	var names []string
	for _, target := range d.report(t).Targets {
		names = append(names, target.Labels["service_name"])
	}
	sort.Strings(names)
	return names
}

// awaitServices waits for exactly one target for each name. The names are sorted.
func (d *discoverer) awaitServices(t *testing.T, names ...string) {
	t.Helper()
	eventually(t, fmt.Sprint("the targets ", names), func() bool { return reflect.DeepEqual(d.services(t), names) })
}

// awaitSourceError waits for the error of the first source to hold the words or, if there are none, to end.
func (d *discoverer) awaitSourceError(t *testing.T, words string) {
	t.Helper()
	eventually(t, fmt.Sprintf("the discovery error %q", words), func() bool {
		last := d.report(t).Discovery[0].LastError
		return strings.Contains(last, words) && (last == "") == (words == "")
	})
}

// reload returns when the process has counted one more reload with this result.
func (d *discoverer) reload(t *testing.T, config, result string) {
	t.Helper()
	series := fmt.Sprintf("ingle_config_reloads_total{result=%q}", result)
	before := d.measured(t, series)
	d.write("ingle.yaml", quickScrapes+config)
	check(d.Process.Signal(syscall.SIGHUP))
	eventually(t, series, func() bool { return d.measured(t, series) > before })
}

// expectOneBaseline checks that all the target's growth since its first scrape is stored, once.
func (d *discoverer) expectOneBaseline(t *testing.T, service string, target *countingTarget) {
	t.Helper()
	target.awaitScrapes(t, 2)
	target.frozen.Store(true)
	eventually(t, "every delta of "+service, func() bool {
		n := float64(target.served.Load())
		return d.server.top(t, fmt.Sprintf("{service_name=%q}", service), "delay").Total == n*n-1
	})
}

// targetGroup is both JSON and YAML.
func targetGroup(service string, target *countingTarget) string {
	return fmt.Sprintf(`{"targets": [%q], "labels": {"service_name": %q}}`, strings.TrimPrefix(target.url, "http://"), service)
}

func TestFileDiscovery(t *testing.T) {
	forServerAndAgent(t, func(t *testing.T, command string) {
		shop, till := startCountingTarget(t), startCountingTarget(t)
		d := startDiscoverer(t, command, `
scrape_configs:
  - job_name: files
    file_sd_configs: [{files: ["*.json", "*.yml"]}]
    relabel_configs:
      - {source_labels: [service_name], regex: secret, action: drop}
      - {source_labels: [__meta_filepath], regex: '.*/(\w+)\.\w+', target_label: file}
`)
		d.write("first.json", "["+targetGroup("shop", shop)+","+targetGroup("secret", till)+"]")
		d.awaitServices(t, "shop")
		if labels := d.report(t).Targets[0].Labels; labels["file"] != "first" || len(labels) != 3 {
			t.Errorf("the labels are %v", labels)
		}
		shop.awaitScrapes(t, 2)

		d.write("first.json", "[\n{\"targets\": [")
		d.awaitSourceError(t, "first.json line 2: this is not valid JSON")
		d.write("second.yml", "- "+targetGroup("till", till))
		d.awaitServices(t, "shop", "till")
		if d.measured(t, `ingle_discovery_failures_total{scrape_job="files",mechanism="file"}`) == 0 {
			t.Error("the failure was not counted")
		}

		d.write("first.json", "["+targetGroup("shop", shop)+"]")
		d.awaitSourceError(t, "")
		check(os.Remove(filepath.Join(d.folder, "second.yml")))
		d.awaitServices(t, "shop")
		d.expectOneBaseline(t, "shop", shop)
	})
}

func TestHTTPDiscovery(t *testing.T) {
	forServerAndAgent(t, func(t *testing.T, command string) {
		shop, till := startCountingTarget(t), startCountingTarget(t)
		var answer atomic.Value
		answer.Store("[" + targetGroup("shop", shop) + "]")
		source := serveTarget(t, func(w http.ResponseWriter, r *http.Request) {
			body := answer.Load().(string)
			if body == "down" || r.Header.Get("Authorization") != "Bearer key" ||
				r.Header.Get("X-Prometheus-Refresh-Interval-Seconds") != "0.1" {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			fmt.Fprint(w, body)
		})
		d := startDiscoverer(t, command, fmt.Sprintf(`
limits: {max_body_bytes: 64KiB}
scrape_configs:
  - {job_name: web, http_sd_configs: [{url: %q, refresh_interval: 100ms, bearer_token: key}]}
`, source.URL))
		d.awaitServices(t, "shop")
		shop.awaitScrapes(t, 2)

		for body, words := range map[string]string{
			"down": "HTTP status 503", "<html>": "not valid JSON", "": "it is empty",
			"[]" + strings.Repeat(" ", 70_000): "max_body_bytes",
		} {
			answer.Store(body)
			d.awaitSourceError(t, words)
			d.awaitServices(t, "shop")
		}

		answer.Store("[" + targetGroup("till", till) + "," + targetGroup("shop", shop) + "]")
		d.awaitServices(t, "shop", "till")
		d.awaitSourceError(t, "")
		d.expectOneBaseline(t, "shop", shop)
		answer.Store("[]")
		d.awaitServices(t)
	})
}

func TestReloadOnSIGHUP(t *testing.T) {
	forServerAndAgent(t, func(t *testing.T, command string) {
		fixed, found, old, added := startCountingTarget(t), startCountingTarget(t), startCountingTarget(t), startCountingTarget(t)
		// It answers once, so after a reload only what was handed over can keep its target.
		var asked atomic.Bool
		source := serveTarget(t, func(w http.ResponseWriter, r *http.Request) {
			if asked.Swap(true) {
				<-r.Context().Done()
			}
			fmt.Fprint(w, "["+targetGroup("found", found)+"]")
		})
		job := func(name string, target *countingTarget) string {
			return fmt.Sprintf("- {job_name: %s, static_configs: [{targets: [%q]}]}\n", name, target.url)
		}
		staying := fmt.Sprintf("scrape_configs:\n- {job_name: web, http_sd_configs: [{url: %q}]}\n", source.URL) + job("fixed", fixed)
		d := startDiscoverer(t, command, staying+job("old", old))
		for _, target := range []*countingTarget{fixed, found, old} {
			target.awaitScrapes(t, 2)
		}

		d.reload(t, staying+job("added", added), "ok")
		d.awaitServices(t, "added", "fixed", "found")
		added.awaitScrapes(t, 2)
		last := old.served.Load()

		d.reload(t, "scrape_configs: [{job_name: a, relabel_configs: [{action: none}]}]", "failed")
		d.awaitServices(t, "added", "fixed", "found")
		added.awaitScrapes(t, 4)
		if old.served.Load() > last+1 { // One request may have been on its way.
			t.Error("the removed target is still scraped")
		}
		d.expectOneBaseline(t, "fixed", fixed)
		d.expectOneBaseline(t, "found", found)
	})
}

func TestAHangingSourceDelaysNothing(t *testing.T) {
	forServerAndAgent(t, func(t *testing.T, command string) {
		shop := startCountingTarget(t)
		hanging := serveTarget(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		d := startDiscoverer(t, command, fmt.Sprintf(`
scrape_configs:
  - job_name: mixed
    http_sd_configs: [{url: %[1]q, refresh_interval: 1h}]
    kubernetes_sd_configs: [{role: pod, api_server: %[1]q}]
    file_sd_configs: [{files: [late.yml]}]
`, hanging.URL))
		d.awaitSourceError(t, "there is no file")
		d.write("late.yml", "- "+targetGroup("shop", shop))
		d.expectOneBaseline(t, "shop", shop)

		check(d.Process.Signal(syscall.SIGTERM))
		ended := make(chan error, 1)
		go func() { ended <- d.Wait() }()
		eventually(t, "the process to end", func() bool { return len(ended) == 1 })
		check(<-ended)
	})
}
