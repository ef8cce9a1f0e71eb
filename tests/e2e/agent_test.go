package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// countingTarget serves a mutex profile whose total is the square of the number of requests so far, so that no two
// deltas are equal. Once frozen it fails, and `served` stands still.
type countingTarget struct {
	url    string
	served atomic.Int64
	frozen atomic.Bool
}

func startCountingTarget(t *testing.T) *countingTarget {
	target := &countingTarget{}
	target.url = serveTarget(t, func(w http.ResponseWriter, r *http.Request) {
		if target.frozen.Load() || r.URL.Path != "/debug/pprof/mutex" {
			http.Error(w, "frozen", http.StatusServiceUnavailable)
			return
		}
		n := target.served.Add(1)
		_, _ = w.Write(oneSample("delay", "lock", int(n*n)))
	}).URL
	return target
}

func (c *countingTarget) awaitScrapes(t *testing.T, more int64) {
	t.Helper()
	goal := c.served.Load() + more
	eventually(t, "scrapes", func() bool { return c.served.Load() >= goal })
}

// freeze waits until the agent has dealt with every profile that was served, and returns their number.
func (c *countingTarget) freeze(t *testing.T, agent *process) int64 {
	t.Helper()
	c.frozen.Store(true)
	agent.awaitErrors(t, map[string]string{"shop": "frozen"})
	return c.served.Load()
}

func startForwarding(t *testing.T, server, spool, target string, flags ...string) *process {
	t.Helper()
	return start(t, ingleBinary(), append([]string{"agent", "--server", server, "--spool", spool, "--listen", "127.0.0.1:0",
		"--scrape", "shop=" + target, "--scrape-interval", "100ms"}, flags...)...)
}

// measured is the value of one line of /metrics, or 0 if there is no such line.
func (p *process) measured(t *testing.T, series string) float64 {
	t.Helper()
	line := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\S+)$`).FindSubmatch(p.get(t, "/metrics"))
	if line == nil {
		return 0
	}
	return must(strconv.ParseFloat(string(line[1]), 64))
}

// expectLastDeltas waits for the spool to empty. The server must then hold the deltas from scrape `first` to `last`.
func expectLastDeltas(t *testing.T, agent, server *process, first, last int64) {
	t.Helper()
	eventually(t, "the spool to empty", func() bool { return agent.measured(t, "ingle_spool_profiles") == 0 })
	report := server.top(t, `{service_name="shop",instance!=""}`, "mutex:delay")
	if report.Total != float64(last*last-first*first) || int64(report.Profiles) != last-first {
		t.Errorf("%v in %d profiles, want %d in %d", report.Total, report.Profiles, last*last-first*first, last-first)
	}
}

// startProxy stands before the server. `intercept` may answer by itself, and can call the server.
func startProxy(t *testing.T, server *process, intercept func(w http.ResponseWriter, r *http.Request, server http.Handler)) string {
	behind := httputil.NewSingleHostReverseProxy(must(url.Parse(server.url)))
	return serveTarget(t, func(w http.ResponseWriter, r *http.Request) { intercept(w, r, behind) }).URL
}

func TestTotalsAreExactThoughTheServerIsKilled(t *testing.T) {
	t.Parallel()
	target, data, spool := startCountingTarget(t), t.TempDir(), t.TempDir()
	// No other test listens on this loopback address, so the port stays free while the server is down.
	serve := func(address string) *process {
		return start(t, ingleBinary(), "serve", "--data", data, "--listen", address)
	}
	server := serve("127.0.0.77:0")
	agent := startForwarding(t, server.url, spool, target.url, "--delta-method", "compare")
	spooled := func() int { return len(must(filepath.Glob(spool + "/*.spool"))) }

	for outage := 0; outage < 3; outage++ {
		target.awaitScrapes(t, 3)
		server.kill()
		eventually(t, "profiles on disk", func() bool { return spooled() >= 4 })
		// The words depend on the moment of the kill: a refused connection, a reset one, or an empty reply.
		saysAway := regexp.MustCompile(`"forwarding":{"server":"` + regexp.QuoteMeta(server.url) + `","last_error":"[^"]`)
		eventually(t, "the agent to say that the server is away", func() bool { return saysAway.Match(agent.get(t, api("targets"))) })
		server = serve(strings.TrimPrefix(server.url, "http://"))
		eventually(t, "the spool to shrink", func() bool { return spooled() == 0 })
	}
	last := target.freeze(t, agent)
	expectLastDeltas(t, agent, server, 1, last)

	labels := fmt.Sprintf(`{scrape_job="shop",target=%q,profile="mutex"`, target.url)
	for series, want := range map[string]int64{
		`ingle_scrape_last_error` + labels + `,error="HTTP status 503: \"frozen\""}`: 1,
		`ingle_forwarded_profiles_total{result="accepted"}`:                          last - 1,
		`ingle_delta_profiles_total{method="fast"}`:                                  last,
		`ingle_delta_profiles_total{method="reference"}`:                             last,
		`ingle_delta_mismatches_total`:                                               0,
	} {
		if got := agent.measured(t, series); got != float64(want) {
			t.Errorf("%s is %v, want %d", series, got, want)
		}
	}
}

func TestOnlyTheServersOwnAnswerEndsADelivery(t *testing.T) {
	t.Parallel()
	target, server := startCountingTarget(t), startServer(t, t.TempDir())
	var requests atomic.Int64
	proxy := startProxy(t, server, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.URL.Path = strings.TrimPrefix(r.URL.Path, "/prefix")
		switch n := requests.Add(1); {
		case n == 2: // Stored, but the answer is lost.
			server.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		case n == 3:
			fmt.Fprint(w, "<html>Sign in</html>")
		case n == 4:
			w.WriteHeader(http.StatusBadRequest)
		case n > 4 && r.ContentLength > 500: // About two profiles.
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		default:
			server.ServeHTTP(w, r)
		}
	})
	agent := startForwarding(t, proxy+"/prefix/", t.TempDir(), target.url)
	eventually(t, "deliveries", func() bool { return requests.Load() > 10 })
	expectLastDeltas(t, agent, server, 1, target.freeze(t, agent))
	if server.measured(t, `ingle_profiles_total{source="agent",result="resend"}`) == 0 {
		t.Error("nothing was sent twice")
	}
}

func TestAFullSpoolKeepsTheNewestAcrossARestart(t *testing.T) {
	t.Parallel()
	target, server, spool := startCountingTarget(t), startServer(t, t.TempDir()), t.TempDir()
	away := serveTarget(t, http.NotFound).URL
	agent := startForwarding(t, away, spool, target.url, "--spool-limit", "20KiB")
	eventually(t, "drops", func() bool { return agent.measured(t, `ingle_spool_dropped_profiles_total{reason="full"}`) >= 3 })
	last := target.freeze(t, agent)
	agent.kill()

	expectLastDeltas(t, startForwarding(t, server.url, spool, target.url), server, last-5, last)
}

func TestAStoppedAgentLosesNothingToAHangingServer(t *testing.T) {
	t.Parallel()
	target, server, spool := startCountingTarget(t), startServer(t, t.TempDir()), t.TempDir()
	hanging := startProxy(t, server, func(_ http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		<-r.Context().Done()
	})
	agent := startForwarding(t, hanging, spool, target.url)
	target.awaitScrapes(t, 5)
	last := target.freeze(t, agent)
	check(agent.Process.Signal(syscall.SIGTERM))
	if err := agent.Wait(); err != nil {
		t.Fatalf("after SIGTERM: %v", err)
	}
	expectLastDeltas(t, startForwarding(t, server.url, spool, target.url), server, 1, last)
}

func TestEachTroubleOfTheAgentGetsOneSentence(t *testing.T) {
	t.Parallel()
	spool, server := t.TempDir(), serveTarget(t, http.NotFound).URL
	startForwarding(t, server, spool, server)
	agent := func(environment string, flags ...string) outcome {
		command := exec.Command(ingleBinary(), append([]string{"agent", "--listen", "127.0.0.1:0", "--spool", spool}, flags...)...)
		command.Env = []string{environment}
		return runCommand(command)
	}
	agent("INGLE_SERVER=").refusedWith(t, 2, "--server URL")
	agent("INGLE_SERVER="+server).refusedWith(t, 3, "another ingle is using the folder")
	agent("INGLE_SERVER="+server, "--spool-limit", "lots").refusedWith(t, 2, "--spool-limit takes a size")
	agent("INGLE_DELTA_METHOD=quick", "--server", server).refusedWith(t, 2, "INGLE_DELTA_METHOD")
}
