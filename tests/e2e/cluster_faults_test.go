package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func TestClusterFaultsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	servers := startOwnServers(t)
	tr := newTrial(t, servers.testCluster, servers.keys...)
	for _, name := range []string{"a", "b", "c"} {
		tr.startBusy(tr.cluster, name)
	}
	views := tr.storeStillService()
	tr.goOn("the start", tr.nodes)

	tr.end(tr.awaitHolder(tr.nodes))
	tr.goOn("a kill of the holder", tr.nodes)
	tr.startBusy(tr.cluster, "d")

	for _, fault := range [][2]string{{"stop", "start"}, {"kill", "start"}, {"pause", "resume"}} {
		servers.order(t, fault[0], "postgres")
		tr.expectPostgresAway(views, fault[0] == "stop")
		servers.order(t, fault[1], "postgres")
		tr.goOn("a "+fault[0]+" of PostgreSQL", tr.nodes)
	}

	for _, fault := range [][2]string{{"pause", "resume"}, {"kill", "start"}} {
		reader := tr.startHalfWarmReader(views)
		servers.order(t, fault[0], "s3")
		tr.expectS3Away(views, reader, fault[0] == "kill")
		reader.beginQueries()
		servers.order(t, fault[1], "s3")
		tr.goOn("a "+fault[0]+" of S3", tr.nodes)
		tr.expectViews(reader, views)
		tr.end(reader)
	}

	holder := tr.awaitHolder(tr.nodes)
	holder.pause()
	tr.outlast(holder)
	tr.conclude()
}

// outlast lets a paused holder go on once another node has done its work.
func (tr *trial) outlast(paused *busyNode) {
	tr.t.Helper()
	others := tr.others(paused)
	tr.awaitHolder(others)
	tr.goOn("a pause of the holder", others)
	check(paused.Process.Signal(syscall.SIGCONT))
	tr.await("the paused node to notice", func() bool { return paused.measured(tr.t, "ingle_cluster_rejoins_total") > 0 })
	tr.goOn("the end of the pause", tr.nodes)
}

// stillViews are the answers, by path, of every route that reads profiles, for a service that gets no more.
type stillViews struct {
	answers map[string]string
	oneDay  string // A path that reads a part of the service's packs.
}

func (tr *trial) storeStillService() stillViews {
	const still = `{service_name="still"}`
	node, end := tr.nodes[0], tr.account.began.Unix()/86400*86400-86400
	for i := int64(0); i < 30; i++ {
		start := end - 1 - i%3*86400 - i*10
		path := fmt.Sprintf("/ingest?name=still{version=v%d}&from=%d&until=%d", i%2, start, start+10)
		tr.await("an upload", func() bool {
			_, isStored := node.call("POST", path, fmt.Sprintf("main;work;day%d %d\n", i%3, 1+i))
			return isStored
		})
	}
	tr.await("the still service to be packed", func() bool {
		return psql(tr.t, tr.cluster.postgres, "SELECT count(*) FROM head JOIN trees ON trees.id = line_tree WHERE service = 'still'") == "0"
	})
	from, to := fmt.Sprint(end-3*86400), fmt.Sprint(end)
	views := stillViews{map[string]string{}, api("top", "query", still, "type", "cpu", "from", fmt.Sprint(end-86400), "to", to)}
	paths := []string{"/pyroscope/render?query=process_cpu:cpu:nanoseconds:cpu:nanoseconds" + still + "&from=" + from + "&until=" + to}
	for _, view := range [][]string{
		{"top"}, {"top", "rollups", "false"}, {"flamegraph"}, {"callgraph"}, {"calls", "function", "work"},
		{"lines", "function", "work"}, {"timeline"}, {"timeline", "function", "work"}, {"breakdown", "label", "version"},
		{"profiles"}, {"types"}, {"labels"}, {"label-values", "name", "version"}, {"export", "format", "folded"},
		{"diff", "base", `{service_name="still",version="v0"}`}, {"changes"},
	} {
		paths = append(paths, api(view[0], append(view[1:], "query", still, "type", "cpu", "from", from, "to", to)...))
	}
	for _, path := range paths {
		views.answers[path] = string(node.patientGet(tr.t, path))
	}
	return views
}

// askViews counts the refusals. Any other answer must be the whole one.
func (tr *trial) askViews(node *busyNode, views stillViews) (refusals int) {
	for path, want := range views.answers {
		if got, isAnswered := node.call("GET", path, ""); !isAnswered {
			refusals++
		} else if got != want {
			tr.t.Fatalf("%s gives\n%s\nand not\n%s", path, got, want)
		}
	}
	return refusals
}

func (tr *trial) expectViews(node *busyNode, views stillViews) {
	tr.t.Helper()
	tr.await("all views of "+node.name, func() bool { return tr.askViews(node, views) == 0 })
}

// A node that has cached one day of three is the likeliest to give a part for the whole.
func (tr *trial) startHalfWarmReader(views stillViews) *busyNode {
	reader := tr.startIdle(tr.cluster, "reader", "--role", "query", "--findings", "off")
	reader.patientGet(tr.t, views.oneDay)
	return reader
}

// expectOwnReport asks for what a node tells about itself, which must not wait for a back end, nor show a secret.
func (n *busyNode) expectOwnReport(backend string) {
	n.t.Helper()
	n.call("GET", api("cluster"), "")
	if metrics, _ := n.call("GET", "/metrics", ""); !strings.Contains(metrics, `ingle_cluster_backend_up{backend="`+backend+`"} 0`) {
		n.t.Errorf("/metrics of %s does not show that %s is away", n.name, backend)
	}
}

// With `isDown` it also tries what would have to wait for a server that is only silent.
func (tr *trial) expectPostgresAway(views stillViews, isDown bool) {
	t := tr.t
	t.Helper()
	for _, node := range tr.nodes {
		node.awaitReadiness(t, "not ready: PostgreSQL is away")
		node.expectAnswer(t, "GET", "/ready?for=ingest", http.StatusServiceUnavailable, "PostgreSQL")
		node.expectOwnReport("postgres")
		expectEqual(t, "refused views", tr.askViews(node, views), len(views.answers))
		expectEqual(t, "an acknowledgement without a database", node.submit(tr.account.next()), false)
	}
	if isDown {
		tr.expectNoStart("PostgreSQL")
	}
}

func (tr *trial) expectS3Away(views stillViews, reader *busyNode, isDown bool) {
	t := tr.t
	t.Helper()
	reader.awaitReadiness(t, "not ready: S3 is away")
	if tr.askViews(reader, views) == 0 {
		t.Error("a node has answered without the packs")
	}
	tr.await("an answer from the cache", func() bool {
		_, isAnswered := reader.call("GET", views.oneDay, "")
		return isAnswered
	})
	for _, node := range tr.nodes {
		node.awaitReadiness(t, "not ready: S3 is away")
		node.patientGet(t, "/ready?for=ingest")
		node.expectOwnReport("s3")
		tr.awaitGrowth("current uploads without S3", 3, func() float64 { return float64(node.current.Load()) })
	}
	if isDown {
		tr.expectNoStart("S3")
	}
}

func (tr *trial) expectNoStart(backend string) {
	tr.t.Helper()
	refusal := runCommand(exec.Command("env", tr.serveLine(tr.cluster, "untimely")...))
	refusal.refusedWith(tr.t, 3, backend)
	if err := findSecretOrDamage(refusal.errors, tr.secrets); err != nil {
		tr.t.Error(err)
	}
}

// Faults at random times seldom meet the moments that matter most: between the writing of a pack and its listing, and
// between a commit and its answer.
func TestClusterFaultsAtTheWorstMomentsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, newCluster(t))
	var isArmed atomic.Bool
	caught, writesPack := make(chan *busyNode, 1), regexp.MustCompile(`^PUT \S+\.pack `)
	via, postgres, _ := tr.cluster.behindValves(t)
	for _, name := range []string{"a", "b", "c"} {
		var node atomic.Pointer[busyNode]
		via.endpoint = tripwire(t, tr.cluster.endpoint, func(piece []byte) {
			if writesPack.Match(piece) && isArmed.CompareAndSwap(true, false) {
				node.Load().pause()
				caught <- node.Load()
			}
		})
		node.Store(tr.startBusy(via, name))
	}
	catchPacker := func() *busyNode {
		isArmed.Store(true)
		tr.await("a pack to be written", func() bool { return len(caught) > 0 })
		return <-caught
	}
	tr.goOn("the start", tr.nodes)
	tr.outlast(catchPacker())

	for cut := 0; cut < 30; cut++ {
		postgres.set(closing)
		postgres.set(passing)
		time.Sleep(time.Duration(50+cut*10) * time.Millisecond)
	}
	tr.goOn("cuts of the connections to PostgreSQL", tr.nodes)

	tr.end(catchPacker())
	tr.goOn("a kill of a node that was packing", tr.nodes)
	tr.conclude()
}

func TestClusterGateStaysShutWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t)
	via, postgres, _ := cluster.behindValves(t)
	token := printedToken(t, cluster.ingle("token", "create", "ci", "--scope", "admin"))
	node := via.startNode(t, "a", "--anonymous-read", "off")
	expectMatch(t, []byte(node.getAs(token, "", "/metrics")), "ingle_cluster_nodes")
	postgres.set(closing)
	node.awaitReadiness(t, "not ready: PostgreSQL is away")
	for _, path := range []string{"/metrics", api("cluster"), api("targets"), api("ingest-problems"), api("top"), api("tokens")} {
		if status, body := statusAndBody(http.Get(node.url + path)); status != http.StatusUnauthorized && status != http.StatusServiceUnavailable {
			t.Errorf("%s with no token: status %d: %.200s", path, status, body)
		}
	}
	expectMatch(t, []byte(node.getAs(token, "", "/metrics")), `backend="postgres"} 0`)
	expectMatch(t, []byte(node.getAs(token, "", api("top"))), `"unavailable"`)
	node.kill()
	if err := findSecretOrDamage(node.Stderr.(*bytes.Buffer).String(), []string{token}); err != nil {
		t.Error(err)
	}
}
