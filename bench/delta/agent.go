package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

const (
	agentTargets   = 200
	scrapeInterval = 5 * time.Second
	agentPatience  = 4 * time.Minute
)

// measureAgent has the real agent scrape a fleet through a whole sequence of heaps, and forward to the real server.
// It returns the agent's peak resident memory, in bytes.
func measureAgent(heaps sequence, program string) (int64, error) {
	_, compressed, err := heaps.load()
	if err != nil {
		return 0, err
	}
	folder, err := os.MkdirTemp("", "ingle-bench")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	targets := startFleet(agentTargets, compressed.profiles)
	defer targets.stop()
	config := filepath.Join(folder, "agent.yaml")
	if err := os.WriteFile(config, []byte(targets.config()), 0o600); err != nil {
		return 0, err
	}

	server, err := startDaemon(program, "serve", "--data", filepath.Join(folder, "data"))
	if err != nil {
		return 0, err
	}
	defer server.stop()
	agent, err := startDaemon(program, "agent", "--server", server.url, "--config", config,
		"--spool", filepath.Join(folder, "spool"))
	if err != nil {
		return 0, err
	}
	defer agent.stop()
	if err := awaitEveryDelta(server, targets, compressed.profiles); err != nil {
		return 0, err
	}
	return agent.peakResidentBytes()
}

// awaitEveryDelta returns once the server's total is exactly what the fleet allocated from its first profile to its last.
func awaitEveryDelta(server daemon, targets fleet, profiles [][]byte) error {
	first, firstErr := profile.ParseData(profiles[0])
	last, lastErr := profile.ParseData(profiles[len(profiles)-1])
	if err := errors.Join(firstErr, lastErr); err != nil {
		return err
	}
	want := int64(len(targets)) * (allocatedObjects(last) - allocatedObjects(first))
	var got int64
	for start := time.Now(); time.Since(start) < agentPatience && got <= want; time.Sleep(time.Second) {
		if targets.rounds() < len(profiles) {
			continue
		}
		var err error
		if got, err = server.allocatedObjects(); err != nil || got == want {
			return err
		}
	}
	return fmt.Errorf("after %d rounds the server has %d allocations, and not %d", targets.rounds(), got, want)
}

// A daemon is `ingle serve` or `ingle agent`.
type daemon struct {
	command *exec.Cmd
	url     string
}

func startDaemon(program string, arguments ...string) (daemon, error) {
	d := daemon{command: exec.Command(program, append(arguments, "--listen", "127.0.0.1:0")...)}
	d.command.Env = append(os.Environ(), "INGLE_DELTA_METHOD=fast")
	d.command.Stderr = os.Stderr
	out, err := d.command.StdoutPipe()
	if err != nil {
		return d, err
	}
	if err := d.command.Start(); err != nil {
		return d, err
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	_, address, found := strings.Cut(line, "http://")
	if !found {
		d.stop()
		return d, fmt.Errorf("ingle %s did not start", arguments[0])
	}
	d.url = "http://" + strings.TrimSpace(address)
	return d, nil
}

func (d daemon) stop() {
	_ = d.command.Process.Kill() // It may have ended already, and its data is thrown away.
	_ = d.command.Wait()
}

func (d daemon) allocatedObjects() (int64, error) {
	answer, err := http.Get(d.url + "/api/v1/top?type=alloc_objects")
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("the server answered a query with %s", answer.Status)
	}
	var top struct{ Total int64 }
	err = json.NewDecoder(answer.Body).Decode(&top)
	return top.Total, err
}

func (d daemon) peakResidentBytes() (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.command.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	if _, err := fmt.Sscan(peak, &kibibytes); err != nil {
		return 0, fmt.Errorf("reading VmHWM: %w", err)
	}
	return kibibytes << 10, nil
}
