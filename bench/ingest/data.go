package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

const (
	profileCount     = 20
	profileSeconds   = 10
	recordingBytes   = 16e6
	largestRecording = 60e6 // The server takes no larger body.
)

// filesIn lists what fits the pattern in the folder or, if it is a data set with such a part, in that part.
func filesIn(folder, part, pattern string) (files []string) {
	if folder == "" {
		return nil
	}
	if _, err := os.Stat(filepath.Join(folder, part)); err == nil {
		folder = filepath.Join(folder, part)
	}
	check(filepath.WalkDir(folder+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && must(filepath.Match(pattern, entry.Name())) {
			files = append(files, path)
		}
		return err
	}))
	return files
}

// loadProfiles gives CPU profiles that follow each other and end now.
func loadProfiles(data string) (profiles []*profile.Profile) {
	for _, file := range filesIn(data, "fleet", "*cpu*") {
		p, err := profile.ParseData(must(os.ReadFile(file)))
		if err == nil && cpuTotal(p) > 0 {
			profiles = append(profiles, p)
		}
		if len(profiles) == profileCount {
			break
		}
	}
	if data == "" {
		profiles = generateProfiles()
	}
	if len(profiles) == 0 {
		failf("%s has no pprof file with cpu in its name and among its types", data)
	}
	now := time.Now().Unix()
	for i, p := range profiles {
		p.TimeNanos, p.DurationNanos = (now-int64(len(profiles)-i)*profileSeconds)*1e9, profileSeconds*1e9
	}
	return profiles
}

func cpuTotal(p *profile.Profile) (total int64) {
	for column, sampleType := range p.SampleType {
		for _, sample := range p.Sample {
			if sampleType.Type == "cpu" && sampleType.Unit == "nanoseconds" {
				total += sample.Value[column]
			}
		}
	}
	return total
}

// generateProfiles samples one program, in which each function has three call sites and the first is the hottest.
func generateProfiles() (profiles []*profile.Profile) {
	const functions, samples, period = 4000, 2000, 10_000_000
	random := rand.New(rand.NewSource(1))
	callees := make([][3]int, functions)
	for i := range callees {
		callees[i] = [3]int{i + 1 + random.Intn(300), i + 1 + random.Intn(300), i + 1 + random.Intn(300)}
	}
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	whole := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu}, PeriodType: cpu, Period: period,
		Mapping: []*profile.Mapping{{ID: 1, Start: 0x400000, Limit: 0x1400000, File: "/srv/shop", HasFunctions: true}}}
	for i := range functions {
		folder := fmt.Sprintf("example.com/shop/internal/part%d", i/40)
		function := &profile.Function{ID: uint64(i + 1), Name: fmt.Sprintf("%s.(*Worker).step%d", folder, i), Filename: folder + "/worker.go"}
		whole.Function = append(whole.Function, function)
		for site := range 3 {
			id := uint64(3*i + site + 1)
			whole.Location = append(whole.Location, &profile.Location{ID: id, Mapping: whole.Mapping[0], Address: 0x400000 + 72*id,
				Line: []profile.Line{{Function: function, Line: int64(30*(i%40) + 7*site)}}})
		}
	}
	for range profileCount {
		whole.Sample = nil
		for range samples {
			var stack []*profile.Location
			for at := 0; at < functions && (at == 0 || random.Intn(30) > 0); {
				site := max(0, random.Intn(14)-11)
				stack = append([]*profile.Location{whole.Location[3*at+site]}, stack...)
				at = callees[at][site]
			}
			endpoint := []string{fmt.Sprint("route", random.Intn(4))}
			whole.Sample = append(whole.Sample,
				&profile.Sample{Location: stack, Value: []int64{1, period}, Label: map[string][]string{"endpoint": endpoint}})
		}
		profiles = append(profiles, whole.Compact())
	}
	return profiles
}

// loadRecording repeats the largest JFR file until the start of a JVM is small beside reading it. The JDK's tool cannot
// read the files of different recorders as one.
func loadRecording(data string) []byte {
	files := filesIn(data, "formats/jfr", "*.jfr*")
	if len(files) == 0 {
		files = filesIn(*recordings, "", "*.jfr*")
	}
	var largest []byte
	for _, file := range files {
		content := must(os.ReadFile(file))
		if strings.HasSuffix(file, ".gz") {
			content = must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(content)))))
		}
		if len(content) > len(largest) && len(content) <= largestRecording {
			largest = content
		}
	}
	if len(largest) == 0 {
		failf("there is no JFR file of at most %.0f MB", largestRecording/1e6)
	}
	return bytes.Repeat(largest, max(1, recordingBytes/len(largest)))
}
