package e2e

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

const version1File = "../data/lnt/python3-protocol4.lntprof"

func TestTopAndDiffTakeLntFilesInEachForm(t *testing.T) {
	t.Parallel()
	// They count 210 and 120 cycles.
	slow, fast := blobFunction{"main", 0, make([]string, 20)}, blobFunction{"main", 0, make([]string, 15)}
	before := writeFile(t, "before", version2Blob(300, slow))
	after := writeFile(t, "after", gzippedJSON(documentOf(210, fast)))
	const rest = "[functions not in the profile]"
	for file, want := range map[string]map[string]cost{
		before: {"main": {210, 210}, rest: {90, 90}},
		after:  {"main": {120, 120}, rest: {90, 90}},
	} {
		if got := decode[topReport](ingle("top", file, "--format", "json").succeeded(t)).costs(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", file, got, want)
		}
	}

	faults := decode[topReport](ingle("top", version1File, "--type", "page-faults", "--format", "json").succeeded(t))
	if want := (map[string]cost{"stub": {100, 100}, "main": {20, 20}, rest: {80, 80}}); !reflect.DeepEqual(faults.costs(), want) {
		t.Errorf("version 1: got %v, want %v", faults.costs(), want)
	}

	type stack struct {
		Frames []string
		Delta  float64
	}
	deltas := map[string]float64{}
	for _, s := range decode[struct{ Stacks []stack }](ingle("diff", before, after, "--scale", "raw", "--format", "json").succeeded(t)).Stacks {
		deltas[strings.Join(s.Frames, ";")] = s.Delta
	}
	if deltas["main"] != -90 || deltas[rest] != 0 {
		t.Errorf("the changes are %v", deltas)
	}
}

func TestAWarningOfBothSidesIsPrintedOnce(t *testing.T) {
	t.Parallel()
	got := ingle("diff", version1File, version1File)
	got.succeeded(t)
	expectEqual(t, "warnings", strings.Count(got.errors, "the values look like"), 1)
}

func TestConvertLeavesLntProfilesToUpgrade(t *testing.T) {
	t.Parallel()
	ingle("convert", version1File, "--format", "lnt").refusedWith(t, 2, "`ingle lnt upgrade IN OUT`")
}

func TestNoRouteReadsAPickle(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	pickle := string(must(os.ReadFile(version1File)))
	for _, path := range []string{"/ingest?name=shop", "/api/v1/convert?format=folded"} {
		if got := server.lnt("POST", path, pickle).has(t, 422); !strings.Contains(string(got.body), "ingle lnt upgrade") {
			t.Errorf("%s: got %s", path, got.body)
		}
	}
	server.lnt("POST", nts+"/runs", runBody("m", "c", dict{"name": "t", "profile": []byte(pickle)})).
		fails(t, 400, "invalid_request", "ingle lnt upgrade")
}
