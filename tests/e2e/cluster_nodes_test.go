package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"
)

func (p *process) expectAnswer(t *testing.T, method, path string, status int, words string) {
	t.Helper()
	got, body := statusAndBody(http.DefaultClient.Do(must(http.NewRequest(method, p.url+path, nil))))
	if got != status || !strings.Contains(string(body), words) {
		t.Errorf("%s %s: status %d: %s; want %d with %q", method, path, got, body, status, words)
	}
}

func (p *process) awaitReadiness(t *testing.T, words string) {
	t.Helper()
	eventually(t, words, func() bool {
		status, body := statusAndBody(http.Get(p.url + "/ready"))
		return string(body) == words+"\n" && (status == http.StatusOK) == (words == "ready")
	})
}

// awaitShares waits until the node shows that each of those nodes scrapes that many targets, and no other any.
func (p *process) awaitShares(t *testing.T, wanted map[string]int) (nodeOfJob map[string]string) {
	t.Helper()
	eventually(t, fmt.Sprint("the shares ", wanted), func() bool {
		shares := map[string]int{}
		nodeOfJob = map[string]string{}
		for _, target := range decode[struct{ Targets []struct{ Job, Node string } }](p.patientGet(t, api("targets"))).Targets {
			shares[target.Node]++
			nodeOfJob[target.Job] = target.Node
		}
		return reflect.DeepEqual(shares, wanted)
	})
	return nodeOfJob
}

func TestClusterNodesTakeRequestsInTurn(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	a, b := c.startNode(t, "a"), c.startNode(t, "b")
	for i, minute := range []int{1, 2, 4, 3} {
		upload := ddUpload{minute: minute, files: map[string][]byte{"mutex.pprof": ddDelay(5e6 + 60*minute)}}
		[]*process{a, b}[i%2].storeDatadog(t, upload)
		[]*process{b, a}[i%2].storeDatadog(t, upload)
	}
	a.expectAnswer(t, "POST", "/api/v1/pins?name=kept", http.StatusOK, "kept")
	b.expectAnswer(t, "POST", "/api/v1/pins?name=kept", http.StatusBadRequest, "already")
	for _, node := range []*process{a, b} {
		node.expectLevel(t, "mutex:delay", 180, 1)
		node.expectAnswer(t, "GET", api("top", "query", "pin:kept", "type", "mutex:delay"), http.StatusOK, `"total":180`)
		eventually(t, "the problems of both nodes", func() bool {
			return strings.Contains(string(node.get(t, api("ingest-problems"))), `"reason":"late_cumulative","count":4`)
		})
	}
}

func startSharedTargets(t *testing.T, count int) (targets []*countingTarget, flags []string) {
	flags = []string{"--scrape-interval", "200ms"}
	for i := 0; i < count; i++ {
		targets = append(targets, startCountingTarget(t))
		flags = append(flags, "--scrape", fmt.Sprintf("job%d=%s", i, targets[i].url))
	}
	return targets, flags
}

// No lease runs out in this test, so whatever moves was handed over.
func TestClusterTargetsAreSharedEvenlyAndHandedOver(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	targets, flags := startSharedTargets(t, 6)
	flags = append(flags, "--lease", "1h")
	reader := c.startNode(t, "reader", append(flags, "--role", "query")...)
	a := c.startNode(t, "a", flags...)
	c.startNode(t, "b", flags...)
	c.startNode(t, "without jobs")
	before := reader.awaitShares(t, map[string]int{"a": 3, "b": 3})

	c.startNode(t, "c", flags...)
	for job, node := range a.awaitShares(t, map[string]int{"a": 2, "b": 2, "c": 2}) {
		if node != "c" && node != before[job] {
			t.Errorf("%s has moved from %s to %s", job, before[job], node)
		}
	}

	if holder := reader.holderOf(t, "upkeep"); holder != "a" {
		t.Errorf("the upkeep is with %q", holder)
	}
	check(a.Process.Signal(syscall.SIGTERM))
	check(a.Wait())
	reader.awaitShares(t, map[string]int{"b": 3, "c": 3})
	eventually(t, "the upkeep to move", func() bool { return reader.holderOf(t, "upkeep") != "" })
	for i, target := range targets {
		target.awaitScrapes(t, 3)
		eventually(t, "the target's health", func() bool {
			message, known := reader.mutexErrors(t)[fmt.Sprint("job", i)]
			return known && message == ""
		})
	}
}

func TestClusterAPausedNodeCountsNoScrapeTwice(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	targets, flags := startSharedTargets(t, 2)
	flags = append(flags, "--lease", "2s")
	a, b := c.startNode(t, "a", flags...), c.startNode(t, "b", flags...)
	scrapeOn := func(shares map[string]int, scrapes int64) {
		b.awaitShares(t, shares)
		for _, target := range targets {
			target.awaitScrapes(t, scrapes)
		}
	}
	scrapeOn(map[string]int{"a": 1, "b": 1}, 3)
	check(a.Process.Signal(syscall.SIGSTOP))
	scrapeOn(map[string]int{"b": 2}, 8)
	eventually(t, "the upkeep to move", func() bool { return b.holderOf(t, "upkeep") == "b" })
	check(a.Process.Signal(syscall.SIGCONT))
	scrapeOn(map[string]int{"a": 1, "b": 1}, 3)
	if a.measured(t, "ingle_cluster_rejoins_total") == 0 {
		t.Error("the paused node did not notice")
	}
	a.kill()
	scrapeOn(map[string]int{"b": 2}, 3)

	for i, target := range targets {
		stored := decode[topReport](b.patientGet(t, api("top", "query", fmt.Sprintf(`{service_name="job%d"}`, i), "type", "mutex:delay")))
		served := target.served.Load()
		if stored.Total == 0 || stored.Total > float64(served*served-1) || int64(stored.Profiles) >= served {
			t.Errorf("%v in %d profiles, of %d in %d", stored.Total, stored.Profiles, served*served-1, served)
		}
	}
}

func TestClusterScrapesLoseNothingToAnAbsenceOfTheDatabase(t *testing.T) {
	t.Parallel()
	c, postgres, _ := newCluster(t).behindValves(t)
	target := startCountingTarget(t)
	node := c.startNode(t, "a", "--scrape", "shop="+target.url, "--scrape-interval", "100ms", "--lease", "1m")
	target.awaitScrapes(t, 3)
	postgres.set(closing)
	node.awaitReadiness(t, "not ready: PostgreSQL is away")
	postgres.set(passing)
	node.awaitReadiness(t, "ready")
	target.awaitScrapes(t, 3)
	served := target.freeze(t, node)
	if total := node.top(t, `{service_name="shop"}`, "mutex:delay").Total; total != float64(served*served-1) {
		t.Errorf("the total is %v, want %d", total, served*served-1)
	}
}

func TestClusterNodesOfALimitedRoleRefuseTheRest(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	query, ingest := c.startNode(t, "q", "--role", "query"), c.startNode(t, "i", "--role", "ingest")
	ingest.mustSend(t, "shop", time.Now().Unix()-60, "main;work 7")
	if total := query.top(t, "{}", "cpu").Total; total != 7e7 {
		t.Errorf("the total is %v", total)
	}
	query.expectAnswer(t, "POST", "/ingest?name=shop", http.StatusMisdirectedRequest, "takes no uploads")
	query.expectAnswer(t, "POST", "/api/suites/nts/runs", http.StatusMisdirectedRequest, "takes no uploads")
	query.expectAnswer(t, "GET", api("ingest-problems"), http.StatusOK, "takes no uploads")
	query.expectAnswer(t, "GET", "/ready?for=ingest", http.StatusServiceUnavailable, "the role query")
	ingle("top", "{}", "--server", ingest.url).refusedWith(t, 3, "takes no queries")
	if upkeep, findings := ingest.holderOf(t, "upkeep"), ingest.holderOf(t, "findings"); upkeep != "i" || findings != "q" {
		t.Errorf("the upkeep is with %q, and the findings with %q", upkeep, findings)
	}
}

func TestClusterUpkeepGoesToTheNodeThatKeepsMost(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	brief := c.startNode(t, "brief", "--retention", "1d")
	c.startNode(t, "lasting", "--retention", "90d")
	eventually(t, "the upkeep to move", func() bool { return brief.holderOf(t, "upkeep") == "lasting" })
}

func TestClusterReadinessFollowsTheBackEnds(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]flow{"hanging": hanging, "closing": closing} {
		fault := fault
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, postgres, s3 := newCluster(t).behindValves(t)
			all, ingest := c.startNode(t, "a"), c.startNode(t, "i", "--role", "ingest")
			all.awaitReadiness(t, "ready")

			s3.set(fault)
			all.awaitReadiness(t, "not ready: S3 is away")
			all.expectAnswer(t, "GET", "/ready?for=ingest", http.StatusOK, "ready")
			ingest.expectAnswer(t, "GET", "/ready", http.StatusOK, "ready")
			ingest.mustSend(t, "shop", time.Now().Unix(), "main;work 7")

			postgres.set(fault)
			all.awaitReadiness(t, "not ready: PostgreSQL and S3 are away")
			ingest.awaitReadiness(t, "not ready: PostgreSQL is away")
			ingest.expectAnswer(t, "POST", "/ingest?name=shop", http.StatusServiceUnavailable, "unavailable")
			all.expectAnswer(t, "GET", api("top"), http.StatusServiceUnavailable, "unavailable")
			all.expectAnswer(t, "GET", "/metrics", http.StatusOK, `ingle_cluster_backend_up{backend="postgres"} 0`)

			postgres.set(passing)
			s3.set(passing)
			all.awaitReadiness(t, "ready")
			if total := decode[topReport](all.patientGet(t, api("top", "type", "cpu", "to", fmt.Sprint(time.Now().Unix()+60)))).Total; total != 7e7 {
				t.Errorf("the total is %v", total)
			}
		})
	}
}

func TestClusterATokenMadeElsewhereIsNeitherRefusedNorSkipped(t *testing.T) {
	t.Parallel()
	direct := newCluster(t)
	c, postgres, _ := direct.behindValves(t)
	cutOff, other := c.startNode(t, "a"), direct.startNode(t, "b")
	first := printedToken(t, direct.ingle("token", "create", "first", "--scope", "admin"))
	cutOff.expectAnswer(t, "POST", "/ingest?name=shop", http.StatusUnauthorized, "needs a token")
	ingleWithToken(first, "token", "list", "--server", cutOff.url).succeeded(t)
	postgres.set(closing)
	second := printedToken(t, ingleWithToken(first, "token", "create", "second", "--scope", "admin", "--server", other.url))
	ingleWithToken(second, "token", "revoke", "first", "--server", other.url).succeeded(t)
	for _, token := range []string{first, second} {
		request := must(http.NewRequest("POST", cutOff.url+"/api/v1/convert", nil))
		request.Header.Set("Authorization", "Bearer "+token)
		if status, body := statusAndBody(http.DefaultClient.Do(request)); status != http.StatusServiceUnavailable {
			t.Errorf("status %d: %s", status, body)
		}
	}
}

func TestClusterMistakesAtStartUpGetOneSentenceWithNoSecret(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	const secret = "hunter2hunter2"
	database := func(change func(*url.URL)) string {
		address := must(url.Parse(c.postgres))
		change(address)
		return "INGLE_POSTGRES=" + address.String()
	}
	password, _ := must(url.Parse(c.postgres)).User.Password()
	for variable, words := range map[string]string{
		database(func(u *url.URL) { u.User = url.UserPassword("ingle", secret) }): "password",
		database(func(u *url.URL) { u.Path = "/missing" }):                        "missing",
		"INGLE_POSTGRES=postgresql://ingle:" + secret + "%@[127.0.0.1/ingle":      "cannot be read",
		"INGLE_POSTGRES=":                         "needs a database",
		"INGLE_S3=":                               "needs a bucket",
		"INGLE_S3=s3://missing-bucket/ingle":      "missing-bucket",
		"INGLE_S3=s3://key:" + secret + "@bucket": "a bucket alone",
		"AWS_SECRET_ACCESS_KEY=" + secret:         "AWS_SECRET_ACCESS_KEY",
	} {
		line := c.commandLine()
		line = append(line[:len(line)-1], variable, ingleBinary(), "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0")
		got := runCommand(exec.Command("env", line...))
		if got.status == 0 || got.output != "" || strings.Count(got.errors, "\n") != 1 || !strings.Contains(got.errors, words) {
			t.Errorf("got %+v, want one line with %q", got, words)
		}
		for _, hidden := range []string{secret, password, os.Getenv("AWS_SECRET_ACCESS_KEY")} {
			if strings.Contains(got.errors, hidden) {
				t.Errorf("a secret is in the error with %q", words)
			}
		}
	}
}

func TestAMistypedDatabaseShowsNoPassword(t *testing.T) {
	t.Parallel()
	serve := []string{"serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0"}
	ingle(append(serve, "postgres://ingle:p@ss@db/ingle")...).refusedWith(t, 2, "postgres://ingle:***@db/ingle")
	ingle(append(serve, "--postgres", "host=db", "password=secret")...).refusedWith(t, 2, "password=***;")
	config := writeFile(t, "ingle.yaml", []byte("cluster: {postgres://ingle:secret@db/ingle}"))
	ingle(append(serve, "--config", config)...).refusedWith(t, 2, `"postgres://ingle:***@db/ingle"`)
}

func TestANodesFlagsNeedACluster(t *testing.T) {
	t.Parallel()
	ingle("serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--role", "query").refusedWith(t, 2, "--postgres and --s3")
}
