package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"mime/multipart"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

// ddProfile is a pprof of one function. Each column is "type/unit=value".
func ddProfile(seconds int, columns ...string) []byte {
	field := func(number byte, content ...byte) []byte {
		return append(binary.AppendUvarint([]byte{number<<3 | 2}, uint64(len(content))), content...)
	}
	texts := append(field(6), field(6, []byte("work")...)...)
	var profile []byte
	sample := []byte{1 << 3, 1}
	for i, column := range columns {
		words := strings.FieldsFunc(column, func(c rune) bool { return c == '/' || c == '=' })
		texts = append(append(texts, field(6, []byte(words[0])...)...), field(6, []byte(words[1])...)...)
		profile = append(profile, field(1, 1<<3, byte(2+2*i), 2<<3, byte(3+2*i))...)
		sample = binary.AppendUvarint(append(sample, 2<<3), uint64(decode[float64]([]byte(words[2]))))
	}
	return bytes.Join([][]byte{
		profile, field(2, sample...), field(4, append([]byte{1 << 3, 1}, field(4, 1<<3, 1)...)...),
		field(5, 1<<3, 1, 2<<3, 1), texts, binary.AppendUvarint([]byte{10 << 3}, uint64(seconds)*1e9),
	}, nil)
}

func ddHeap(allocated, inUse int) []byte {
	return ddProfile(0, fmt.Sprint("alloc_space/bytes=", allocated), fmt.Sprint("inuse_space/bytes=", inUse))
}

func ddDelay(delay int) []byte {
	return ddProfile(0, "contentions/count=1", fmt.Sprint("delay/nanoseconds=", delay))
}

// A ddUpload covers the minute that starts `minute` minutes after uploadTime, which is also its number.
type ddUpload struct {
	path, family, tags string
	minute             int
	counts             map[string]int
	files              map[string][]byte
}

func (p *process) sendDatadog(u ddUpload) (int, []byte) {
	if u.path == "" {
		u.path = "/profiling/v1/input"
	}
	if u.family == "" {
		u.family = "go"
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, content := range u.files {
		must(must(form.CreateFormFile(name, name)).Write(content))
	}
	start := time.Unix(uploadTime+60*int64(u.minute), 0)
	check(json.NewEncoder(must(form.CreateFormFile("event", "event.json"))).Encode(map[string]any{
		"version": "4", "family": u.family, "start": start, "end": start.Add(time.Minute), "endpoint_counts": u.counts,
		"tags_profiler": fmt.Sprintf("service:shop,profile_seq:%d,%s", u.minute, u.tags),
	}))
	check(form.Close())
	return statusAndBody(http.Post(p.url+u.path, form.FormDataContentType(), &body))
}

// storeDatadog sends it twice, as after an answer that was lost.
func (p *process) storeDatadog(t *testing.T, u ddUpload) {
	t.Helper()
	for try := 0; try < 2; try++ {
		if status, answer := p.sendDatadog(u); status != http.StatusOK {
			t.Fatalf("status %d: %s", status, answer)
		}
	}
}

func (p *process) expectLevel(t *testing.T, sampleType string, total, rate float64) {
	t.Helper()
	got := p.top(t, `{service_name="shop"}`, sampleType)
	if math.Abs(got.Total-total) > 1e-6*total || math.Abs(got.Rate-rate) > 1e-6*rate {
		t.Errorf("%s has the total %v and the rate %v, want %v and %v", sampleType, got.Total, got.Rate, total, rate)
	}
}

func (p *process) expectDatadogProblem(t *testing.T, service, outcome, reason string) {
	t.Helper()
	type problem struct{ Service, Protocol, Outcome, Reason string }
	listed := decode[struct{ Problems []problem }](p.get(t, api("ingest-problems"))).Problems
	for _, each := range listed {
		if each == (problem{service, "datadog", outcome, reason}) {
			return
		}
	}
	t.Errorf("%s is not among %v", reason, listed)
}

func TestDatadogPartsAreReadInEachCompressionAndMakeOneSeries(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	cpu := ddProfile(60, "samples/count=600", "cpu/nanoseconds=6e9")
	var gzipped bytes.Buffer
	writer := gzip.NewWriter(&gzipped)
	must(writer.Write(cpu))
	check(writer.Close())
	// Frames of one stored block.
	zstd := append(binary.LittleEndian.AppendUint32([]byte("\x28\xb5\x2f\xfd\x00\x58"), uint32(len(cpu)<<3|1))[:9], cpu...)
	lz4 := binary.LittleEndian.AppendUint32([]byte("\x04\x22\x4d\x18\x60\x40\x82"), uint32(len(cpu))|1<<31)
	lz4 = append(append(lz4, cpu...), 0, 0, 0, 0)

	paths := []string{"/profiling/v1/input", "/api/v2/profile", "/v1/input", ""}
	tags := []string{"go_execution_traced:yes", "snapshot:periodic", "snapshot:on_shutdown", "_dd.profiler.x:1"}
	for i, content := range [][]byte{cpu, gzipped.Bytes(), zstd, lz4} {
		server.storeDatadog(t, ddUpload{path: paths[i], minute: i, tags: "env:prod,runtime-id:a," + tags[i],
			files: map[string][]byte{"cpu.pprof": content, "metrics.json": []byte("[]"), "go.trace": []byte("go 1.23 trace")}})
	}
	server.expectLevel(t, "cpu", 24e9, 0.1e9)
	expectEqual(t, "processes", server.top(t, `{env="prod"}`, "cpu").Processes, 1)
}

func TestDatadogsFirstDeltaDrawsNoSpike(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	for minute, amount := range []int{1e9, 600, 600} {
		server.storeDatadog(t, ddUpload{minute: minute, files: map[string][]byte{
			"delta-heap.pprof": ddHeap(amount, 100*(minute+1)), "heap.pprof": ddHeap(1e9+600*minute, 100*(minute+1)),
			"delta-mutex.pprof": ddDelay(amount), "delta-block.pprof": ddDelay(2 * amount),
			"goroutines.pprof": ddProfile(0, "goroutine/count=8"),
		}})
	}
	server.expectLevel(t, "alloc_space", 1200, 10)
	server.expectLevel(t, "inuse_space", 200, 0)
	server.expectLevel(t, "mutex:delay", 1200, 10)
	server.expectLevel(t, "block:delay", 2400, 20)
	server.expectLevel(t, "goroutine", 8, 0)
	server.expectDatadogProblem(t, "shop", "repaired", "first_delta")
}

func TestDatadogsCumulativePartsAreSubtractedForEachProcess(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	for _, minute := range []int{1, 2, 4, 3} {
		for process, before := range map[string]int{"a": 1e9, "b": 5e6} {
			server.storeDatadog(t, ddUpload{minute: minute, tags: "runtime-id:" + process, files: map[string][]byte{
				"heap.pprof": ddHeap(before+600*minute, 100), "mutex.pprof": ddDelay(before + 60*minute),
			}})
		}
	}
	server.expectLevel(t, "alloc_space", 2*1800, 2*10)
	server.expectLevel(t, "mutex:delay", 2*180, 2*1)
	server.expectDatadogProblem(t, "shop", "repaired", "late_cumulative")
}

func TestDatadogsEndpointCountsAreTheWorkOfAComparison(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	// The second version samples the CPU for half of each minute, in which it serves 150 requests at the same cost.
	for minute := 0; minute < 3; minute++ {
		server.storeDatadog(t, ddUpload{minute: minute, tags: "version:v1", counts: map[string]int{"GET /a": 70, "GET /b": 30},
			files: map[string][]byte{"cpu.pprof": ddProfile(60, "cpu/nanoseconds=10e9"), "delta-heap.pprof": ddHeap(1, 1)}})
		server.storeDatadog(t, ddUpload{minute: minute, tags: "version:v2", counts: map[string]int{"GET /a": 300},
			files: map[string][]byte{"cpu.pprof": ddProfile(30, "cpu/nanoseconds=15e9")}})
	}
	report := decode[struct {
		Scale  string
		Stacks []struct{ Base, Target, Delta float64 }
	}](server.get(t, api("diff", "base", `{version="v1"}`, "query", `{version="v2"}`, "type", "cpu", "scale", "work")))
	if report.Scale != "work" || len(report.Stacks) != 1 || report.Stacks[0].Base != 30e9 || math.Abs(report.Stacks[0].Delta) > 1 {
		t.Errorf("got %+v, want no change for each request", report)
	}
}

func TestDatadogsOtherLanguagesGetTheUsualTypes(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	server.storeDatadog(t, ddUpload{family: "python", files: map[string][]byte{
		"code-provenance.json": []byte("{}"),
		"profile.pprof": ddProfile(60, "cpu-time/nanoseconds=6e9", "wall-time/nanoseconds=60e9", "alloc-space/bytes=600",
			"heap-space/bytes=70", "gpu-time/nanoseconds=0"),
	}})
	server.expectLevel(t, "cpu", 6e9, 0.1e9)
	server.expectLevel(t, "wall", 60e9, 1e9)
	server.expectLevel(t, "alloc_space", 600, 10)
	server.expectLevel(t, "inuse_space", 70, 0)
	if types := server.get(t, api("types")); bytes.Contains(types, []byte("gpu")) {
		t.Errorf("the types are %s", types)
	}

	recording := "../data/jfr/jdk17.jfr.gz"
	server.storeDatadog(t, ddUpload{family: "java", tags: "service:till", files: map[string][]byte{"main.jfr": must(os.ReadFile(recording))}})
	expectEqual(t, "Java's CPU", server.top(t, `{service_name="till"}`, "cpu").costs(), topOfFiles(t, "cpu", recording).costs())
}

func TestOneBadDatadogPartLosesNoOther(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	files := map[string][]byte{"goroutines.pprof": []byte("\x28\xb5\x2f\xfd cut off")}
	status, answer := server.sendDatadog(ddUpload{files: files})
	if status != http.StatusUnprocessableEntity || !bytes.Contains(answer, []byte("goroutines.pprof")) {
		t.Errorf("status %d: %s", status, answer)
	}
	files["cpu.pprof"] = ddProfile(60, "cpu/nanoseconds=6e9")
	server.storeDatadog(t, ddUpload{files: files})
	server.expectLevel(t, "cpu", 6e9, 0.1e9)
	server.expectDatadogProblem(t, "shop", "refused", "unreadable")
}

func TestDatadogsTracerIsAnsweredWithoutATokenAndProfilesAreNot(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	createToken(t, data, "ops", "admin")
	server := startServer(t, data)
	expectMatch(t, server.get(t, "/info"), `"endpoints":\[.*"/profiling/v1/input"`)
	for method, path := range map[string]string{"PUT": "/v0.4/traces", "POST": "/v0.5/traces"} {
		status, _ := statusAndBody(http.DefaultClient.Do(must(http.NewRequest(method, server.url+path, strings.NewReader("\x90")))))
		expectEqual(t, path, status, http.StatusOK)
	}
	status, _ := server.sendDatadog(ddUpload{files: map[string][]byte{"cpu.pprof": ddProfile(60, "cpu/nanoseconds=1")}})
	expectEqual(t, "a profile", status, http.StatusUnauthorized)
}
