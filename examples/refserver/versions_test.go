// These tests build both versions and run them as processes.
package refserver_test

import (
	"bufio"
	"io"
	"io/fs"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func build(t *testing.T, version string) string {
	// Walking the sources makes go test's cache depend on them; it cannot see what a child process reads.
	if err := filepath.Walk(".", func(_ string, _ fs.FileInfo, err error) error { return err }); err != nil {
		t.Fatal(err)
	}
	binary := filepath.Join(t.TempDir(), version)
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "./"+version).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

// start returns the URL of a running service. When the test ends, SIGTERM must stop it cleanly.
func start(t *testing.T, version string, flags ...string) string {
	command := exec.Command(build(t, version), append(flags, "-listen", "127.0.0.1:0")...)
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stdout := bufio.NewReader(pipe)
	t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM) // Wait reports an early exit
		extra, _ := io.ReadAll(stdout)
		if err := command.Wait(); err != nil || len(extra) > 0 {
			t.Errorf("%s stopped with error %v and further output %q", version, err, extra)
		}
	})
	line, err := stdout.ReadString('\n')
	if err != nil || !strings.HasPrefix(line, "listening on http://127.0.0.1:") {
		t.Fatalf("got first line %q and error %v", line, err)
	}
	return strings.Fields(line)[2]
}

func get(t *testing.T, url string) (status int, body string) {
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(content)
}

func TestVersionsGiveTheSameAnswers(t *testing.T) {
	v1 := start(t, "v1", "-rate", "0", "-tags", "3000")
	v2 := start(t, "v2", "-rate", "0", "-tags", "3000")
	for _, want := range []struct {
		path, prefix  string
		status, lines int
	}{
		{"/branches", `{"name":"feature/change-0","kind":"commit","id":"`, 200, 1201},
		{"/tags", `{"name":"v0.0.0","kind":"tag","id":"`, 200, 3000},
		{"/info/refs", "0049", 200, 4201},
		{"/resolve?branch=fix/change-1", "", 200, 1},
		{"/resolve?branch=fix", "no such reference", 404, 1},
	} {
		status, body := get(t, v1+want.path)
		if status != want.status || strings.Count(body, "\n") != want.lines || !strings.HasPrefix(body, want.prefix) {
			t.Errorf("got status %d and body %.100q, want %+v", status, body, want)
		}
		if status2, body2 := get(t, v2+want.path); status2 != status || body2 != body {
			t.Errorf("%s: the versions differ", want.path)
		}
	}
}

func TestSelfLoadShowsInProfilesAndMetrics(t *testing.T) {
	url := start(t, "v1", "-rate", "400")
	for path, want := range map[string]string{
		"/debug/pprof/allocs?debug=1":    "main.parseRefs",
		"/debug/pprof/mutex?debug=1":     "writeRecords",
		"/debug/pprof/block?debug=1":     "main.parseRefs",
		"/debug/pprof/goroutine?debug=1": `"endpoint":"/`,
	} {
		waitFor(t, path+" to show "+want, func() bool {
			_, body := get(t, url+path)
			return strings.Contains(body, want)
		})
	}
	waitFor(t, "tag requests to be counted and timed", func() bool {
		_, body := get(t, url+"/metrics")
		return strings.Contains(body, `refserver_request_duration_seconds_bucket{endpoint="/tags",le="+Inf"} `) &&
			!strings.Contains(body, `refserver_requests_total{endpoint="/tags"} 0`)
	})
}

func waitFor(t *testing.T, what string, done func() bool) {
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(3 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for", what)
		}
	}
}
