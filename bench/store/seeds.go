package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"
)

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

type seed struct {
	*profile.Profile
	fileBytes int
}

// readSeeds parses the files of the first pattern that has any. Patterns start at the folder with the CPU seeds, which
// is the given one or its fleet/.
func readSeeds(folder string, patterns ...string) ([]seed, error) {
	if _, err := os.Stat(filepath.Join(folder, "fleet")); err == nil {
		folder = filepath.Join(folder, "fleet")
	}
	for _, pattern := range patterns {
		if files, _ := filepath.Glob(filepath.Join(folder, pattern)); len(files) > 0 {
			return parseFiles(files)
		}
	}
	return nil, fmt.Errorf("no seed profile matches %s", filepath.Join(folder, patterns[0]))
}

func parseFiles(files []string) (seeds []seed, err error) {
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		p, err := profile.ParseData(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		seeds = append(seeds, seed{p, len(data)})
	}
	return seeds, nil
}
