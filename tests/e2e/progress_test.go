package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime/pprof"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
	"unsafe"
)

// openTerminal gives the two ends of a new pseudo-terminal: the one to read, and the one that a program writes to.
func openTerminal(t *testing.T) (screen, device *os.File) {
	screen = must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	t.Cleanup(func() { screen.Close() })
	var number uint32
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} {
		if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, screen.Fd(), request, uintptr(unsafe.Pointer(&number))); errno != 0 {
			t.Fatal(errno)
		}
	}
	return screen, must(os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0))
}

// watchErrors runs the command with a terminal for standard error, and closes `seen` once `words` have appeared there.
func watchErrors(t *testing.T, command *exec.Cmd, words string, seen chan struct{}) string {
	screen, device := openTerminal(t)
	command.Env, command.Stderr = append(os.Environ(), "TERM=xterm"), device
	check(command.Start())
	device.Close()
	defer time.AfterFunc(patience, func() { _ = command.Process.Kill() }).Stop()
	var once sync.Once
	var shown []byte
	for piece := make([]byte, 4096); ; {
		size, err := screen.Read(piece)
		if shown = append(shown, piece[:size]...); err != nil || bytes.Contains(shown, []byte(words)) {
			once.Do(func() { close(seen) })
		}
		if err != nil {
			break
		}
	}
	if err := command.Wait(); err != nil || !bytes.Contains(shown, []byte(words)) {
		t.Fatalf("%v; the terminal got %q, and should have got %q", err, shown, words)
	}
	return string(shown)
}

func expectErased(t *testing.T, shown string) {
	t.Helper()
	var line string
	for _, drawing := range strings.Split(shown, "\r") {
		line = fmt.Sprintf("%-*s", len(drawing), line)
		line = drawing + line[len(drawing):]
	}
	if strings.Trim(line, " ") != "" || !strings.HasSuffix(shown, "\r") {
		t.Errorf("the terminal got %q, which leaves %q", shown, line)
	}
}

// slowEndpoint answers with a profile once `hold` has returned.
func slowEndpoint(t *testing.T, hold func(*http.Request)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hold(r)
		_ = pprof.Lookup("goroutine").WriteTo(w, 0) // The client may have left.
	}))
	t.Cleanup(server.Close)
	return server.URL + "/debug/pprof/profile?seconds=20"
}

func TestProgressWhileWaitingForAnEndpoint(t *testing.T) {
	t.Parallel()
	seen := make(chan struct{})
	address := slowEndpoint(t, func(*http.Request) { <-seen })
	expectErased(t, watchErrors(t, exec.Command(ingleBinary(), "top", address), " s of 20 s", seen))
}

func TestProgressWhileReadingAPipe(t *testing.T) {
	t.Parallel()
	seen := make(chan struct{})
	command := exec.Command(ingleBinary(), "top", "-")
	go func(pipe io.WriteCloser) {
		defer pipe.Close()
		for {
			select {
			case <-seen:
				return
			case <-time.After(20 * time.Millisecond):
				_, _ = io.WriteString(pipe, "main;work 1\n") // The command's own status tells of a failure.
			}
		}
	}(must(command.StdinPipe()))
	expectErased(t, watchErrors(t, command, "Reading: ", seen))
}

func TestNoProgressOffATerminal(t *testing.T) {
	t.Parallel()
	got := ingle("top", slowEndpoint(t, func(*http.Request) { time.Sleep(time.Second) }))
	if got.succeeded(t); got.errors != "" {
		t.Errorf("standard error got %q", got.errors)
	}
}

func TestEndpointsRecordAtTheSameTime(t *testing.T) {
	t.Parallel()
	var asked sync.WaitGroup
	arguments := []string{"top"}
	for i := 0; i < 12; i++ {
		asked.Add(1)
		arguments = append(arguments, slowEndpoint(t, func(r *http.Request) {
			asked.Done()
			all := make(chan struct{})
			go func() { asked.Wait(); close(all) }()
			select {
			case <-all:
			case <-r.Context().Done():
			}
		}))
	}
	if output := string(ingle(arguments...).succeeded(t)); !strings.Contains(output, "12 profiles") {
		t.Errorf("got %s", output)
	}
}

func TestABadFileDoesNotWaitForOtherSources(t *testing.T) {
	t.Parallel()
	never := slowEndpoint(t, func(r *http.Request) { <-r.Context().Done() })
	input, kept, err := os.Pipe()
	check(err)
	defer input.Close()
	defer kept.Close()
	command := exec.Command(ingleBinary(), "top", writeFile(t, "empty.pb", nil), never+"00", "-")
	command.Stdin = input
	runCommand(command).refusedWith(t, 3, "empty.pb: ")
}
