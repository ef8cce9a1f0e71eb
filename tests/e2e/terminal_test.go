package e2e

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestFiltersMeanWhatTheyMeanInPprof(t *testing.T) {
	t.Parallel()
	example := startExample(t, "v1", "-rate", "200")
	var heap string
	eventually(t, "the parser to be sampled", func() bool {
		heap = writeFile(t, "heap.pb.gz", example.get(t, "/debug/pprof/allocs"))
		return topOfFiles(t, "alloc_space", heap).costs()["main.parseLine"].total > 0
	})
	example.kill()
	for _, filter := range [][]string{
		{"focus", "parseLine"}, {"focus", `parse\.go`}, {"ignore", "^main.parseLine$"}, {"hide", "^bytes"},
		{"show", `^main\.`}, {"show_from", "parseRefs"}, {"prune_from", "parseLine"},
	} {
		theirs := filepath.Join(t.TempDir(), "theirs.pb.gz")
		goToolPprof(t, "-proto", "-"+filter[0]+"="+filter[1], "-output", theirs, heap)
		ours := topOfFiles(t, "alloc_space", heap, "--"+strings.ReplaceAll(filter[0], "_", "-"), filter[1])
		t.Run(filter[0], func(t *testing.T) { expectPprofAgrees(t, ours, "alloc_space", theirs) })
	}
}

func TestTopGroupsAndDivides(t *testing.T) {
	t.Parallel()
	file := writeFile(t, "stacks.txt", []byte("main.main;a.f;b.g 3000\nmain.main;a.h 1000\n"))
	if got := topOfFiles(t, "samples", file, "--group-by", "package", "--work", "2,000").costs()["a"]; got != (cost{0.5, 2}) {
		t.Errorf("package a costs %v for each operation", got)
	}
	if text := string(ingle("calls", "a.f", file).succeeded(t)); !strings.Contains(text, "3,000  100.0%    b.g") {
		t.Errorf("the callee is missing from:\n%s", text)
	}
	ingle("top", file, "--group-by", "pakage").refusedWith(t, 2, "did you mean package?")
	ingle("top", file, "--focus", "(").refusedWith(t, 2, "--focus: bad regular expression")
	ingle("top", file, "--work", "0").refusedWith(t, 2, "--work")
}

func TestBashCompletes(t *testing.T) {
	t.Parallel()
	script := `source <("$0" completion bash); COMP_WORDS=("$0"); COMP_LINE="ingle top --group-by pa"; COMP_POINT=${#COMP_LINE}
		_ingle; echo "${COMPREPLY[@]}"`
	if got := string(runCommand(exec.Command("bash", "-c", script, ingleBinary())).succeeded(t)); got != "package\n" {
		t.Errorf("got %q", got)
	}
}

type typeTotals struct {
	SampleTypes []struct {
		Type  string
		Total float64
	} `json:"sample_types"`
}

// recordedFiles lists the files of tests/data that are profiles.
func recordedFiles(t *testing.T) (files []string) {
	check(filepath.WalkDir(filepath.Join("..", "data"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && ingle("top", path).status == 0 {
			files = append(files, path)
		}
		return err
	}))
	if len(files) == 0 {
		t.Fatal("no recorded file could be read")
	}
	return files
}

func TestEveryFormatCanBeUploaded(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	for _, file := range recordedFiles(t) {
		local := decode[typeTotals](ingle("top", file, "--format", "json").succeeded(t))
		name := filepath.Base(filepath.Dir(file)) + "-" + filepath.Base(file)
		pushed := ingle("push", file, "--server", server.url, "--service", "pushed-"+name, "--counts", "samples")
		if strings.HasPrefix(name, "lnt-python") { // LNT's version 1 is for the command line alone.
			pushed.refusedWith(t, 3, "a Python pickle, which no server takes")
			continue
		}
		pushed.succeeded(t)
		address := server.url + "/ingest?name=sent-" + name + ".samples&from=now"
		if status, body := statusAndBody(http.Post(address, "", bytes.NewReader(must(os.ReadFile(file))))); status != 200 {
			t.Fatalf("%s: status %d: %s", file, status, body)
		}
		for _, service := range []string{"pushed-" + name, "sent-" + name} {
			selector := "{service_name=" + string(must(json.Marshal(service))) + "}"
			for _, want := range local.SampleTypes {
				got := server.top(t, selector, want.Type, "from", "now-50y", "to", "now+1d").Total
				if math.Abs(got-want.Total) > 1e-9*math.Abs(want.Total) {
					t.Errorf("%s has %v of %s, and the file %v", service, got, want.Type, want.Total)
				}
			}
		}
	}
}

func TestPushNamesTheBadFileAndSendsTheRest(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	good, bad := writeFile(t, "good.txt", []byte("main;f 2\n")), writeFile(t, "bad.txt", []byte("hello"))
	result := ingle("push", bad, good, "--server", server.url, "--service", "shop", "--label", "note=a,b}")
	if result.status != 3 || !strings.Contains(result.errors, "bad.txt: ") || !strings.Contains(result.errors, "good.txt has no date") {
		t.Errorf("got %+v", result)
	}
	if got := server.top(t, `{note="a,b}"}`, "cpu").Total; got != 2e7 {
		t.Errorf("the server has %v ns", got)
	}
	server.kill()
	if result := ingle("push", good, "--server", server.url, "--service", "shop"); result.status != 3 {
		t.Errorf("got %+v", result)
	}
}
