package e2e

import (
	"bytes"
	"fmt"
	"math"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
)

var smallFunction = blobFunction{"main", 0x1000, []string{"\tpush %rbp", "\tret"}}

// longFunction has about 30 bytes of blob for each instruction, most of which no compression can save.
func longFunction(length int) blobFunction {
	f := blobFunction{name: "long"}
	for i := 0; i < length; i++ {
		n := uint64(i+1) * 0x9E3779B97F4A7C15
		f.texts = append(f.texts, fmt.Sprintf("movabs $0x%x%x%x", n, n*n, n*n*n))
	}
	return f
}

func (p *process) checkCode(t *testing.T, profile string, f blobFunction) {
	t.Helper()
	p.lntGet(profile+"/disassembly?function="+url.QueryEscape(f.name)).is(t, f.disassembly())
}

func (p *process) checkExpansions(t *testing.T, want float64) {
	t.Helper()
	if got := p.gauge(t, "ingle_lnt_expansions_total"); got != want {
		t.Errorf("%v blobs were expanded, want %v", got, want)
	}
}

func TestBothFormsOfAProfileAreServedAlike(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	three := []string{"a", "", "\"é\"\t"}
	functions := []blobFunction{{"../up", 0, three[:1]}, {"a/b/", 8, three[:2]}, smallFunction,
		{"operator/(a+b%2F #?)", math.MaxUint64 - 8, three}}
	document := documentOf(math.MaxInt64, functions...)
	for _, blob := range [][]byte{version2Blob(math.MaxInt64, functions...), gzippedJSON(document)} {
		run, profile := server.addBlob(t, blob)
		uuid, expansions := profile[len(profile)-36:], server.gauge(t, "ingle_lnt_expansions_total")
		server.lntGet(run+"/profiles").is(t, dict{"items": []dict{{"test": "suite/bench", "uuid": uuid}}})
		server.lntGet(nts+"/profiles/"+strings.ToUpper(uuid)).is(t, dict{"uuid": uuid, "test": "suite/bench",
			"run_uuid": run[len(run)-36:], "counters": document["counters"], "disassembly_format": "raw"})
		var hottest []dict
		for _, i := range []int{3, 1, 2, 0} {
			f := functions[i]
			hottest = append(hottest, dict{"name": f.name, "counters": dict{"cycles": f.cycles()}, "length": len(f.texts)})
		}
		server.lntGet(profile+"/functions").is(t, dict{"items": hottest})
		server.lntGet(profile+"/functions/none").fails(t, 404, "not_found", `no function "none"`)
		if download := server.lntGet(profile + "/blob"); !bytes.Equal(download.body, blob) ||
			!strings.HasPrefix(download.header.Get("Content-Disposition"), `attachment; filename="suite_bench.`) {
			t.Errorf("downloaded %q with %v", download.body, download.header)
		}
		server.checkExpansions(t, expansions)

		for _, f := range functions {
			server.checkCode(t, profile, f)
		}
		escaped := url.PathEscape(functions[3].name)
		server.lntGet(profile+"/functions/"+escaped).is(t, functions[3].disassembly())
		server.lntGet(profile+"/functions/"+strings.Replace(escaped, "%2F", "/", 1)).is(t, functions[3].disassembly())
		server.lntGet(profile+"/document").is(t, document)
		server.lntGet(profile+"/disassembly?function=").fails(t, 404, "not_found")
		server.lntGet(profile+"/disassembly").fails(t, 400, "invalid_request", "function")
		server.lntGet(strings.Replace(profile, "/nts/", "/other/", 1)).fails(t, 404, "not_found")
	}
	server.checkExpansions(t, 2)

	nameless := blobFunction{"", 4, three}
	_, profile := server.addBlob(t, version2Blob(math.MaxUint64, nameless))
	server.checkCode(t, profile, nameless)
	server.lntGet(profile+"/document").is(t, documentOf(math.MaxUint64, nameless))
}

func TestEachTestOfARunHasItsOwnProfile(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	blobs := map[string][]byte{"a": {2, 1}, "b": {2, 2, 2}, "c": {2}}
	run := server.addRun(t, runBody("m", "c", dict{"name": "c", "profile": blobs["c"]}, dict{"name": "a", "profile": blobs["a"]},
		dict{"name": "ab"}, dict{"name": "b", "profile": blobs["b"]}))
	list := server.lntGet(run + "/profiles")
	if list.column("test") != "a b c" {
		t.Fatalf("got %s", list.body)
	}
	for i, uuid := range strings.Fields(list.column("uuid")) {
		if got := server.lntGet(nts + "/profiles/" + uuid + "/blob").body; !bytes.Equal(got, blobs["abc"[i:i+1]]) {
			t.Errorf("blob %d is %v", i, got)
		}
	}
}

func TestAnUnreadableBlobFailsOnlyWhatNeedsIt(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	blob := version2Blob(9, smallFunction)
	_, sound := server.addBlob(t, blob)
	_, ruined := server.addBlob(t, bytes.ReplaceAll(blob, []byte("BZh91AY&SY"), []byte("BZh9??????")))
	server.lntGet(ruined).has(t, 200)
	server.lntGet(ruined+"/functions").is(t, spelled(server.lntGet(sound+"/functions").body))
	for _, route := range []string{"/functions/main", "/disassembly?function=main", "/document"} {
		server.lntGet(ruined+route).fails(t, 500, "internal_error", ruined[len(ruined)-36:], "section Line")
	}
	server.lntGet(ruined+"/functions/none").fails(t, 404, "not_found")
	server.checkExpansions(t, 1)

	run, cut := server.addBlob(t, blob[:len(blob)-2])
	for _, route := range []string{"", "/functions", "/functions/main", "/document"} {
		server.lntGet(cut+route).fails(t, 500, "internal_error", cut[len(cut)-36:], "Functions")
	}
	server.lntGet(cut+"/blob").has(t, 200)
	server.lnt("DELETE", run, nil).has(t, 204)
	server.lntGet(cut).fails(t, 404, "not_found")
}

func TestABlobIsExpandedOnceAndADamagedCopyIsMadeAnew(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := startServer(t, data)
	long := longFunction(3000)
	run, profile := server.addBlob(t, version2Blob(9, long, smallFunction))
	readAtOnce := func() {
		var readers sync.WaitGroup
		for i := 0; i < 8; i++ {
			readers.Add(1)
			go func() {
				defer readers.Done()
				server.checkCode(t, profile, long)
			}()
		}
		readers.Wait()
	}
	readAtOnce()
	server.checkExpansions(t, 1)
	server.kill()
	server = startServer(t, data)
	server.checkCode(t, profile, smallFunction)
	server.checkExpansions(t, 0)

	for i, damage := range []func(path string, content []byte) error{
		func(path string, _ []byte) error { return os.Remove(path) },
		func(path string, content []byte) error { return os.Truncate(path, int64(len(content)/2)) },
		func(path string, content []byte) error {
			content[len(content)/2] ^= 1
			return os.WriteFile(path, content, 0o644)
		},
	} {
		path := blobFiles(data, "*.packed")[0]
		check(damage(path, must(os.ReadFile(path))))
		readAtOnce()
		server.checkExpansions(t, float64(i+1))
	}
	eventually(t, "only the blob and one copy to be left", func() bool { return len(blobFiles(data, "*")) == 2 })
	server.lnt("DELETE", run, nil).has(t, 204)
	eventually(t, "the files to go", func() bool { return len(blobFiles(data, "*")) == 0 })
}

func TestASmallBlobCannotAskForAHugeAnswer(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	// JSON repeats the counter's name for each instruction.
	_, profile := server.addBlob(t, blobOfCounter(strings.Repeat("c", 100000), 9, blobFunction{"f", 0, make([]string, 20000)}))
	server.lntGet(profile+"/functions/f").fails(t, 500, "internal_error", "512 MiB")
}
