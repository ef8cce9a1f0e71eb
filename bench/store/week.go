package main

import (
	"fmt"
	"path/filepath"
	"time"
)

// runWeek fills the server with a week of the fleet, unless it has one already, and measures the answers.
func runWeek(o options, s *server, folder string, r *report) error {
	p, err := loadProgram(newCode(), o.seeds)
	if err != nil {
		return err
	}
	f, err := weekOnServer(o, s, p, filepath.Join(folder, "week.json"))
	if err != nil {
		return err
	}
	printCounts(f.Counts)
	r.fail(checkWeek(s, f, r))

	library, list := newPeer(newFleet(f.Week, p)), questions(f.Week, f.Sums.hottest(), s.isIngle)
	if err := race(s, library, list, r); err != nil {
		return err
	}
	var during flow
	if o.reuse == "" {
		list = append(list, flameGraph("during_ingest", "flame graph during ingest", list[0].query, list[0].rounds))
		during, err = askDuringIngest(s, list[len(list)-1], f.Week, p)
		r.fail(err)
	}
	peakMB := s.peakMB()
	var starts []time.Duration
	if s.child != nil {
		list = append(list, flameGraph("cold", "flame graph, cold", list[0].query, 3))
		r.fail(s.settle())
		starts, err = askCold(s, list[len(list)-1])
		r.fail(err)
	}

	addRatios(r, f, library, list, peakMB)
	r.addQuestions(list)
	r.add("week_cpu_ms", "", median(list[0].cpu))
	r.add("cold_start_ms", "", median(starts))
	r.add("upload_during_queries_p99_ms", "", quantile(during.waits, 0.99))
	addPlainFigures(r, f, library)
	printMethod(f, o.reuse != "")
	return nil
}

func weekOnServer(o options, s *server, p *program, file string) (filling, error) {
	if o.reuse != "" {
		f, err := loadFilling(file)
		if err == nil && s.isIngle {
			err = s.settle()
		}
		return f, err
	}
	f, err := fill(s, p, o.profiles)
	if err != nil {
		return f, err
	}
	return f, f.save(file)
}

// checkWeek holds Ingle to the exact sums. Of another server it reports how near the total is.
func checkWeek(s *server, f filling, r *report) error {
	if s.isIngle {
		if err := f.Sums.check(ingleAPI{s.url}, f.Week); err != nil {
			return err
		}
		fmt.Printf("Totals, profile counts and all %d functions equal the plain sums, by roll-ups and by a raw scan.\n\n", len(f.Sums.Functions))
		return nil
	}
	answer, err := selectMergeStacktraces(s.url, f.Week.midHour(""))
	if err != nil {
		return err
	}
	total := flameGraphTotal(answer)
	if total == 0 {
		return fmt.Errorf("the server's flame graph of the week is empty")
	}
	fmt.Printf("The week's total is %d ns on the server, and %d in the plain sums.\n\n", total, f.Sums.All.Total)
	r.add("total_share", "1", float64(total)/float64(f.Sums.All.Total))
	return nil
}

func addRatios(r *report, f filling, library *peer, list []*question, peakMB float64) {
	rollupTarget, peakTarget := "at least 10", "at most 300"
	if f.Week.Profiles >= largeProfiles {
		rollupTarget, peakTarget = "at least 40", "at most 1500"
	}
	weekMS, peerMS := median(list[0].wall), median(library.costs)
	r.add("merge_ratio", "at least 2000", peerMS*float64(f.Sums.All.Profiles)/weekMS)
	if list[1].key == "raw" {
		r.add("rollup_ratio", rollupTarget, median(list[1].wall)/weekMS)
	}
	for _, q := range list {
		if q.key == "changes" {
			r.add("changes_cost", "at most 20", median(q.wall)/weekMS)
		}
	}
	r.add("ingest_ratio", "at least 5", f.Compressed.PeerMS/f.Compressed.each(f.Compressed.ServerCPU))
	r.add("size_ratio", "at least 20", library.gzipBytes(f)/float64(f.DiskBytes))
	r.add("peak_mb", peakTarget, peakMB)
}

func addPlainFigures(r *report, f filling, library *peer) {
	uploads, last := float64(f.Week.uploads()), f.Counts[len(f.Counts)-1]
	r.add("peer_profile_ms", "", median(library.costs))
	r.add("peer_week_ms", "", median(library.costs)*float64(f.Sums.All.Profiles))
	r.add("ingest_peer_ms", "", f.Compressed.PeerMS)
	r.addIntake(f.Compressed)
	r.add("ingest_plain_cpu_ms", "", f.Plain.each(f.Plain.ServerCPU))
	r.add("ingest_peak_mb", "", f.PeakMB)
	r.add("disk_bytes", "", float64(f.DiskBytes))
	r.add("disk_bytes_per_profile", "", float64(f.DiskBytes)/uploads)
	r.add("gzip_bytes_per_profile", "", library.gzipBytes(f)/uploads)
	r.add("samples_per_profile", "", float64(last.Samples)/uploads)
	r.add("profiles", "", float64(f.Sums.All.Profiles))
	r.add("line_stacks", "", float64(last.LineStacks))
	r.add("function_stacks", "", float64(last.FunctionStacks))
}

func printMethod(f filling, reused bool) {
	fmt.Printf("The pprof library's time and the gzipped size are scaled from %d of the %d files.\n",
		peerRounds*peerFiles, f.Week.uploads())
	if f.Plain.Uploads > 0 {
		fmt.Printf("Only the last day's %d uploads were gzipped, and ingest_ratio is measured on those.\n", f.Compressed.Uploads)
	}
	if reused {
		fmt.Println("The figures of ingest and size are those of the run that filled the server.")
	}
	fmt.Println()
}
