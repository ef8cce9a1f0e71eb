// Package clients runs real profiling agents against the built server. See README.md.
package clients

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. It is far longer than anything should take, since no test measures speed.
const patience = 120 * time.Second

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func built(name string) string { return must(filepath.Abs(filepath.Join("..", "..", "build", name))) }

func ingleBinary() string {
	if path := os.Getenv("INGLE_BINARY"); path != "" {
		return path
	}
	return built("ingle")
}

// eventually waits until look has no complaint, and tells whether that happened.
func eventually(t *testing.T, look func() error) bool {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(500 * time.Millisecond) {
		complaint := look()
		if complaint == nil {
			return true
		}
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting: %v", complaint)
			return false
		}
	}
}

type process struct {
	input  io.WriteCloser
	output *os.File
	lines  *bufio.Scanner
}

// start runs a command until the test ends, and shows its standard error if that fails.
func start(t *testing.T, command *exec.Cmd) *process {
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	output, writer, err := os.Pipe()
	check(err)
	command.Stdout, command.Stderr = writer, log
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	p := &process{must(command.StdinPipe()), output, bufio.NewScanner(output)}
	check(command.Start())
	check(writer.Close())
	t.Cleanup(func() {
		// The errors only say that the processes had ended, or were killed.
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
		check(output.Close())
		check(log.Close())
		if t.Failed() {
			t.Logf("%s logged:\n%s", filepath.Base(command.Path), must(os.ReadFile(log.Name())))
		}
	})
	return p
}

func (p *process) readLine(t *testing.T) string {
	t.Helper()
	check(p.output.SetReadDeadline(time.Now().Add(patience)))
	if !p.lines.Scan() {
		t.Fatalf("the process printed no further line (error: %v)", p.lines.Err())
	}
	return p.lines.Text()
}

// spent is what a workload's hot function took, in seconds.
type spent struct{ cpu, wall float64 }

// request has a workload serve one request, and adds what that took.
func (p *process) request(t *testing.T, sum *spent) {
	t.Helper()
	must(fmt.Fprintln(p.input))
	for {
		var one spent
		if _, err := fmt.Sscan(p.readLine(t), &one.cpu, &one.wall); err == nil {
			*sum = spent{sum.cpu + one.cpu, sum.wall + one.wall}
			return
		}
	}
}

type server struct{ url, token string }

// startServer gives a server that anyone may read, and that takes uploads only with its token.
func startServer(t *testing.T, tokenFlags ...string) server {
	data := t.TempDir()
	create := append([]string{"token", "create", "agents", "--scope", "submit", "--data", data}, tokenFlags...)
	token := must(exec.Command(ingleBinary(), create...).Output())
	line := start(t, exec.Command(ingleBinary(), "serve", "--data", data, "--listen", "127.0.0.1:0")).readLine(t)
	return server{line[strings.Index(line, "http://"):], strings.TrimSpace(string(token))}
}

func decode[T any](response *http.Response, err error) (value T) {
	check(err)
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		panic(fmt.Sprintf("%s: status %d: %s", response.Request.URL, response.StatusCode, body))
	}
	check(json.Unmarshal(body, &value))
	return value
}

// get asks a route of the API. The parameters come as name, value, name, value...
func get[T any](s server, route string, parameters ...string) T {
	query := url.Values{}
	for i := 0; i < len(parameters); i += 2 {
		query.Set(parameters[i], parameters[i+1])
	}
	return decode[T](http.Get(s.url + "/api/v1/" + route + "?" + query.Encode()))
}

// environment is all that a workload inherits, so no setting of the user's can send an agent elsewhere. Whatever
// else an agent could talk to is switched off, or is a socket of this test.
func environment(t *testing.T, s server) []string {
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		t.Errorf("the agent tried to reach %s", request.Host)
		reply.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	statsd := must(net.ListenPacket("udp", "127.0.0.1:0"))
	t.Cleanup(func() { check(statsd.Close()) })
	return []string{
		"PATH=" + built("clients/bin") + ":" + os.Getenv("PATH"),
		"HOME=" + t.TempDir(),
		"TMPDIR=" + t.TempDir(),
		"PYTHONDONTWRITEBYTECODE=1",
		"INGLE_SERVER=" + s.url,
		"INGLE_TOKEN=" + s.token,
		"http_proxy=" + proxy.URL,
		"https_proxy=" + proxy.URL,
		"no_proxy=127.0.0.1",
		"DD_DOGSTATSD_HOST=127.0.0.1",
		fmt.Sprint("DD_DOGSTATSD_PORT=", statsd.LocalAddr().(*net.UDPAddr).Port),
		"DD_DOGSTATSD_DISABLE=true",
		"DD_FEATURE_FLAGS_ENABLED=false",
		"DD_SYMBOL_DATABASE_UPLOAD_ENABLED=false",
	}
}
