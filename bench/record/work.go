package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
)

// What a Git service runs most often: small reads of references and objects.
var gitCommands = [][]string{
	{"rev-parse", "main"},
	{"for-each-ref", "--format=%(objectname) %(refname)"},
	{"cat-file", "-p", "main:file-7"},
	{"log", "--oneline", "-n", "50", "main"},
	{"ls-tree", "main"},
}

// makeRepository makes 200 commits, each with a tag.
func makeRepository(folder string) string {
	repository := filepath.Join(folder, "repository.git")
	check(exec.Command("git", "init", "--bare", "--quiet", repository).Run())
	var history strings.Builder
	for i := 1; i <= 200; i++ {
		fmt.Fprintf(&history, "commit refs/heads/main\nmark :%d\ncommitter <> %d +0000\ndata 6\nchange\n", i, 1e9+i)
		fmt.Fprintf(&history, "M 644 inline file-%d\ndata 8\n%7d\nreset refs/tags/v%d\nfrom :%d\n", i%40, i, i, i)
	}
	load := exec.Command("git", "-C", repository, "fast-import", "--quiet")
	load.Stdin = strings.NewReader(history.String())
	check(load.Run())
	check(exec.Command("git", "-C", repository, "pack-refs", "--all").Run())
	return repository
}

func cpuSeconds() (seconds float64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var used syscall.Rusage
		check(syscall.Getrusage(who, &used))
		seconds += float64(used.Utime.Nano()+used.Stime.Nano()) / 1e9
	}
	return seconds
}

// work runs a round for each line that it reads, and answers with the CPU seconds that it took.
func work(repository string) {
	check(os.Chdir(repository))
	git := must(exec.LookPath("git"))
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		before := cpuSeconds()
		var cores sync.WaitGroup
		for core := 0; core < runtime.NumCPU(); core++ {
			cores.Add(1)
			go func() {
				defer cores.Done()
				for i := 0; i < *children; i++ {
					must(exec.Command(git, gitCommands[i%len(gitCommands)]...).Output())
				}
			}()
		}
		cores.Wait()
		fmt.Println(cpuSeconds() - before)
	}
}
