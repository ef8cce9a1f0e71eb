package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"
)

// A report gathers the figures, and the failures that did not keep the others from being measured.
type report struct {
	readings []reading
	failures []error
}

type reading struct {
	key, target string
	value       float64
}

// add leaves out what could not be measured, which shows as zero or as a division by zero.
func (r *report) add(key, target string, value float64) {
	if value != 0 && !math.IsInf(value, 0) && !math.IsNaN(value) {
		r.readings = append(r.readings, reading{key, target, value})
	}
}

func (r *report) fail(err error) {
	if err != nil {
		r.failures = append(r.failures, err)
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// quantile is in milliseconds, and zero for no times.
func quantile(times []time.Duration, share float64) float64 {
	if len(times) == 0 {
		return 0
	}
	return milliseconds(slices.Sorted(slices.Values(times))[int(share*float64(len(times)))])
}

func median(times []time.Duration) float64 { return quantile(times, 0.5) }

func (r *report) addQuestions(list []*question) {
	fmt.Printf("%-34s %10s %10s %14s %12s %6s\n", "query", "median ms", "least ms", "server CPU ms", "bytes", "times")
	for _, q := range list {
		if len(q.wall) == 0 {
			continue
		}
		cpu := "-"
		if median(q.cpu) > 0 {
			cpu = fmt.Sprintf("%.1f", median(q.cpu))
		}
		fmt.Printf("%-34s %10.1f %10.1f %14s %12d %6d\n", q.title, median(q.wall), quantile(q.wall, 0), cpu, q.bytes, len(q.wall))
		r.add(q.key+"_ms", "", median(q.wall))
	}
	fmt.Println()
}

func (r *report) addIntake(in intake) {
	r.add("ingest_cpu_ms", "", in.each(in.ServerCPU))
	r.add("uploads_per_second", "", float64(in.Uploads)/in.Wall.Seconds())
	r.add("upload_ms", "", in.MedianMS)
	r.add("upload_p99_ms", "", in.SlowMS)
	r.add("upload_retries", "", float64(in.Retries))
	r.add("generator_cpu_ms", "", in.each(in.GeneratorCPU))
	r.add("sent_bytes_per_profile", "", float64(in.SentBytes)/float64(in.Uploads))
}

// finish prints the figures, and returns the failures.
func (r *report) finish(asJSON bool) error {
	fmt.Printf("%-28s %14s   %s\n", "figure", "measured", "target")
	summary := map[string]float64{}
	for _, reading := range r.readings {
		summary[reading.key] = math.Round(reading.value*1000) / 1000
		fmt.Printf("%-28s %14.12g   %s\n", reading.key, summary[reading.key], reading.target)
	}
	if asJSON && len(r.failures) == 0 {
		return json.NewEncoder(os.Stdout).Encode(summary)
	}
	return errors.Join(r.failures...)
}
