package e2e

// The soak: one server gets every kind of work at once. docs/architecture/testing.md describes it.
//
// A store levels off only once it expires as much as it takes. So uploads are dated by a clock of their own, which
// starts weeks ago and does an hour in three seconds, and retention_size has room for a few days of them.

import (
	"fmt"
	"io/fs"
	"math"
	"math/rand"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const (
	soakHour      = 3 * time.Second
	soakHoursKept = 24 // Expiry must leave these, however full the disk is.

	// A shorter soak has no time to fill its disk and caches, so its levels mean nothing.
	shortestJudgedSoak = 30 * time.Minute
)

type soakRun struct {
	length    time.Duration
	began     time.Time
	firstHour int64 // Unix seconds, at a midnight.
	retention int64 // In seconds.
	mostBytes int64
	data      string
	server    *process
	agent     *process
	senders   []*soakSender
	jobs      []*soakJob
	runs      []string // The UUIDs of the LNT runs that should be there.
	levels    []*soakLevel

	packs  map[string]bool // All that were seen.
	merged int             // Of those, the ones that gave way to another of their day and service.

	hasFailed func() bool
	isOver    atomic.Bool

	resent, refused, heaps, submitted, queries, oversized, abandoned, audits atomic.Int64
}

func (s *soakRun) isOn() bool             { return !s.isOver.Load() && !s.hasFailed() }
func (s *soakRun) hour() int              { return int(time.Since(s.began) / soakHour) }
func (s *soakRun) startOf(hour int) int64 { return s.firstHour + 3600*int64(hour) }

func (s *soakRun) sleepUntilHour(hour int, random *rand.Rand) {
	time.Sleep(time.Until(s.began.Add(time.Duration(hour)*soakHour + time.Duration(random.Int63n(int64(soakHour/3))))))
}

// await is `eventually` at a slower pace. It also ends with the first failure of any part of the soak.
func (s *soakRun) await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	eventually(t, what, func() bool {
		if s.hasFailed() {
			t.FailNow()
		}
		if holds() {
			return true
		}
		time.Sleep(250 * time.Millisecond)
		return false
	})
}

// together runs `work` on that many goroutines. A panic fails the test, which can then still end its processes.
func together(t *testing.T, count int, work func(i int)) {
	var group sync.WaitGroup
	for i := 0; i < count; i++ {
		group.Add(1)
		go func(i int) {
			defer group.Done()
			defer func() {
				if cause := recover(); cause != nil {
					t.Errorf("%v\n%s", cause, debug.Stack())
				}
			}()
			work(i)
		}(i)
	}
	group.Wait()
}

func startSoak(t *testing.T, length time.Duration) *soakRun {
	const day = 86400
	hours, now := int64((length+3*patience)/soakHour), time.Now().Unix()
	s := &soakRun{length: length, firstHour: (now - 3600*hours) / day * day, data: t.TempDir(), hasFailed: t.Failed,
		senders: soakSenders(t), packs: map[string]bool{}}
	s.retention = now - s.firstHour + 2*day
	// What was scraped and archived stays for the whole run.
	s.mostBytes = 6<<20 + int64(length.Minutes()*(100<<10))

	scraped, forwarded := newSoakJob(t, "scraped"), newSoakJob(t, "forwarded")
	config := fmt.Sprintf("storage: {retention: %ds, retention_size: %d, memory: 64MiB}\nfindings: {window: %[1]ds}", s.retention, s.mostBytes)
	agentConfig := writeFile(t, "agent.yaml", []byte(forwarded.configByURL(t)))
	s.server = startServer(t, s.data, "--config", writeFile(t, "server.yaml", []byte(config+scraped.configByFile())))
	s.agent = start(t, ingleBinary(), "agent", "--server", s.server.url, "--spool", t.TempDir(), "--listen", "127.0.0.1:0",
		"--config", agentConfig)
	scraped.scraper, forwarded.scraper = s.server, s.agent
	s.jobs = []*soakJob{scraped, forwarded}
	s.levels = append(levelsOf("server", s.server), levelsOf("agent", s.agent)...)
	s.levels = append(s.levels, &soakLevel{name: "disk MiB", mostGrowth: math.Inf(1), read: s.diskMegabytes})
	s.began = time.Now()
	return s
}

func (s *soakRun) diskMegabytes() (sum float64) {
	check(filepath.WalkDir(s.data, func(_ string, entry fs.DirEntry, _ error) error {
		if file, err := entry.Info(); err == nil { // Otherwise it has just been removed.
			sum += float64(file.Size()) / (1 << 20)
		}
		return nil
	}))
	return sum
}

// watchPacks goes by their names, which are DAY-SERVICE-RANDOM. Those of today may be scraped ones, or a pin's.
func (s *soakRun) watchPacks() {
	group := func(pack string) string { return pack[:strings.LastIndex(pack, "-")] }
	present, renewed := map[string]bool{}, map[string]bool{}
	for _, pack := range packsIn(s.data) {
		_, isKnown := s.packs[pack]
		present[pack], s.packs[pack] = true, true
		renewed[group(pack)] = renewed[group(pack)] || !isKnown
	}
	for pack, wasPresent := range s.packs {
		if wasPresent && !present[pack] && renewed[group(pack)] {
			s.merged++
		}
		s.packs[pack] = present[pack]
	}
}

func (s *soakRun) searches(t *testing.T, result string) float64 {
	return s.server.measured(t, fmt.Sprintf(`ingle_findings_searches_total{kind="change",result=%q}`, result)) +
		s.server.measured(t, fmt.Sprintf(`ingle_findings_searches_total{kind="leak",result=%q}`, result))
}

// watch reads the levels, prints ten rows of their medians, and ends the soak. On a slow machine a short one goes on
// until the work in the background has been seen.
func (s *soakRun) watch(t *testing.T) {
	defer s.isOver.Store(true)
	t.Log(levelRow("minute", s.levels, func(level *soakLevel) string { return level.name }))
	seconds := int(s.length / time.Second)
	for second := 1; second <= seconds && s.isOn(); second++ {
		time.Sleep(time.Until(s.began.Add(time.Duration(second) * time.Second)))
		s.watchPacks()
		for _, level := range s.levels {
			level.readings = append(level.readings, level.read())
		}
		if second%10 == 5 { // Unchanged targets keep their baselines.
			check(s.server.Process.Signal(syscall.SIGHUP))
		}
		if row := seconds / 10; second%row == 0 {
			t.Log(levelRow(fmt.Sprintf("%.1f", float64(second)/60), s.levels, func(level *soakLevel) string {
				return fmt.Sprintf("%.1f", medianOf(level.readings[second-row:]))
			}))
		}
	}
	s.await(t, "a merge of packs and a search", func() bool {
		s.watchPacks()
		return s.merged > 0 && s.searches(t, "ok") > 0
	})
}

// expireByAge stores one core at the very end of the retention, which must soon be in the archive alone.
func (s *soakRun) expireByAge(t *testing.T) {
	s.await(t, "an upload in time", func() bool {
		return must(s.server.send("doomed", time.Now().Unix()-s.retention+3, "main 1000\n")) == 200
	})
	since := fmt.Sprint(s.startOf(-24 * 9))
	s.await(t, "the expiry by age", func() bool { return s.server.top(t, `{service_name="doomed"}`, "cpu", "from", since).Profiles == 0 })
	history := s.server.patientGet(t, api("timeline", "query", `{service_name="doomed"}`, "from", since, "step", "1d"))
	expectEqual(t, "the archived rate", decode[timelineReport](history).Series[0].Points[0].Value, 1e9)
}

func (s *soakRun) work(t *testing.T) {
	parts := []func(*testing.T){s.watch, s.expireByAge, s.askEverything, s.sendRuns, s.sendCumulativeHeaps}
	for _, sender := range s.senders {
		sender := sender
		parts = append(parts, func(t *testing.T) { sender.run(t, s) })
	}
	for _, job := range s.jobs {
		job := job
		parts = append(parts, func(t *testing.T) { job.run(t, s) })
	}
	// A server that hangs would keep its clients waiting for ever.
	watchdog := time.AfterFunc(s.length+3*patience, func() { _ = s.server.Process.Kill() })
	defer watchdog.Stop()
	together(t, len(parts), func(i int) { parts[i](t) })
}

// stop ends the agent and the server as an operator would, and says how much of a core they used.
func (s *soakRun) stop(t *testing.T) {
	expectEqual(t, "failed rounds of upkeep", s.server.gauge(t, "ingle_store_upkeep_failures_total"), 0)
	t.Logf("%d packs seen, %d of them merged; %.0f searches, %.0f failed; %.0f queries cancelled", len(s.packs), s.merged,
		s.searches(t, "ok"), s.searches(t, "failed"), s.server.gauge(t, "ingle_http_cancelled_total"))
	percent := func(p *process) float64 {
		check(p.Process.Signal(syscall.SIGTERM))
		if err := p.Wait(); err != nil {
			t.Fatalf("after SIGTERM: %v", err)
		}
		return 100 * (p.ProcessState.UserTime() + p.ProcessState.SystemTime()).Seconds() / time.Since(s.began).Seconds()
	}
	t.Logf("of one core, the agent took %.1f%% and the server %.1f%%", percent(s.agent), percent(s.server))
	// A search may give way to queries, for which the memory is small on purpose. No other failure is allowed.
	for _, line := range strings.Split(s.server.log.String(), "\n") {
		if strings.Contains(line, "the search for ") && !strings.Contains(line, "(storage.memory)") {
			t.Error(line)
		}
	}
}

// auditAll looks at all that has not expired, and returns how many uploads have.
func (s *soakRun) auditAll(t *testing.T) (expired uint64) {
	horizon, end := s.horizon(t), s.hour()+1
	for _, sender := range s.senders {
		for _, format := range sender.formats {
			sender.audit(t, s, format, horizon, end, true)
			sender.audit(t, s, format, horizon, end, false)
			sent := sender.sentIn(format, 0, end).profiles
			kept := uint64(s.server.top(t, sender.selector(format), "cpu", "from", fmt.Sprint(s.startOf(0))).Profiles)
			t.Logf("%-18s %6d uploads, %6d expired", format.name, sent, sent-kept)
			expired += sent - kept
		}
	}
	for _, job := range s.jobs {
		// By the end of a run of hours, the first pods may have expired.
		if s.length < time.Hour {
			expectEqual(t, "all that was "+job.name, job.stored(t, s, ".+", s.began), job.grown)
		}
		t.Logf("%-18s %6d scrapes of %d pods", job.name, job.scrapes.Load(), job.pods)
	}
	s.auditRuns(t)
	t.Logf("%d cumulative heaps, %d LNT runs, %d resends, %d refusals", s.heaps.Load(), s.submitted.Load(), s.resent.Load(), s.refused.Load())
	return expired
}

func (s *soakRun) judgeQueries(t *testing.T) {
	queries, oversized := s.queries.Load(), s.oversized.Load()
	t.Logf("%d audits; %d other queries, %d of them too large; %d abandoned requests", s.audits.Load(), queries, oversized, s.abandoned.Load())
	if oversized > queries/10 {
		t.Error("too many queries were refused")
	}
}

func (s *soakRun) judgeLevels(t *testing.T) {
	t.Log(levelRow("growth", s.levels, func(level *soakLevel) string { return fmt.Sprintf("%+.1f", lateGrowth(level.readings)) }))
	for _, level := range s.levels {
		if growth := lateGrowth(level.readings); growth > level.mostGrowth {
			t.Errorf("%s does not level off: it grew by %.1f in the last two thirds, and may by %v", level.name, growth, level.mostGrowth)
		}
	}
}

// `./dev soak` sets INGLE_SOAK_MINUTES.
func TestSoak(t *testing.T) {
	t.Parallel()
	length := 20 * time.Second
	if minutes := os.Getenv("INGLE_SOAK_MINUTES"); minutes != "" {
		length = time.Duration(must(strconv.Atoi(minutes))) * time.Minute
	}
	s := startSoak(t, length)
	if s.work(t); t.Failed() {
		return
	}
	isJudged := length >= shortestJudgedSoak
	if isJudged {
		s.judgeLevels(t)
	} else {
		t.Logf("levels and the expiry by size are judged from %.0f minutes on", shortestJudgedSoak.Minutes())
	}
	s.stop(t)
	t.Log(strings.TrimSpace(string(ingle("data", "verify", s.data).succeeded(t))))
	s.server = startServer(t, s.data, "--retention", fmt.Sprint(s.retention, "s"), "--findings", "off")
	if expired := s.auditAll(t); isJudged && expired == 0 {
		t.Error("nothing expired for its size")
	}
	s.judgeQueries(t)
	if size := s.diskMegabytes(); size > float64(s.mostBytes>>20)+8 { // The catalog's log comes and goes.
		t.Errorf("the folder has %.0f MiB, and retention_size is %d", size, s.mostBytes)
	}
}
