package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// ownServers are a PostgreSQL and an S3 server that one test may stop.
type ownServers struct {
	testCluster
	folder string
	keys   []string // As NAME=VALUE.
}

func startOwnServers(t *testing.T) ownServers {
	if os.Getenv("INGLE_TEST_POSTGRES") == "" {
		t.Skip("./dev test cluster runs this")
	}
	s := ownServers{folder: filepath.Join(t.TempDir(), "servers")}
	t.Cleanup(func() { s.order(t, "remove") })
	s.order(t, "start")
	variables := must(os.ReadFile(filepath.Join(s.folder, "env")))
	value := func(name string) string {
		return string(regexp.MustCompile(`(?m)^export ` + name + `=(.+)$`).FindSubmatch(variables)[1])
	}
	s.testCluster = testCluster{value("INGLE_TEST_POSTGRES"), value("INGLE_TEST_S3") + "/faults", value("AWS_ENDPOINT_URL")}
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
		s.keys = append(s.keys, name+"="+value(name))
	}
	return s
}

// order runs a command of scripts/backends.sh, for both servers or the one that is named.
func (s ownServers) order(t *testing.T, command string, server ...string) {
	t.Helper()
	if output, err := exec.Command("../../scripts/backends.sh", append([]string{command, s.folder}, server...)...).CombinedOutput(); err != nil {
		t.Fatalf("backends.sh %s: %v: %s", command, err, output)
	}
}

// startSteppingTarget serves a mutex profile that gains a function with the value 1 at each request. A stretch of time
// that is counted twice thus shows as a 2, whatever else was lost.
func startSteppingTarget(t *testing.T) (address string) {
	var served atomic.Uint64
	return serveTarget(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/debug/pprof/mutex" {
			http.NotFound(w, r)
			return
		}
		parts := [][]byte{oneSample("delay", "step1", 1)}
		for id, last := uint64(2), served.Add(1); id <= last; id++ {
			parts = append(parts, message(2, number(1, id), number(2, 1)), message(4, number(1, id), message(4, number(1, id))),
				message(5, number(1, id), number(2, 2+id)), message(6, []byte(fmt.Sprint("step", id))))
		}
		_, _ = w.Write(bytes.Join(parts, nil))
	}).URL
}

const steppingTargets = 3

// A trial is a cluster under steady uploads, scrapes and queries, each answer of which is checked.
type trial struct {
	t       *testing.T
	cluster testCluster
	keys    []string // Variables that the environment has wrong.
	flags   []string
	secrets []string
	account *account
	nodes   []*busyNode // The running ones.
}

// The lease and the keeping of unlisted objects are short, so that takeovers and sweeps happen within the test.
func newTrial(t *testing.T, cluster testCluster, keys ...string) *trial {
	password, _ := must(url.Parse(cluster.postgres)).User.Password()
	tr := &trial{t: t, cluster: cluster, keys: keys, account: newAccount(), secrets: []string{password}}
	for _, variable := range append(os.Environ(), keys...) {
		if name, value, _ := strings.Cut(variable, "="); name == "AWS_SECRET_ACCESS_KEY" {
			tr.secrets = append(tr.secrets, value)
		}
	}
	config := writeFile(t, "ingle.yaml", []byte("cluster: {lease: 3s, keep_unlisted: 4s}"))
	tr.flags = []string{"--config", config, "--scrape-interval", "400ms"}
	for i := 0; i < steppingTargets; i++ {
		tr.flags = append(tr.flags, "--scrape", fmt.Sprintf("job%d=%s", i, startSteppingTarget(t)))
	}
	return tr
}

// commandLine is what follows `env`.
func (tr *trial) commandLine(via testCluster, arguments ...string) []string {
	return append(append([]string{}, tr.keys...), via.commandLine(arguments...)...)
}

func (tr *trial) serveLine(via testCluster, name string, flags ...string) []string {
	serve := []string{"serve", "--data", tr.t.TempDir(), "--listen", "127.0.0.1:0", "--node-name", name}
	return tr.commandLine(via, append(append(serve, tr.flags...), flags...)...)
}

// startIdle starts a node with an empty cache, which gets no requests yet.
func (tr *trial) startIdle(via testCluster, name string, flags ...string) *busyNode {
	node := &busyNode{name: name, t: tr.t, account: tr.account, secrets: tr.secrets}
	node.process = start(tr.t, "env", tr.serveLine(via, name, flags...)...)
	tr.t.Cleanup(func() { tr.end(node) })
	return node
}

func (tr *trial) startBusy(via testCluster, name string) *busyNode {
	node := tr.startIdle(via, name)
	tr.nodes = append(tr.nodes, node)
	node.beginUploads()
	node.beginQueries()
	return node
}

// end kills the node, and reads its log.
func (tr *trial) end(node *busyNode) {
	node.mayBreak.Store(true)
	node.kill()
	node.rest()
	node.complain(findSecretOrDamage(node.Stderr.(*bytes.Buffer).String(), tr.secrets))
	tr.nodes = tr.others(node)
}

// pause is for any goroutine. The node's own timers may then close connections.
func (n *busyNode) pause() {
	n.mayBreak.Store(true)
	check(n.Process.Signal(syscall.SIGSTOP))
}

func (tr *trial) others(node *busyNode) (nodes []*busyNode) {
	for _, other := range tr.nodes {
		if other != node {
			nodes = append(nodes, other)
		}
	}
	return nodes
}

// await ends the test as soon as any answer was wrong.
func (tr *trial) await(what string, holds func() bool) {
	tr.t.Helper()
	eventually(tr.t, what, func() bool { return tr.t.Failed() || holds() })
	if tr.t.Failed() {
		tr.t.Fatalf("it went wrong while waiting for %s", what)
	}
}

func (tr *trial) awaitGrowth(what string, by float64, value func() float64) {
	tr.t.Helper()
	goal := value() + by
	tr.await(what, func() bool { return value() >= goal })
}

// awaitHolder gives the node among these that has the upkeep.
func (tr *trial) awaitHolder(nodes []*busyNode) (holder *busyNode) {
	tr.t.Helper()
	tr.await("a holder of the upkeep", func() bool {
		name := nodes[0].holderOf(tr.t, "upkeep")
		for _, node := range nodes {
			if node.name == name {
				holder = node
			}
		}
		return holder != nil
	})
	return holder
}

func (tr *trial) sumOf(nodes []*busyNode, series string) (sum float64) {
	for _, node := range nodes {
		sum += node.measured(tr.t, series)
	}
	return sum
}

// scrapedSteps fails the test if any was counted twice.
func (tr *trial) scrapedSteps(node *busyNode, target int) float64 {
	path := api("top", "query", fmt.Sprintf(`{service_name="job%d"}`, target), "type", "mutex:delay", "limit", "0")
	report := decode[topReport](node.patientGet(tr.t, path))
	for _, step := range report.Functions {
		if step.Self != 1 {
			tr.t.Fatalf("%s of target %d counts %v times", step.Name, target, step.Self)
		}
	}
	return report.Total
}

// goOn waits until these nodes are seen to do all of a cluster's work.
func (tr *trial) goOn(after string, nodes []*busyNode) {
	tr.t.Helper()
	tr.t.Logf("%s: after %s", time.Now().Format("15:04:05.000"), after)
	progress := map[string]func() float64{
		"a pack": func() float64 { return tr.sumOf(nodes, `ingle_s3_bytes_total{direction="sent"}`) },
	}
	for _, node := range nodes {
		node.awaitReadiness(tr.t, "ready")
		for what, count := range map[string]*atomic.Int64{"uploads": &node.current, "late uploads": &node.late, "answers": &node.answers} {
			count := count
			progress[what+" of "+node.name] = func() float64 { return float64(count.Load()) }
		}
	}
	for target := 0; target < steppingTargets; target++ {
		target := target
		progress[fmt.Sprint("scrapes of target ", target)] = func() float64 { return tr.scrapedSteps(nodes[0], target) }
	}
	goals := map[string]float64{}
	for what, value := range progress {
		goals[what] = value() + 3
	}
	for what, value := range progress {
		tr.await(what+" after "+after, func() bool { return value() >= goals[what] })
	}
}

// conclude has every upload acknowledged, and wants exactly their sums from every node and from a new one.
func (tr *trial) conclude() {
	t, a := tr.t, tr.account
	t.Helper()
	tr.awaitGrowth("a sweep of merged packs", 1, func() float64 { return tr.sumOf(tr.nodes, "ingle_s3_swept_objects_total") })
	for _, node := range tr.nodes {
		node.rest()
	}
	for _, upload := range a.sent {
		tr.await("an acknowledgement", func() bool { return a.stored[upload.number] || tr.nodes[upload.number%len(tr.nodes)].submit(upload) })
	}
	expectSums := func(nodes ...*busyNode) {
		for _, node := range nodes {
			tr.await("the sums of "+node.name, func() bool { return node.askForSums(true) && node.askForSums(false) })
			for target := 0; target < steppingTargets; target++ {
				tr.scrapedSteps(node, target)
			}
		}
	}
	expectSums(tr.nodes...)
	tr.await("all late uploads to be packed", func() bool {
		return psql(t, tr.cluster.postgres, fmt.Sprintf("SELECT count(*) FROM head WHERE start_ns < %de9", a.began.Unix()-3600)) == "0"
	})
	expectSums(append(tr.nodes, tr.startIdle(tr.cluster, "new"))...)

	// Nothing that a fault left behind stays in the bucket, and all that is listed is there.
	tr.await("the last sweep", func() bool {
		return psql(t, tr.cluster.postgres, "SELECT count(*) FROM objects WHERE uses = 0") == "0"
	})
	expectMatch(t, runCommand(exec.Command("env", tr.commandLine(tr.cluster, "data", "verify")...)).succeeded(t), "is sound")
	t.Logf("%d uploads", len(a.sent))
}
