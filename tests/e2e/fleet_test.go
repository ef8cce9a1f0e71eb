package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// fillFleet uploads three days of six nodes, of which n4 lists too many tags, and the heap of a pod that has died.
func fillFleet(t *testing.T, server *process, end int64) {
	for start := end - 3*86400; start < end; start += 3 * 3600 {
		for node := 0; node < 6; node++ {
			tags := map[bool]int{false: 100, true: 500}[node == 4]
			stacks := fmt.Sprintf("main;listTags;read %d\nmain;serve %d\nruntime.gcBgMarkWorker 100\n", tags, 900-tags)
			server.mustSend(t, fmt.Sprintf("git{node=n%d,zone=z%d}", node, node%2), start, stacks)
		}
	}
	for i, bytes := range []int{100, 900, 700} {
		server.mustSend(t, "git.inuse_space{pod=dead}", end-86400+int64(10*i), fmt.Sprintf("main;cache %d\n", bytes))
	}
	server.settle(t)
}

func TestAWeekOfAFleetInTheTerminal(t *testing.T) {
	t.Parallel()
	data, end := t.TempDir(), time.Now().Unix()/3600*3600-3600
	server := startServer(t, data)
	fillFleet(t, server, end)
	const git = `{service_name="git"}`
	run := func(arguments ...string) outcome {
		command := exec.Command(ingleBinary(), arguments...)
		command.Env = append(os.Environ(), "INGLE_SERVER="+server.url, "TZ=XST-2")
		return runCommand(command)
	}
	expect := func(pattern string, arguments ...string) []string {
		t.Helper()
		text := string(run(arguments...).succeeded(t))
		found := regexp.MustCompile(pattern).FindStringSubmatch(text)
		if found == nil {
			t.Fatalf("ingle %v lacks %s:\n%s", arguments, pattern, text)
		}
		return found
	}

	expect(`7 +git\n`, "services", "--from", "now-7d")
	expect(`6 +node\n`, "labels", git, "--from", "now-7d")
	expect(`(?s)3 +z0\n.*3 +z1\n`, "labels", "zone", "--from", "now-7d")
	expect(`cpu: 24.0 min, or 6.00 cores, in 144 profiles from 6 processes\n.* XST; no data for `, "top", git, "--from", "now-7d")
	expect(`in 144 profiles`, "top", "git", "--from", "now-7d")
	expect(`^CPU .* 6.00\d* cores`, "diff", "git", "--from", "now-1d", "--base-offset", "1d")
	run("top", "gone", "--from", "now-7d").refusedWith(t, 3, "gone is no file, so it is taken for a service; no profiles")
	ingleWith([]string{"INGLE_SERVER="}, "top", "git").refusedWith(t, 3, "if it is a service, say which server")
	expect(`66.7% +z1\n`, "top", git, "--from", "now-7d", "--group-by", "zone", "--focus", "listTags", "--where", "node=~n[01]|n3")
	expect(`is called by\n.* 100.0% +main\n`, "calls", "listTags", git, "--from", "now-7d")
	expect(`0.600 cores +10.0% +#+\n`, "history", "git", "--category", "gc", "--from", "now-7d")
	expect(`node\n *0.500 cores +50.0% .* n4 +<- unusually high\n.* n0\n`, "breakdown", "listTags", git, "--from", "now-7d")
	expect(`inuse_space: 700 B in 1 profile`, "top", `{pod="dead"}`, "--at", "last")
	expect(`inuse_space: 900 B in 1 profile`, "top", `{pod="dead"}`, "--at", "peak")
	expect(`in 6 profiles`, "top", git, "--from", time.Unix(end-3*3600, 0).UTC().Add(2*time.Hour).Format("2006-01-02 15:04"))

	heaviest := expect(`(profile:\S+) +\{node="n4"`, "profiles", "listTags", "git", "--from", "now-7d", "--limit", "1")[1]
	saved := filepath.Join(t.TempDir(), "one.pb.gz")
	run("convert", heaviest, "-o", saved).succeeded(t)
	expectPprofAgrees(t, decode[topReport](run("top", heaviest, "--format", "json").succeeded(t)), "cpu", saved)
	if sum := decode[topReport](run("top", heaviest, saved, "--format", "json").succeeded(t)); sum.costs()["read"].self != 1e10 {
		t.Errorf("a stored profile and a file add up to %+v", sum)
	}

	expect(`pin:before keeps 24 profiles`, "pin", "create", "before", `{node="n4"}`, "--from", "now-7d")
	expect(`before +\{node="n4"\}`, "pin", "list")
	run("top", "{node=n4}").refusedWith(t, 2, "bad selector at character 7")
	run("top", "pin:befor").refusedWith(t, 2, "did you mean before?")
	run("top", git, "--type", "cpu", "--at", "last").refusedWith(t, 2, "adds up over time")
	if empty := run("top", git); empty.status != 0 || !strings.Contains(empty.errors, "warning: no profiles match") {
		t.Errorf("an empty selection gave %+v", empty)
	}

	// A restored copy with a shorter retention drops the profiles, and keeps the pin and the daily history.
	backup, restored := t.TempDir(), t.TempDir()
	expect(`is sound: 171 profiles`, "data", "backup", backup, "--data", data)
	expect(`is sound`, "data", "restore", backup, "--data", restored)
	run("data", "restore", backup, "--data", restored).refusedWith(t, 2, "not empty")
	server.kill()
	server = startServer(t, restored, "--retention", "30m")
	server.settle(t)
	expect(`in 0 profiles`, "top", git, "--from", "now-7d")
	expect(`1.00 cores, in 24 profiles from 1 process\n`, "top", "pin:before")
	expect(`(?s)daily archive.*1.00 cores +16.7%`, "history", "listTags", "git", "--from", "now-7d")
	run("pin", "delete", "before").succeeded(t)
	eventually(t, "the pin's files to go", func() bool { return len(packsIn(restored)) == 0 })
}

func TestADamagedDayIsNamedAndTheOthersAnswer(t *testing.T) {
	t.Parallel()
	data, start := t.TempDir(), time.Now().Unix()-3*86400
	server := startServer(t, data)
	server.mustSend(t, "shop", start, "first 1\n")
	server.mustSend(t, "shop", start+86400, "second 1\n")
	server.settle(t)
	damaged := packsIn(data)[0]
	check(os.Truncate(damaged, 30))

	result := ingle("top", "{}", "--server", server.url, "--from", "now-7d")
	if !strings.Contains(result.errors, damaged+" is damaged") || !strings.Contains(result.output, "second") || !strings.Contains(result.output, "in 1 profile") {
		t.Errorf("got %+v", result)
	}
	if result := ingle("data", "verify", "--data", data); result.status != 3 || !strings.Contains(result.errors, damaged) {
		t.Errorf("got %+v", result)
	}
}

func TestStoredLinesAndLabelsAreThoseOfTheFiles(t *testing.T) {
	t.Parallel()
	example, server := startExample(t, "v1", "-rate", "400"), startServer(t, t.TempDir())
	cpu := writeFile(t, "cpu.pb.gz", example.get(t, "/debug/pprof/profile?seconds=2"))
	example.kill()
	ingle("push", cpu, "--server", server.url, "--service", "shop").succeeded(t)
	body := func(arguments ...string) string {
		_, table, _ := strings.Cut(string(ingle(arguments...).succeeded(t)), "\n\n")
		return table
	}
	for _, command := range [][]string{{"list", "."}, {"top", "--group-by", "line"}, {"top", "--group-by", "file"}, {"calls", "."}} {
		if got, want := body(append(command, "{}", "--server", server.url)...), body(append(command, cpu)...); got != want || want == "" {
			t.Errorf("%v of the store:\n%.600s\nof the file:\n%.600s", command, got, want)
		}
	}
}

func TestAnExportEqualsItsSelectionPerProcess(t *testing.T) {
	t.Parallel()
	server, start := startServer(t, t.TempDir()), time.Now().Unix()-3000
	for i := int64(0); i < 12; i++ {
		server.mustSend(t, fmt.Sprintf("shop{node=n%d}", i%3), start+i/3*600, "main;work 1000\n")
	}
	export := filepath.Join(t.TempDir(), "shop.pb.gz")
	ingle("convert", "shop", "-o", export, "--server", server.url).succeeded(t)
	answer := ingle("diff", export, "shop", "--scale", "rate", "--server", server.url).succeeded(t)
	if !strings.Contains(string(answer), "In all: 1.00 cores to 1.00 cores") {
		t.Errorf("got %s", answer)
	}
}

func TestTheHeadingOfProfilesIsOfTheSelectedSamples(t *testing.T) {
	t.Parallel()
	example, server := startExample(t, "v1", "-rate", "400"), startServer(t, t.TempDir())
	cpu := writeFile(t, "cpu.pb.gz", example.get(t, "/debug/pprof/profile?seconds=1"))
	ingle("push", cpu, "--server", server.url, "--service", "shop").succeeded(t)
	const selector = `{endpoint!=""}`
	listed := decode[struct{ Total float64 }](server.get(t, api("profiles", "query", selector)))
	expectEqual(t, "the total", listed.Total, float64(server.top(t, selector, "cpu").Total))
}

func TestPushSendsAnExpiredFileAsOfNow(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	old := writeFile(t, "old.pb", append(oneSample("cpu", "main", 7), number(9, 1.5e18)...))
	if result := ingle("push", old, "--server", server.url, "--service", "shop"); result.status != 0 || !strings.Contains(result.errors, "sent as of now") {
		t.Errorf("got %+v", result)
	}
	if got := server.top(t, "{}", "cpu").Total; got != 7 {
		t.Errorf("the last hour has %v", got)
	}
}
