package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// A worker is the C++ process that runs Ingle's delta. worker/worker.cc describes what the two say to each other.
type worker struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

func startWorker(program string) (*worker, error) {
	command := exec.Command(program)
	command.Stderr = os.Stderr
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &worker{command, in, bufio.NewReader(out)}, command.Start()
}

func (w *worker) stop() {
	w.in.Close()
	_ = w.command.Wait() // A worker that failed has already made a request fail.
}

// ingle runs the worker on one path: "best" or "portable".
type ingle struct {
	worker *worker
	path   string
}

func (c ingle) run(in input) (outcome, error) {
	if err := c.send(in); err != nil {
		return outcome{}, fmt.Errorf("writing to the worker: %w", err)
	}
	o, err := c.receive(in.timed())
	if err != nil {
		return o, fmt.Errorf("reading from the worker: %w", err)
	}
	return o, nil
}

func (c ingle) send(in input) error {
	gzip := 0
	if in.gzip {
		gzip = 1
	}
	request := bufio.NewWriter(c.worker.in)
	fmt.Fprintln(request, c.path, gzip, in.untimed, len(in.profiles))
	for _, data := range in.profiles {
		fmt.Fprintln(request, len(data))
		request.Write(data)
	}
	return request.Flush()
}

func (c ingle) receive(deltas int) (o outcome, err error) {
	answer := c.worker.out
	if _, err := fmt.Fscanln(answer, &o.cpu, &o.allocations, &o.stateBytes, &o.scratchBytes, &o.pathName); err != nil {
		return o, err
	}
	for range deltas {
		var size int
		if _, err := fmt.Fscanln(answer, &size); err != nil {
			return o, err
		}
		delta := make([]byte, size)
		if _, err := io.ReadFull(answer, delta); err != nil {
			return o, err
		}
		o.deltas = append(o.deltas, delta)
	}
	return o, nil
}
