package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"runtime"
	"time"

	"github.com/google/pprof/profile"
)

const (
	peerRounds = 5
	peerFiles  = 100 // In each round.
)

// A peer is the pprof library, with files from all over the week.
type peer struct {
	files [peerRounds][][]byte
	costs []time.Duration // Per profile, for each round so far.

	plain, squeezed    int64 // Bytes of the files.
	seedBytesPerSample float64
}

// squeeze compresses as Go's runtime does.
func (p *peer) squeeze(plain []byte) []byte {
	var out bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	writer.Write(plain)
	writer.Close()
	p.plain += int64(len(plain))
	p.squeezed += int64(out.Len())
	return out.Bytes()
}

// gzipBytes is what the week would weigh as files. Made-up stacks compress a little worse than recorded ones, so it
// allows no more for each sample than the seeds take.
func (p *peer) gzipBytes(f filling) float64 {
	generated := float64(f.PlainBytes) * float64(p.squeezed) / float64(p.plain)
	return min(generated, p.seedBytesPerSample*float64(f.Counts[len(f.Counts)-1].Samples))
}

func newPeer(f *fleet) *peer {
	p := &peer{seedBytesPerSample: float64(f.sampler.seedBytes) / float64(f.sampler.seedSamples)}
	for i := range peerRounds * peerFiles {
		// The addition keeps the choice from falling on the same nodes.
		number := (i*f.uploads()/(peerRounds*peerFiles) + i%nodes) % f.uploads()
		p.files[i%peerRounds] = append(p.files[i%peerRounds], p.squeeze(f.profile(number).body))
	}
	return p
}

// round parses and merges the next files. It counts CPU time, or wall time where the garbage collector's threads make
// that shorter.
func (p *peer) round() error {
	files := p.files[len(p.costs)%peerRounds]
	runtime.GC()
	began, cpu := time.Now(), processCPU(os.Getpid())
	profiles := make([]*profile.Profile, len(files))
	for i, file := range files {
		var err error
		if profiles[i], err = profile.ParseData(file); err != nil {
			return err
		}
	}
	_, err := profile.Merge(profiles)
	p.costs = append(p.costs, min(time.Since(began), processCPU(os.Getpid())-cpu)/time.Duration(len(files)))
	runtime.GC() // Rather now than during the next query.
	return err
}
