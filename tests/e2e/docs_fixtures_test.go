package e2e

// The files and the stored profiles that the manual's commands name.

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// exampleProfiles are real profiles of one version of the example.
type exampleProfiles struct {
	cpu   []byte
	heaps []string // Files, each with more allocated than the last.
}

func profileExample(t *testing.T, version string) (profiles exampleProfiles) {
	example := startExample(t, version, "-rate", "400")
	defer example.kill()
	eventually(t, "the parser in a CPU profile", func() bool {
		profiles.cpu = example.get(t, "/debug/pprof/profile?seconds=1")
		return topOfFiles(t, "cpu", writeFile(t, "cpu.pb.gz", profiles.cpu)).costs()["main.parseLine"].total > 0
	})
	// A heap profile is as of the last collection, which in v2 may have come before the first request.
	eventually(t, "requests in a heap profile", func() bool {
		heap := writeFile(t, "heap.pb.gz", example.get(t, "/debug/pprof/heap?gc=1"))
		return topOfFiles(t, "alloc_space", heap).costs()["main.readRefs"].total > 0
	})
	profiles.heaps = growingHeaps(t, example, 4)
	return profiles
}

// docFixtures fills the folder that each page gets a copy of. That is also its home, and holds its /var, /etc and /srv.
func docFixtures(t *testing.T) (folder string, example *process) {
	here := workplace{t, t.TempDir(), nil}
	v1, v2 := profileExample(t, "v1"), profileExample(t, "v2")
	example = startExample(t, "v1")
	certificate, key := selfSignedCertificate()

	for name, content := range map[string]any{
		"cpu.pb.gz": v1.cpu, "before.pb.gz": v1.cpu, "after.pb.gz": v2.cpu, "runs/1.pb.gz": v1.cpu, "runs/2.pb.gz": v1.cpu,
		"native.pb.gz": bareShop(7e9), "ca.pem": certificate, "fullchain.pem": certificate, "key.pem": key, "token": "secret",
		"ingle.yaml": fmt.Sprintf("scrape_configs: [{job_name: shop, static_configs: [{targets: [%q]}]}]", example.url),
		".curlrc":    "fail\nsilent\nshow-error\n", "srv/symbols/.keep": "", "backups/.keep": "",
		"Makefile": "test:\n\t./app\n", "app": "#!/bin/sh\nseq 5000000 | cksum\n",
	} {
		here.write(name, fmt.Sprintf("%s", content))
	}
	for name, original := range map[string]string{
		"examples": "examples", "src/shop": "examples/refserver", "tests/data": "tests/data", "build/ingle": "tests/e2e/docs_ingle.sh",
		"build/shop": "tests/data/native/gcc", "recording.jfr": "tests/data/jfr/jdk17.jfr.gz",
		"before.lntprof": "tests/data/benchmark/before.lntprof", "after.lntprof": "tests/data/benchmark/after.lntprof",
		"matmul.lntprof": "tests/data/benchmark/before.lntprof",
	} {
		here.run("mkdir", "-p", filepath.Dir(name))
		here.run("cp", "-R", filepath.Join(checkoutRoot, original), name)
	}
	for i := range v1.heaps {
		for pattern, file := range map[string]string{
			"heap.pb.gz": v1.heaps[i], "snapshots/heap-%d.pb.gz": v1.heaps[i], "main/%d.pb.gz": v1.heaps[i], "branch/%d.pb.gz": v2.heaps[i],
		} {
			here.write(strings.ReplaceAll(pattern, "%d", fmt.Sprint(i)), string(must(os.ReadFile(file))))
		}
	}
	here.run("chmod", "+x", "app")
	here.run("git", "init", "--quiet", "--bare", "srv/git/shop.git")
	fillDocServer(here, example, v1, v2)
	return here.folder, example
}

// fillDocServer leaves eight days of the service shop in var/lib/ingle. Version 2 was deployed 12 hours ago.
func fillDocServer(here workplace, example *process, v1, v2 exampleProfiles) {
	t := here.t
	server := startServer(t, filepath.Join(here.folder, "var/lib/ingle"), "--findings", "off", "--config", writeFile(t, "ingle.yaml", []byte(`
scrape_configs:
  - job_name: shop
    scrape_interval: 1s
    static_configs: [{targets: ["`+example.url+`"], labels: {node: n1, version: v2}}]
    profiling_config: {pprof_config: {process_cpu: {enabled: false}, memory: {enabled: false}}}
    metrics:
      requests: refserver_requests_total
      latency: refserver_request_duration_seconds
      latency_p99: {selector: refserver_request_duration_seconds, quantile: 0.99}
`)))
	for hours := 0; hours < 8*24; hours += 1 + hours/48 {
		start := time.Now().Add(-time.Duration(hours)*time.Hour - 5*time.Minute)
		version, profiles := "v1", v1
		if hours < 12 {
			version, profiles = "v2", v2
		}
		for _, profile := range [][]byte{undated(profiles.cpu), undated(must(os.ReadFile(profiles.heaps[0])))} {
			for node := 1; node <= 3; node++ {
				server.mustSend(t, fmt.Sprintf("shop{node=n%d,version=%s}", node, version), start.Unix(), string(profile))
			}
		}
	}
	here.run(ingleBinary(), "lnt", "submit", "matmul.lntprof", "--server", server.url, "--suite", "nts", "--machine", "arm1", "--commit", "r1200")
	server.awaitPoints(t, "latency_p99", 2)
	server.settle(t)
	check(server.Process.Signal(syscall.SIGTERM))
	check(server.Wait())
}

// undated takes the time stamp out of a pprof file, so that an upload can give the time.
func undated(file []byte) (kept []byte) {
	const timeField, lengthDelimited = 9, 2
	for rest := gunzip(file); len(rest) > 0; {
		value, width := binary.Uvarint(rest[1:]) // No key of a profile is longer than a byte.
		size := 1 + width
		if rest[0]&7 == lengthDelimited {
			size += int(value)
		}
		if rest[0]>>3 != timeField {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return kept
}
