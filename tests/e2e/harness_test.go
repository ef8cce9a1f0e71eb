// Package e2e tests the built binary from outside, with real clients, the real example and go tool pprof.
// Run it with ./dev test e2e, which builds them first.
package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patience bounds every wait. It is far longer than anything should take, since no test measures speed.
const patience = 90 * time.Second

func built(name string) string {
	return must(filepath.Abs(filepath.Join("..", "..", "build", name)))
}

func ingleBinary() string {
	if path := os.Getenv("INGLE_BINARY"); path != "" {
		return path
	}
	return built("ingle")
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func writeFile(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	check(os.WriteFile(path, content, 0o644))
	return path
}

// process is a program that prints the URL that it serves at the end of its first line.
type process struct {
	*exec.Cmd
	url string
	log bytes.Buffer // Its standard error. Read it only once the process has ended.
}

func start(t *testing.T, program string, arguments ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command(program, arguments...)}
	p.Stderr = &p.log
	output := must(p.StdoutPipe())
	check(p.Start())
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("%s logged:\n%s", filepath.Base(program), &p.log)
		}
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatalf("%s did not start", program)
	}
	p.url = strings.TrimSpace(line[strings.LastIndex(line, " "):])
	return p
}

// kill is kill -9. The errors only say that the process had ended, or was killed.
func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func startServer(t *testing.T, data string, flags ...string) *process {
	t.Helper()
	return start(t, ingleBinary(), append([]string{"serve", "--data", data, "--listen", "127.0.0.1:0"}, flags...)...)
}

func startExample(t *testing.T, version string, flags ...string) *process {
	t.Helper()
	return start(t, built("examples/refserver-"+version), append([]string{"-listen", "127.0.0.1:0"}, flags...)...)
}

func statusAndBody(response *http.Response, err error) (int, []byte) {
	check(err)
	defer response.Body.Close()
	return response.StatusCode, must(io.ReadAll(response.Body))
}

func (p *process) get(t *testing.T, path string) []byte {
	t.Helper()
	status, body := statusAndBody(http.Get(p.url + path))
	if status != http.StatusOK {
		t.Fatalf("GET %s: status %d: %s", path, status, body)
	}
	return body
}

// api gives the path of a route. The parameters come as name, value, name, value...
func api(route string, parameters ...string) string {
	query := url.Values{}
	for i := 0; i < len(parameters); i += 2 {
		query.Set(parameters[i], parameters[i+1])
	}
	return "/api/v1/" + route + "?" + query.Encode()
}

func decode[T any](body []byte) (value T) {
	check(json.Unmarshal(body, &value))
	return value
}

type topReport struct {
	Total     float64
	Profiles  int
	Processes int
	Rate      float64
	Functions []struct {
		Name        string
		Self, Total float64
	}
}

type cost struct{ self, total float64 }

func (r topReport) costs() map[string]cost {
	costs := map[string]cost{}
	for _, function := range r.Functions {
		costs[function.Name] = cost{function.Self, function.Total}
	}
	return costs
}

func (p *process) top(t *testing.T, selector, sampleType string, more ...string) topReport {
	t.Helper()
	return decode[topReport](p.get(t, api("top", append(more, "query", selector, "type", sampleType, "limit", "0")...)))
}

type outcome struct {
	status         int
	output, errors string
}

func runCommand(command *exec.Cmd) outcome {
	var output, log bytes.Buffer
	command.Stdout, command.Stderr = &output, &log
	check(command.Start())
	timer := time.AfterFunc(patience, func() { _ = command.Process.Kill() })
	defer timer.Stop()
	if err := command.Wait(); !errors.As(err, new(*exec.ExitError)) {
		check(err)
	}
	return outcome{command.ProcessState.ExitCode(), output.String(), log.String()}
}

func ingle(arguments ...string) outcome { return runCommand(exec.Command(ingleBinary(), arguments...)) }

func (o outcome) succeeded(t *testing.T) []byte {
	t.Helper()
	if o.status != 0 {
		t.Fatalf("exit status %d: %s", o.status, o.errors)
	}
	return []byte(o.output)
}

// refusedWith expects one line on standard error, and nothing on standard output.
func (o outcome) refusedWith(t *testing.T, status int, words string) {
	t.Helper()
	if o.status != status || o.output != "" || strings.Count(o.errors, "\n") != 1 || !strings.Contains(o.errors, words) {
		t.Errorf("got %+v, want status %d and one line with %q", o, status, words)
	}
}
