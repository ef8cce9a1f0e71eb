package delta

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"math/rand"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// A faulty method spoils each delta of a sound one.
type faulty struct {
	method
	spoil func(*step) error
}

func (f faulty) next(data []byte, restarted bool) (step, error) {
	s, err := f.method.next(data, restarted)
	if err == nil && s.outcome != Baseline {
		err = f.spoil(&s)
	}
	return s, err
}

// newFaultyComparison also returns what is logged during the test.
func newFaultyComparison(t *testing.T, folder string, spoil func(*step) error) (*Computer, *bytes.Buffer) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	c := newComputer(t, Options{Method: Compare, MismatchDir: folder})
	compare := c.method.(*comparison)
	compare.fast = faulty{compare.fast, spoil}
	return c, &logged
}

func failing(*step) error { return errors.New("broken") }

func TestCompareKeepsTheReferenceAndSavesEachKindOfMismatch(t *testing.T) {
	edit := func(change func(*profile.Profile)) func(*step) error {
		return func(s *step) error {
			p := mustParse(t, s.delta)
			change(p)
			s.delta = serialize(p, false)
			return nil
		}
	}
	for want, spoil := range map[string]func(*step) error{
		"only the fast method failed: broken": failing,
		"saw a restart":                       func(s *step) error { s.outcome = Restart; return nil },
		"clamped 1 values":                    func(s *step) error { s.clampedValues++; return nil },
		"cannot be read back":                 func(s *step) error { s.delta = s.delta[:5]; return nil },
		"differ in their times":               edit(func(p *profile.Profile) { p.DurationNanos++ }),
		"1 samples are not":                   edit(func(p *profile.Profile) { p.Sample[0].Value[0]++ }),
		"2 samples are not":                   edit(func(p *profile.Profile) { addSample(p, "b", 1) }),
	} {
		folder := t.TempDir()
		c, logged := newFaultyComparison(t, folder, spoil)
		previous, current := totals{"a": 5}.bytes(), totals{"a": 8}.bytes()
		next(t, c, previous, Baseline)
		expect(t, "delta", totalsOf(t, next(t, c, current, Change)), totals{"a": 3})
		expect(t, "mismatches", c.metrics.Mismatches(), uint64(1))
		saved := func(name string) []byte {
			data, err := os.ReadFile(filepath.Join(folder, "1", name))
			check(t, err)
			return data
		}
		expect(t, "previous", saved("previous.pprof"), previous)
		expect(t, "current", saved("current.pprof"), current)
		expect(t, "the note has "+want, bytes.Contains(saved("difference.txt"), []byte(want)), true)
		expect(t, "the log names the folder", strings.Contains(logged.String(), filepath.Join(folder, "1")), true)
	}
}

func TestSavedMismatchesAreBoundedAcrossComputers(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	for run := 0; run < 2; run++ {
		c, _ := newFaultyComparison(t, folder, failing)
		next(t, c, totals{"a": 1}.bytes(), Baseline)
		for i := 0; i < 7; i++ {
			next(t, c, totals{"a": 1}.bytes(), Change)
		}
		answer := httptest.NewRecorder()
		c.metrics.ServeHTTP(answer, httptest.NewRequest("GET", "/metrics", nil))
		for _, want := range []string{
			"ingle_delta_mismatches_total 7\n", "# TYPE ingle_delta_seconds_total counter\n",
			`ingle_delta_profiles_total{method="fast"} 8`, `ingle_delta_profiles_total{method="reference"} 8`,
			`ingle_delta_seconds_total{method="fast"} `, `ingle_delta_seconds_total{method="reference"} `,
		} {
			expect(t, "the metrics have "+want, strings.Contains(answer.Body.String(), "\n"+want), true)
		}
	}
	saved, err := os.ReadDir(folder)
	check(t, err)
	expect(t, "saved mismatches", len(saved), mostSavedMismatches)
}

func TestAMismatchThatCannotBeSavedIsLogged(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	c, logged := newFaultyComparison(t, file, failing)
	next(t, c, totals{"a": 5}.bytes(), Baseline)
	expect(t, "delta", totalsOf(t, next(t, c, totals{"a": 8}.bytes(), Change)), totals{"a": 3})
	expect(t, "logged", strings.Contains(logged.String(), "could not be saved"), true)
}

// A randomProcess has totals that mostly grow, and now and then meets each of the rules.
type randomProcess struct {
	*rand.Rand
	totals, absentUntil [60]int64
	round, period, time int64
	build               int
}

func (r *randomProcess) advance() {
	r.round++
	r.time += r.Int63n(10) - 1
	switch i := r.Intn(len(r.totals)); r.Intn(100) {
	case 0:
		r.totals = [len(r.totals)]int64{}
	case 1:
		r.build++
	case 2:
		r.period++
	case 3, 4, 5, 6, 7, 8, 9, 10:
		r.absentUntil[i] = r.round + 1 + r.Int63n(2)*(rememberedProfiles-2+r.Int63n(4))
	}
	for i := range r.totals {
		r.totals[i] += r.Int63n(12) - 1
	}
	r.totals[0] += 3000
}

func (r *randomProcess) profile() *profile.Profile {
	p := totals{}.profile()
	p.SampleType = append(p.SampleType, &profile.ValueType{Type: "waiting", Unit: "count"})
	p.Period, p.TimeNanos, p.DurationNanos = r.period, r.time, r.round
	start := uint64(r.Intn(9)) << 20
	p.Mapping = []*profile.Mapping{{ID: 1, Start: start, Limit: start + 4000, BuildID: fmt.Sprint(r.build)}}
	for _, i := range r.Perm(len(r.totals)) {
		if r.round < r.absentUntil[i] {
			continue
		}
		part := r.Int63n(5)
		for _, value := range []int64{part, r.totals[i] - part} {
			sample := addSample(p, fmt.Sprint("f", i%5), value, r.Int63n(2))
			sample.Location[0].Mapping, sample.Location[0].Address = p.Mapping[0], start+uint64(i%4)
			texts := []string{"x", "y"}
			r.Shuffle(2, func(a, b int) { texts[a], texts[b] = texts[b], texts[a] })
			sample.Label, sample.NumLabel = map[string][]string{"tag": texts}, map[string][]int64{"bytes": {int64(i % 3)}}
		}
	}
	return p
}

func TestTheMethodsAgreeOnARandomProcess(t *testing.T) {
	process := &randomProcess{Rand: rand.New(rand.NewSource(1))}
	c := newComputer(t, Options{Method: Compare})
	outcomes := map[Outcome]int{}
	for process.round < 600 {
		process.advance()
		outcome, err := c.Next(serialize(process.profile(), false), new(bytes.Buffer))
		check(t, err)
		expect(t, fmt.Sprint("mismatches in round ", process.round), c.metrics.Mismatches(), uint64(0))
		outcomes[outcome]++
	}
	if outcomes[Baseline] < 3 || outcomes[Restart] < 5 || outcomes[Change] < 400 || c.Counters().ClampedValues < 100 {
		t.Errorf("the process is too tame: %v, %+v", outcomes, c.Counters())
	}
}
