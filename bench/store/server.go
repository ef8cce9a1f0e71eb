package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A child is a server that this program started.
type child struct {
	url     string
	command *exec.Cmd
	ended   chan struct{}
}

// startChild adds a free loopback address as the last argument, and waits until the path answers.
func startChild(readyPath, program string, arguments ...string) (*child, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().String()
	listener.Close()
	c := &child{"http://" + address, exec.Command(program, append(arguments, address)...), make(chan struct{})}
	c.command.Stderr = os.Stderr
	c.command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := c.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		c.command.Wait()
		close(c.ended)
	}()
	for {
		if _, _, err := answerOf(client.Get(c.url + readyPath)); err == nil {
			return c, nil
		}
		select {
		case <-c.ended:
			return nil, fmt.Errorf("%s ended before it was ready: %s", program, c.command.ProcessState)
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func (c *child) stop() {
	c.command.Process.Signal(syscall.SIGTERM)
	<-c.ended
}

// A server is the one under test. What is not known of it measures as zero.
type server struct {
	url     string
	pid     int
	data    string // Its folder.
	isIngle bool

	program string // Only for one that was started here.
	flags   []string
	child   *child
}

// openServer starts Ingle on the folder, unless the options name a running server.
func openServer(o options, data string) (*server, error) {
	if o.url == "" {
		s := &server{program: o.ingle, data: data, isIngle: true}
		return s, s.start()
	}
	if status, _, err := answerOf(client.Get(o.url + "/ready")); status == 0 {
		return nil, err
	}
	_, err := ingleAPI{o.url}.metric("ingle_[a-z_]+")
	return &server{url: o.url, pid: o.pid, data: o.disk, isIngle: err == nil}, nil
}

func (s *server) start() (err error) {
	arguments := slices.Concat([]string{"serve", "--data", s.data}, s.flags, []string{"--listen"})
	if s.child, err = startChild("/ready", s.program, arguments...); err == nil {
		s.url, s.pid = s.child.url, s.child.command.Process.Pid
	}
	return err
}

func (s *server) stop() {
	if s.child != nil {
		s.child.stop()
	}
}

// settle waits until the work that uploads leave for the background is done.
func (s *server) settle() error {
	if s.isIngle {
		return ingleAPI{s.url}.settle()
	}
	// Of another server all that can be seen is that it has become quiet.
	const step, quiet, longest = 10 * time.Second, 500 * time.Millisecond, 10 * time.Minute
	for began := time.Now(); time.Since(began) < longest; {
		before := s.cpu()
		time.Sleep(step)
		if s.cpu()-before < quiet {
			break
		}
	}
	return nil
}

// cpu is the user and system time of all threads so far.
func (s *server) cpu() time.Duration {
	if s.pid == 0 {
		return 0
	}
	return processCPU(s.pid)
}

func processCPU(pid int) time.Duration {
	var now unix.Timespec
	unix.ClockGettime(int32(^pid<<3|2), &now) // The clock that clock_getcpuclockid(3) gives.
	return time.Duration(now.Nano())
}

// peakMB is the most resident memory so far.
func (s *server) peakMB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kib, _ := strconv.ParseFloat(string(match[1]), 64)
	return kib * 1024 / 1e6
}

func (s *server) diskBytes() (bytes int64, err error) {
	if s.data == "" {
		return 0, nil
	}
	err = eachFile(s.data, func(path string) error {
		info, err := os.Stat(path)
		if err == nil {
			bytes += info.Size()
		}
		return err
	})
	return bytes, err
}

// dropFromCache makes the kernel forget the pages of the folder's files, but for those that a process has mapped.
func dropFromCache(folder string) error {
	return eachFile(folder, func(path string) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
	})
}

// eachFile passes over files that vanish meanwhile.
func eachFile(folder string, visit func(path string) error) error {
	return filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			err = visit(path)
		}
		if errors.Is(err, fs.ErrNotExist) && path != folder {
			return nil
		}
		return err
	})
}
