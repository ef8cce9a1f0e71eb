package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const jfrRounds = 3

func runJFRTool(arguments ...string) {
	command := exec.Command("jfr", arguments...)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		failf("jfr %s: %w", arguments[0], err)
	}
}

func measureJFR(s *server, recording []byte, folder string, all figures) {
	file := filepath.Join(folder, "all.jfr")
	check(os.WriteFile(file, recording, 0o644))
	uploads := 0
	readers := []struct {
		key, title string
		read       func()
	}{
		{"jfr", "Ingle, uploaded and stored", func() {
			uploads++
			path := ingestPath(fmt.Sprint("java", uploads), "n0") + "&format=jfr&from=now-1m"
			s.send(upload{path: path, contentType: "application/octet-stream", body: recording})
		}},
		{"jfr_print", "jfr print, one frame of each event", func() { runJFRTool("print", "--stack-depth", "1", file) }},
		{"jfr_summary", "jfr summary, which reads no stack", func() { runJFRTool("summary", file) }},
	}
	seconds := make([][]float64, len(readers))
	for range min(jfrRounds, *rounds) {
		for i, reader := range readers {
			began := time.Now()
			reader.read()
			seconds[i] = append(seconds[i], time.Since(began).Seconds())
		}
	}
	if s.total(`{service_name="java1"}`, "") <= 0 {
		failf("the recording was stored with no samples")
	}

	megabytes := float64(len(recording)) / 1e6
	fmt.Printf("\n%-34s %10s\n", fmt.Sprintf("JFR, %.0f MB", megabytes), "MB/s")
	for i, reader := range readers {
		all[reader.key+"_mb_per_s"] = megabytes / median(seconds[i])
		fmt.Printf("%-34s %10.1f\n", reader.title, all[reader.key+"_mb_per_s"])
	}
}
