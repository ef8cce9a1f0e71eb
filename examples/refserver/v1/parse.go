package main

import (
	"bufio"
	"bytes"
	"io"

	"ingle.example/refserver/internal/repo"
)

const maxLineSize = 64 << 10

// parseRefs reads a listing into memory. It is wasteful on purpose: version 2 has the fixes.
func parseRefs(input io.Reader) ([]repo.Ref, error) {
	scanner := bufio.NewScanner(input)
	scanner.Buffer(make([]byte, maxLineSize), maxLineSize)

	var refs []repo.Ref
	for scanner.Scan() {
		ref, err := parseLine(scanner.Bytes())
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, scanner.Err()
}

func parseLine(line []byte) (repo.Ref, error) {
	// The reference outlives the scanner's buffer, so it needs its own copy.
	line = append([]byte(nil), line...)
	fields := bytes.SplitN(line, []byte(" "), 3)
	if len(fields) != 3 {
		return repo.Ref{}, repo.ErrMalformedLine
	}
	ref := repo.Ref{ID: fields[0], Kind: fields[1], Name: fields[2]}
	return ref, ref.Validate()
}
