package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestRecordHasEveryThreadAndChildAndPerfsOwnTotals(t *testing.T) {
	needPerf(t)
	raw, blob := filepath.Join(t.TempDir(), "perf.data"), filepath.Join(t.TempDir(), "work.lntprof")
	file, run := recorded(t, "-o", raw, "-o", blob, "--", buildWork(t), "all", "80")
	run.succeeded(t)
	for _, symbols := range perfReport(t, raw, "sample") {
		expectPerfAgrees(t, topOfFiles(t, "samples", file), symbols)
	}
	expectFunctions(t, topOfFiles(t, "cpu", file), true, "in_parent", "in_thread", "in_fork", "in_helper", "[process helper]")
	expectFunctions(t, topOfFiles(t, "cpu", file, "--where", "process=helper"), false, "in_parent", "in_fork")
	expectFunctions(t, topOfFiles(t, "cpu", file, "--where", "comm=worker 1"), true, "in_thread")
	expectFunctions(t, topOfFiles(t, "cpu-clock", blob), true, "in_parent", "in_helper")
	expectMatch(t, ingle("lnt", "show", blob).succeeded(t), `^cpu-clock: [0-9.]+ m?s\n`)
}

// At 20 Hz no child lives to its first sample. The kernel's own account has a little more: their very ends.
func TestChildrenThatAreShorterThanASampleStillCount(t *testing.T) {
	needPerf(t)
	file, run := recorded(t, "-F", "20", "--children-only", "--", buildWork(t), "children", "50", "4000", "100")
	used := must(strconv.ParseFloat(strings.TrimSpace(string(run.succeeded(t))), 64))
	report := topOfFiles(t, "cpu", file)
	if report.Total < 0.8*used || !strings.Contains(run.errors, "a higher --frequency") {
		t.Errorf("recorded %.0f ns of the %.0f that the children used: %s", report.Total, used, run.errors)
	}
	expectFunctions(t, report, true, "[not sampled]")
	expectFunctions(t, report, false, "in_parent")
}

func TestRecordNamesAProgramThatHasNoBuildIDAndIsDeleted(t *testing.T) {
	needPerf(t)
	// The window is closed only after the removal.
	file, run := recorded(t, "--", "sh", "-c", `"$0" children 1 1500000 0; rm "$0"`, buildWork(t, "-Wl,--build-id=none"))
	run.succeeded(t)
	expectFunctions(t, topOfFiles(t, "cpu", file), true, "in_helper")
}

func TestRecordDoesNotNameAProgramAfterTheOneThatOverwroteIt(t *testing.T) {
	needPerf(t)
	other := buildWork(t, "-Wl,--build-id", "-Din_helper=in_other")
	script := `"$0" children 1 1500000 0; sleep 1.5; cp "$1" "$0"`
	file, _ := recorded(t, "--", "sh", "-c", script, buildWork(t, "-Wl,--build-id"), other)
	report := topOfFiles(t, "cpu", file)
	expectFunctions(t, report, false, "in_other")
	expectEqual(t, "whether there are samples", report.Total > 0, true)
}

func TestRecordChargesByAncestryAndCgroup(t *testing.T) {
	needPerf(t)
	script := `"$0" children 3 30000 60; i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done`
	file, run := recorded(t, "--charge", "store=name:work", "--charge", "host=cgroup:/", "--", "sh", "-c", script, buildWork(t))
	run.succeeded(t)
	store := topOfFiles(t, "samples", file, "--where", "service_name=store")
	expectFunctions(t, store, true, "in_parent", "in_helper")
	shell := topOfFiles(t, "samples", file, "--where", "process=sh", "--where", "service_name!=store")
	if whole := topOfFiles(t, "samples", file); shell.Total == 0 || shell.Total+store.Total != whole.Total {
		t.Errorf("the shell has %.0f samples and the store %.0f, of %.0f", shell.Total, store.Total, whole.Total)
	}
}

// startRecorder returns once the command has printed a line or, if `stream` is "log", once the recording has begun.
func startRecorder(t *testing.T, stream string, arguments ...string) (recorder *exec.Cmd, log string) {
	recorder, log = exec.Command(ingleBinary(), append([]string{"record"}, arguments...)...), writeFile(t, "log", nil)
	recorder.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	recorder.Stderr = must(os.OpenFile(log, os.O_WRONLY, 0))
	output := must(recorder.StdoutPipe())
	check(recorder.Start())
	t.Cleanup(func() { _ = syscall.Kill(-recorder.Process.Pid, syscall.SIGKILL); _ = recorder.Wait() })
	if stream == "output" {
		must(bufio.NewReader(output).ReadString('\n'))
		return recorder, log
	}
	eventually(t, "the recording to start", func() bool { return bytes.Contains(must(os.ReadFile(log)), []byte("recording")) })
	return recorder, log
}

func stopRecorder(t *testing.T, recorder *exec.Cmd, signal syscall.Signal, want int) {
	t.Helper()
	check(recorder.Process.Signal(signal))
	if _ = recorder.Wait(); recorder.ProcessState.ExitCode() != want {
		t.Errorf("it ended with %v, want status %d", recorder.ProcessState, want)
	}
}

// The example has no children of its own, so it inherits a shell that runs git again and again.
func TestAScrapedServiceAndItsGitChildrenAreInOneGraph(t *testing.T) {
	needPerf(t)
	script := `(while kill -0 $$; do head -c 2000000 /dev/zero | git hash-object --stdin; sleep 0.05; done) >/dev/null 2>&1 &
		exec "$0" -listen 127.0.0.1:0 -rate 100`
	example := start(t, "sh", "-c", script, built("examples/refserver-v1"))
	server := startServer(t, t.TempDir(), "--scrape", "refs="+example.url, "--scrape-interval", "2s")
	flags := []string{"--server", server.url, "--service", "refs", "--interval", "500ms", "--pid", fmt.Sprint(example.Process.Pid)}
	has := func(selector, function string) func() bool {
		return func() bool { return server.top(t, selector, "cpu").costs()[function].total > 0 }
	}

	children, quiet := startRecorder(t, "log", append(flags, "--children-only", "--label", "mode=children")...)
	eventually(t, "the scraped parent", has(`{service_name="refs"}`, "main.parseRefs"))
	eventually(t, "git in the same graph", has(`{service_name="refs"}`, "[process git]"))
	stopRecorder(t, children, syscall.SIGINT, 0)
	expectFunctions(t, server.top(t, `{mode="children"}`, "cpu"), false, "main.parseRefs")
	expectFunctions(t, server.top(t, `{service_name="refs",process="git"}`, "cpu"), false, "[process head]")

	both, log := startRecorder(t, "log", append(flags, "--label", "mode=both")...)
	eventually(t, "the recorded parent", has(`{mode="both",process="refserver-v1"}`, "main.parseRefs"))
	eventually(t, "a warning", func() bool { return bytes.Contains(must(os.ReadFile(log)), []byte("counted twice")) })
	stopRecorder(t, both, syscall.SIGTERM, 0)
	if bytes.Contains(must(os.ReadFile(quiet)), []byte("counted twice")) || example.Process.Signal(syscall.Signal(0)) != nil {
		t.Error("--children-only was warned of, or the example has ended")
	}
}

func TestRecordedProfilesWaitForAServerThatIsAway(t *testing.T) {
	needPerf(t)
	data, spool, work := t.TempDir(), t.TempDir(), buildWork(t)
	server := startServer(t, data)
	server.kill()
	file, run := recorded(t, "--server", server.url, "--spool", spool, "--interval", "100ms", "--", work, "all", "80")
	if run.status != 3 || !strings.Contains(run.errors, "--spool "+spool) {
		t.Errorf("with no server: %+v", run)
	}
	server = startServer(t, data)
	ingle("record", "--server", server.url, "--spool", spool, "--", "true").succeeded(t)
	stored, kept := server.top(t, `{service_name="work"}`, "cpu"), topOfFiles(t, "cpu", file)
	if stored.Total != kept.Total || stored.Processes != 1 || stored.costs()["in_helper"] != kept.costs()["in_helper"] {
		t.Errorf("the server has %.0f ns from %d processes, and the file %.0f", stored.Total, stored.Processes, kept.Total)
	}
}

// The recorded command adds a file of a later release, so the spool cannot be opened again at the end.
func TestRecordKeepsATemporarySpoolThatItCannotLookInto(t *testing.T) {
	needPerf(t)
	server, temporary := startServer(t, t.TempDir()), t.TempDir()
	server.kill()
	script := `"$0" all 80 && cd "$TMPDIR"/ingle-record-* && echo ingle9 >0000000000009999.spool`
	command := exec.Command(ingleBinary(), "record", "--server", server.url, "--", "sh", "-c", script, buildWork(t))
	command.Env = append(os.Environ(), "TMPDIR="+temporary)
	if run := runCommand(command); run.status == 0 || !strings.Contains(run.errors, "spool format 9") {
		t.Errorf("with no server: %+v", run)
	}
	if kept := must(filepath.Glob(temporary + "/ingle-record-*/*.spool")); len(kept) < 2 {
		t.Errorf("of the spool, this is left: %v", kept)
	}
}

// withoutKernelNote drops what an ordinary user is told at the start of every recording.
func (o outcome) withoutKernelNote() outcome {
	if first, rest, _ := strings.Cut(o.errors, "\n"); strings.Contains(first, "may not sample the kernel") {
		o.errors = rest
	}
	return o
}

func TestTheRecordedCommandKeepsItsWordsStreamsStatusAndSignals(t *testing.T) {
	needPerf(t)
	file := filepath.Join(t.TempDir(), "cpu.folded")
	command := exec.Command(ingleBinary(), "record", "-o", file, "--", "sh", "-c", `cat; printf '<%s>' "$@"; exit 7`,
		"sh", "[a,b]", "", "--", "--help", "++")
	command.Stdin = strings.NewReader("in ")
	if got := runCommand(command); got.status != 7 || got.output != "in <[a,b]><><--><--help><++>" {
		t.Errorf("got %+v", got)
	}

	check(os.Remove(file))
	recorder, _ := startRecorder(t, "output", "-o", file, "--", "sh", "-c", `trap 'exit 9' TERM; echo; while :; do :; done`)
	stopRecorder(t, recorder, syscall.SIGTERM, 9)
	must(os.Stat(file))
	recorder, _ = startRecorder(t, "output", "-o", file, "--", "sh", "-c", `echo; exec sleep 600`)
	stopRecorder(t, recorder, syscall.SIGUSR1, 128+int(syscall.SIGUSR1)) // Not SIGHUP, which sleep ignores under nohup.

	// The file is there while the command still runs.
	check(os.Remove(file))
	ingle("record", "-o", file, "--duration", "100ms", "--", "sh", "-c", `until [ -e "$0" ]; do sleep 0.05; done`, file).succeeded(t)
	ingle("record", "-o", file, "--", "no-such-program").withoutKernelNote().refusedWith(t, 127, "cannot run no-such-program: No such file")
	ingle("record", "-o", file, "--", file).withoutKernelNote().refusedWith(t, 126, "Permission denied")
	ingle("record", "-o", file, "-e", "no-such-event", "--", "true").refusedWith(t, 2, "perf list")
}

func TestRecordWorksForAnOrdinaryUser(t *testing.T) {
	needPerf(t)
	paranoia := must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile("/proc/sys/kernel/perf_event_paranoid"))))))
	if os.Geteuid() != 0 {
		t.Skip("every test is an ordinary user's already")
	}
	folder := must(os.MkdirTemp("", "ordinary"))
	defer os.RemoveAll(folder)
	check(os.Chmod(folder, 0o777))
	runCommand(exec.Command("cp", ingleBinary(), folder+"/ingle")).succeeded(t)
	runCommand(exec.Command("cp", buildWork(t), folder)).succeeded(t)
	command := exec.Command("./ingle", "record", "--", "./work", "all", "50")
	command.Dir = folder
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	run := runCommand(command)
	if paranoia > 2 && run.status != 0 {
		run.refusedWith(t, 3, "since kernel.perf_event_paranoid is")
		return
	}
	run.succeeded(t)
	if strings.Contains(run.errors, "may not sample the kernel") != (paranoia >= 2) {
		t.Errorf("with a paranoia of %d: %s", paranoia, run.errors)
	}
	expectFunctions(t, topOfFiles(t, "cpu", folder+"/ingle.pb.gz"), true, "in_parent", "in_helper")
}

// Whether or not this machine has the counter.
func TestRecordFallsBackToTheClock(t *testing.T) {
	needPerf(t)
	work := buildWork(t)
	for _, event := range []string{"cycles", "instructions"} {
		file, run := recorded(t, "-e", event, "--", work, "all", "20")
		run.succeeded(t)
		shown := decode[struct{ Type string }](ingle("top", "--format", "json", file).succeeded(t)).Type
		fellBack := strings.Contains(run.errors, "does not count "+event+", so cpu-clock is recorded instead")
		if fellBack != (shown == "cpu") || (!fellBack && !strings.Contains(shown, event)) {
			t.Errorf("asked for %s, got %s: %s", event, shown, run.errors)
		}
	}
}

func TestRecordExplainsWhyItCannotAndThenRunsNothing(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	trace := filepath.Join(folder, "ran")
	try := func(arguments ...string) outcome {
		command := exec.Command(ingleBinary(), append([]string{"record"}, arguments...)...)
		command.Dir, command.Env = folder, []string{"PATH=" + folder} // So no real perf can be found.
		return runCommand(command)
	}
	touch := []string{"--", "/bin/sh", "-c", ": >" + trace}
	try(touch...).refusedWith(t, 3, "install linux-perf")
	denial := "#!/bin/sh\necho 'Consider adjusting /proc/sys/kernel/perf_event_paranoid setting' >&2; exit 255\n"
	runCommand(exec.Command("sh", "-c", `printf %s "$1" >"$0"; chmod +x "$0"`, filepath.Join(folder, "perf"), denial)).succeeded(t)
	try(touch...).refusedWith(t, 3, "CAP_PERFMON")

	try().refusedWith(t, 2, "give one of a command, --pid and --system")
	try("--pid", "x").refusedWith(t, 2, "not the id of a process")
	try("--pid", "2000000000").refusedWith(t, 3, "there is no process")
	for words, flags := range map[string][]string{
		"asks for no format":  {"-o", "cpu.xyz"},
		"go with --server":    {"--label", "a=b"},
		"--frequency must":    {"-F", "0"},
		"SERVICE=name:NAME":   {"--charge", "shop"},
		"--interval must":     {"--server", "127.0.0.1:1", "--interval", "1ms"},
		"one of a command, -": {"--pid", "2000000000"},
	} {
		try(append(flags, touch...)...).refusedWith(t, 2, words)
	}
	try(append([]string{"-o", "none/cpu.pb.gz"}, touch...)...).refusedWith(t, 3, "cannot write none/cpu.pb.gz")
	if left := must(filepath.Glob(folder + "/*")); !reflect.DeepEqual(left, []string{filepath.Join(folder, "perf")}) {
		t.Errorf("it left %v", left)
	}
}
