// Package repo is a made-up Git repository that holds nothing but references.
package repo

import (
	"bufio"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"sort"
	"strings"
	"sync"
)

// Name prefixes that select a kind of reference.
const (
	AllRefs  = "refs/"
	Branches = "refs/heads/"
	Tags     = "refs/tags/"
)

// DefaultBranch exists in every repository.
const DefaultBranch = "main"

const topicBranches = 1200

type record struct {
	id   [sha1.Size]byte
	kind string
	name string
}

// Repository is safe for concurrent use.
type Repository struct {
	// One listing runs at a time, as if the references were in a locked file.
	// Waiting for this lock is what the mutex profile shows.
	lock    sync.Mutex
	output  *bufio.Writer
	records []record // sorted by name
}

// New makes a repository with that many tags. The same count always gives the same references.
func New(tags int) *Repository {
	r := &Repository{output: bufio.NewWriterSize(nil, 32<<10)}
	r.add("commit", Branches+DefaultBranch)
	topics := []string{"feature", "fix", "release", "renovate"}
	for i := 0; i < topicBranches; i++ {
		r.add("commit", fmt.Sprintf("%s%s/change-%d", Branches, topics[i%len(topics)], i))
	}
	for i := 0; i < tags; i++ {
		r.add("tag", fmt.Sprintf("%sv%d.%d.%d", Tags, i/1000, i/20%50, i%20))
	}
	sort.Slice(r.records, func(i, j int) bool { return r.records[i].name < r.records[j].name })
	return r
}

func (r *Repository) add(kind, name string) {
	r.records = append(r.records, record{id: sha1.Sum([]byte(name)), kind: kind, name: name})
}

// ForEachRef streams a line "ID KIND NAME" for each reference whose name starts with prefix.
// A goroutine stands in for the git process of a real service. The caller must close the stream.
func (r *Repository) ForEachRef(prefix string) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(r.writeRecords(writer, prefix)) }()
	return reader
}

func (r *Repository) writeRecords(w io.Writer, prefix string) error {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.output.Reset(w)
	var id [2 * sha1.Size]byte
	for _, rec := range r.withPrefix(prefix) {
		hex.Encode(id[:], rec.id[:])
		line := append(r.output.AvailableBuffer(), id[:]...)
		line = append(append(line, ' '), rec.kind...)
		line = append(append(line, ' '), rec.name...)
		if _, err := r.output.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return r.output.Flush()
}

func (r *Repository) withPrefix(prefix string) []record {
	rest := r.records[sort.Search(len(r.records), func(i int) bool { return r.records[i].name >= prefix }):]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].name, prefix) })]
}
