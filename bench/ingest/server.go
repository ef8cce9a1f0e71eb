package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var client = &http.Client{Timeout: time.Minute}

type server struct {
	address string
	command *exec.Cmd
}

func startServer(folder string) *server {
	command := exec.Command(*ingle, "serve", "--data", filepath.Join(folder, "data"), "--listen", "127.0.0.1:0")
	command.Stderr = os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output := bufio.NewReader(must(command.StdoutPipe()))
	check(command.Start())
	line, _ := output.ReadString('\n')
	_, address, started := strings.Cut(strings.TrimSpace(line), "http://")
	if !started {
		failf("the server did not start")
	}
	return &server{address, command}
}

// The errors only say that it had ended, or was killed.
func (s *server) stop() {
	_ = s.command.Process.Kill()
	_ = s.command.Wait()
}

// cpuSeconds is the user and system time of all its threads so far.
func (s *server) cpuSeconds() float64 {
	var now unix.Timespec
	check(unix.ClockGettime(int32(^s.command.Process.Pid<<3|2), &now)) // The clock that clock_getcpuclockid(3) gives.
	return float64(now.Nano()) / 1e9
}

// An upload is a request that is ready to be sent.
type upload struct {
	path, contentType, encoding string
	body                        []byte
}

func (s *server) send(u upload) {
	request := must(http.NewRequest("POST", "http://"+s.address+u.path, bytes.NewReader(u.body)))
	request.Header.Set("Content-Type", u.contentType)
	if u.encoding != "" {
		request.Header.Set("Content-Encoding", u.encoding)
	}
	bodyOf(must(client.Do(request)))
}

func (s *server) ask(route, selector, sampleType string) []byte {
	parameters := url.Values{"query": {selector}, "type": {sampleType}}
	return bodyOf(must(client.Get("http://" + s.address + "/api/v1/" + route + "?" + parameters.Encode())))
}

func (s *server) total(selector, sampleType string) int64 {
	var top struct{ Total int64 }
	check(json.Unmarshal(s.ask("top", selector, sampleType), &top))
	return top.Total
}

func bodyOf(response *http.Response) []byte {
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		failf("status %d: %s", response.StatusCode, body)
	}
	return body
}
