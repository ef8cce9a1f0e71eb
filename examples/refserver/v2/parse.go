package main

import (
	"bufio"
	"bytes"
	"io"
	"sync"

	"ingle.example/refserver/internal/repo"
)

const maxLineSize = 64 << 10

var scannerBuffers = sync.Pool{New: func() any { return new([maxLineSize]byte) }}

// parseRefs calls visit for each line of a listing. The reference is valid only during that call.
func parseRefs(input io.Reader, visit func(repo.Ref)) error {
	buffer := scannerBuffers.Get().(*[maxLineSize]byte)
	defer scannerBuffers.Put(buffer)
	scanner := bufio.NewScanner(input)
	scanner.Buffer(buffer[:], maxLineSize)

	for scanner.Scan() {
		ref, err := parseLine(scanner.Bytes())
		if err != nil {
			return err
		}
		visit(ref)
	}
	return scanner.Err()
}

func parseLine(line []byte) (repo.Ref, error) {
	id, rest, _ := bytes.Cut(line, []byte(" "))
	kind, name, found := bytes.Cut(rest, []byte(" "))
	if !found {
		return repo.Ref{}, repo.ErrMalformedLine
	}
	ref := repo.Ref{ID: id, Kind: kind, Name: name}
	return ref, ref.Validate()
}
