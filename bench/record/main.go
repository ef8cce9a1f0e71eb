// Record_bench measures what `ingle record` costs a service that runs git again and again, on every core.
//
// One worker lives through all the rounds of a way of running, as a service does, so that starting and ending the
// recorder are measured apart. Rounds are short and take turns, since the speed of a shared machine drifts.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sort"
	"strings"
	"time"
)

var (
	ingle     = flag.String("ingle", "", "the binary")
	rounds    = flag.Int("rounds", 150, "for each way of running")
	children  = flag.Int("children", 20, "in one round, on each core")
	frequency = flag.String("frequency", "499", "samples a second")
	asJSON    = flag.Bool("json", false, "end with the figures as one JSON object")
	workIn    = flag.String("work-in", "", "be the worker, in this repository")
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "record_bench:", err)
		os.Exit(1)
	}
}

// way is one way of running the worker.
type way struct {
	name     string
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	seconds  []float64 // Of CPU time, in each round.
}

func startWay(name, repository string, prefix ...string) *way {
	words := append(prefix, must(os.Executable()), "-work-in", repository, "-children", fmt.Sprint(*children))
	w := &way{name: name, command: exec.Command(words[0], words[1:]...)}
	w.command.Stderr = os.Stderr
	w.requests, w.answers = must(w.command.StdinPipe()), bufio.NewReader(must(w.command.StdoutPipe()))
	check(w.command.Start())
	w.round()
	return w
}

// round gives the CPU time of the worker and its children, which includes all that the kernel does to sample them.
func (w *way) round() (seconds float64) {
	must(fmt.Fprintln(w.requests))
	must(fmt.Fscanln(w.answers, &seconds))
	return seconds
}

// recorderSeconds is the CPU time so far of the recorder and its perf, without the worker.
func (w *way) recorderSeconds() (seconds float64) {
	pids := []string{fmt.Sprint(w.command.Process.Pid)}
	listed := must(os.ReadFile(fmt.Sprintf("/proc/%s/task/%[1]s/children", pids[0])))
	for _, pid := range append(pids, strings.Fields(string(listed))...) {
		if must(os.Readlink("/proc/"+pid+"/exe")) == must(os.Executable()) {
			continue
		}
		for _, path := range must(filepath.Glob("/proc/" + pid + "/task/*/schedstat")) {
			var nanoseconds float64
			must(fmt.Sscan(string(must(os.ReadFile(path))), &nanoseconds))
			seconds += nanoseconds / 1e9
		}
	}
	return seconds
}

func median(values []float64) float64 {
	sorted := append([]float64(nil), values...)
	sort.Float64s(sorted)
	return sorted[len(sorted)/2]
}

// slowdown is the median, in percent, of how much more a round took than the plain one beside it, with the half
// width of its 95% interval.
func slowdown(w, plain *way) (percent, margin float64) {
	var all []float64
	for i, seconds := range w.seconds {
		all = append(all, 100*(seconds/plain.seconds[i]-1))
	}
	sort.Float64s(all)
	middle, reach := len(all)/2, int(math.Min(math.Ceil(0.98*math.Sqrt(float64(len(all)))), float64((len(all)-1)/2)))
	return all[middle], (all[middle+reach] - all[middle-reach]) / 2
}

func main() {
	flag.Parse()
	if *workIn != "" {
		work(*workIn)
		return
	}
	folder := must(os.MkdirTemp("", "record-bench"))
	defer os.RemoveAll(folder)
	repository := makeRepository(folder)
	server := exec.Command(*ingle, "serve", "--data", filepath.Join(folder, "data"), "--listen", "127.0.0.1:0")
	announcement := bufio.NewReader(must(server.StdoutPipe()))
	check(server.Start())
	defer func() { _ = server.Process.Kill(); _ = server.Wait() }()
	line := must(announcement.ReadString('\n'))

	plain := startWay("plain", repository)
	again := startWay("again", repository)
	perf := startWay("perf", repository, "perf", "record", "-q", "-g", "-B", "-N", "--no-bpf-event", "-e", "cpu-clock",
		"-F", *frequency, "-o", filepath.Join(folder, "perf.data"), "--")
	// It is busy for a quarter of the time, so each push has at most as much as 5 s of steady work would give.
	ours := startWay("ingle", repository, *ingle, "record", "-F", *frequency, "--interval", "20s",
		"--server", strings.TrimSpace(line[strings.Index(line, "http://"):]), "--")
	ways := []*way{plain, again, perf, ours}
	// The first push reads the symbols, once. That counts under starting and ending.
	for i := 0; i < 10; i++ {
		ours.round()
	}
	time.Sleep(23 * time.Second)
	before := ours.recorderSeconds()
	for i := 0; i < *rounds; i++ {
		for _, turn := range rand.Perm(len(ways)) {
			ways[turn].seconds = append(ways[turn].seconds, ways[turn].round())
		}
	}
	recorder := ours.recorderSeconds() - before
	for _, w := range ways {
		check(w.requests.Close())
		check(w.command.Wait())
	}
	report(plain, ways[1:], recorder, startAndEnd(folder))
}

// startAndEnd is the time that it takes to record a command that does next to nothing.
func startAndEnd(folder string) float64 {
	var seconds []float64
	for i := 0; i < 5; i++ {
		start := time.Now()
		check(exec.Command(*ingle, "record", "-o", filepath.Join(folder, "one.pb.gz"), "--", "git", "--version").Run())
		seconds = append(seconds, time.Since(start).Seconds())
	}
	return median(seconds)
}

func report(plain *way, others []*way, recorderSeconds, startAndEndSeconds float64) {
	round := median(plain.seconds)
	figures := map[string]float64{
		"child_ms":              1000 * round / float64(*children*runtime.NumCPU()),
		"recorder_percent":      100 * recorderSeconds / (round * float64(*rounds)),
		"start_and_end_seconds": startAndEndSeconds,
	}
	fmt.Printf("%d cores; %d rounds of %d children on each; a child takes %.2f ms of CPU time; %s Hz\n", runtime.NumCPU(), *rounds,
		*children, figures["child_ms"], *frequency)
	titles := map[string]string{"again": "not recorded, as a control", "perf": "under perf record", "ingle": "under ingle record"}
	for _, w := range others {
		percent, margin := slowdown(w, plain)
		figures[w.name+"_slowdown_percent"], figures[w.name+"_margin_percent"] = percent, margin
		fmt.Printf("%-44s %+5.1f%% ± %.1f\n", "Slowdown "+titles[w.name], percent, margin)
	}
	figures["overhead_percent"] = figures["ingle_slowdown_percent"] + figures["recorder_percent"]
	fmt.Printf("%-44s %+5.1f%%\n", "CPU time of ingle record and its perf", figures["recorder_percent"])
	fmt.Printf("%-44s %+5.1f%%\n", "Overhead, the sum of the last two", figures["overhead_percent"])
	fmt.Printf("%-44s %5.2f s\n", "Starting and ending, once", startAndEndSeconds)
	if *asJSON {
		fmt.Println(string(must(json.Marshal(figures))))
	}
}
