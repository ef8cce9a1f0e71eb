package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	recordings       = 3 // Of each version.
	recordingSeconds = 5
)

// recordSeeds profiles both versions of the example service under its own load.
func recordSeeds(example, folder string) error {
	if example == "" {
		return fmt.Errorf("give a folder of seed profiles, or --example")
	}
	fmt.Fprintf(os.Stderr, "Profiling the example service for %d s\n", 2*recordings*recordingSeconds)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, version := range []string{"v1", "v2"} {
		if err := recordVersion(example, version, folder); err != nil {
			return fmt.Errorf("profiling %s of the example: %w", version, err)
		}
	}
	return nil
}

func recordVersion(example, version, folder string) error {
	program, err := filepath.Abs(filepath.Join(folder, "refserver"))
	if err != nil {
		return err
	}
	build := exec.Command("go", "build", "-C", example, "-buildvcs=false", "-trimpath", "-o", program, "./"+version)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	defer os.Remove(program)
	service, err := startChild("/metrics", program, "-rate", "400", "-listen")
	if err != nil {
		return err
	}
	defer service.stop()
	paths := map[string]string{
		"cpu":  fmt.Sprint("profile?seconds=", recordingSeconds),
		"heap": "allocs", "mutex": "mutex", "block": "block", "goroutine": "goroutine",
	}
	for number := range recordings {
		for _, kind := range sortedKeys(paths) {
			_, body, err := answerOf(client.Get(service.url + "/debug/pprof/" + paths[kind]))
			if err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s-%s-%d.pb.gz", version, kind, number)), body, 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
