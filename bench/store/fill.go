package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// Above this many profiles, gzip would take most of a run, so only the last day is sent compressed.
const mostCompressed = 100_000

// Posts are made this many at a time and then sent, so that the generator does not run beside what is measured.
const burst = 3500

// A filling is a week that a server holds, and what it cost to get it there. It is saved beside a kept data folder.
type filling struct {
	Week       week
	Sums       sums
	Counts     []count
	PlainBytes int64
	DiskBytes  int64
	PeakMB     float64

	Compressed, Plain intake
}

// An intake is the cost of some uploads. CPU includes the background work that followed.
type intake struct {
	Uploads, Retries        int
	Wall, Settling          time.Duration
	ServerCPU, GeneratorCPU time.Duration
	SentBytes               int64
	MedianMS, SlowMS        float64 // Waits for an acknowledgement; slow is the 99th percentile.
	PeerMS                  float64 // The pprof library's time for one profile, measured between the bursts.
}

func (in intake) each(total time.Duration) float64 { return milliseconds(total) / float64(in.Uploads) }

// measureIntake gives the library, if there is one, a round before each burst.
func measureIntake(s *server, posters []poster, first, end int, library *peer) (in intake, sent flow, err error) {
	serverCPU := s.cpu()
	for from := first; from < end; from += burst {
		to, ownCPU := min(from+burst, end), processCPU(os.Getpid())
		prepared := prepare(posters, from, to)
		in.GeneratorCPU += processCPU(os.Getpid()) - ownCPU
		if library != nil {
			if err := library.round(); err != nil {
				return in, sent, err
			}
			in.PeerMS = median(library.costs)
		}
		began := time.Now()
		part, err := sendAll(context.Background(), []string{s.url}, prepared, from, to)
		if err != nil {
			return in, sent, err
		}
		in.Wall += time.Since(began)
		if sent.add(part); sent.uploads%(10*burst) == 0 {
			fmt.Fprintf(os.Stderr, "%d of %d uploads\n", sent.uploads, end-first)
		}
	}
	in.Uploads, in.Retries, in.SentBytes = sent.uploads, sent.retries, sent.sentBytes
	in.MedianMS, in.SlowMS = median(sent.waits), quantile(sent.waits, 0.99)
	began, beforeSettling := time.Now(), s.cpu()-serverCPU
	err = s.settle()
	in.Settling, in.ServerCPU = time.Since(began), s.cpu()-serverCPU
	fmt.Fprintf(os.Stderr, "%d uploads took %.1f s and %.1f s of the server's CPU; settling took %.1f s and %.1f s more\n",
		in.Uploads, in.Wall.Seconds(), beforeSettling.Seconds(), in.Settling.Seconds(), (in.ServerCPU - beforeSettling).Seconds())
	return in, sent, err
}

// lastWholeHour gives the end of the latest hour that is old enough to be packed.
func lastWholeHour() int64 { return (time.Now().Unix() - 120) / hour * hour }

func lastWeek(p *program, profiles int) week {
	return week{End: lastWholeHour(), Profiles: profiles, Endpoint: p.endpoint(p.busiestEndpoint)}
}

// countedSources gives a source and its tally for each connection.
func countedSources(w week, p *program, counter *census) (sources []source, tallies []*tally) {
	for range connections {
		tallies = append(tallies, newTally(p))
		sources = append(sources, counted(newFleet(w, p), counter, tallies[len(tallies)-1]))
	}
	return sources, tallies
}

func fill(s *server, p *program, profiles int) (f filling, err error) {
	w, counter := lastWeek(p, profiles), newCensus(p)
	sources, tallies := countedSources(w, p, counter)

	var plain, compressed flow
	firstCompressed := 0
	if profiles > mostCompressed {
		firstCompressed = w.firstAt(w.End - 24*hour)
		if f.Plain, plain, err = measureIntake(s, postersOf(sources, false), 0, firstCompressed, nil); err != nil {
			return f, err
		}
	}
	library := newPeer(newFleet(w, p))
	if f.Compressed, compressed, err = measureIntake(s, postersOf(sources, true), firstCompressed, w.uploads(), library); err != nil {
		return f, err
	}
	f.Week, f.Sums, f.Counts = w, addUp(tallies, w.Endpoint), append(counter.counts, counter.now())
	f.PlainBytes, f.PeakMB = plain.plainBytes+compressed.plainBytes, s.peakMB()
	f.DiskBytes, err = s.diskBytes()
	return f, err
}

// counted shows every profile to the census, and those of the week that is asked for to the tally.
func counted(f *fleet, c *census, t *tally) source {
	asked := f.midHour("")
	return func(number int) upload {
		u := f.profile(number)
		c.add(f.sampler)
		if asked.from <= u.start && u.start < asked.to {
			t.add(f.sampler, number%nodes)
		}
		return u
	}
}

func (f filling) save(file string) error {
	text, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o644)
}

func loadFilling(file string) (f filling, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return f, fmt.Errorf("--reuse needs a folder that --keep left: %w", err)
	}
	return f, json.Unmarshal(text, &f)
}
