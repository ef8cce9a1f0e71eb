package e2e

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
)

type sourceAnswer struct {
	Total         float64
	Functions     []listedFunction
	Configured    bool    `json:"source_configured"`
	RevisionLabel *string `json:"revision_label"`
	Revision      *string
	Revisions     []revisionTotal
	Warnings      []string
}

type revisionTotal struct {
	Value string
	Total float64
}

// twoReleases is a repository in which parse() calls old() on line 2 at v1.0, and new() on line 5 at v2.0.
func twoReleases(t *testing.T) workplace {
	w := workplace{t, t.TempDir(), []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	w.run("git", "init")
	for i, text := range []string{"def parse():\n  old()\n", "KEY = 1\n\n\ndef parse():\n  new()\n"} {
		w.write("app/shop.py", text)
		w.run("git", "add", ".")
		w.run("git", "-c", "user.name=A", "-c", "user.email=a@shop.example", "commit", "-m", "Release")
		w.run("git", "tag", fmt.Sprintf("v%d.0", i+1))
	}
	return w
}

func parseAt(line, count int) string {
	return fmt.Sprintf("main;parse (/srv/app/shop.py:%d) %d\nmain;parse_all (/srv/app/all.py:9) 1\n", line, count)
}

func (p *process) sourceOfParse(t *testing.T, more ...string) sourceAnswer {
	t.Helper()
	parameters := append([]string{"function", "parse", "exact", "true", "source", "true", "query", `{service_name="shop"}`}, more...)
	return decode[sourceAnswer](p.get(t, api("lines", parameters...)))
}

func expectOneLine(t *testing.T, answer sourceAnswer, revision string, line int, total float64) {
	t.Helper()
	if answer.Revision == nil || *answer.Revision != revision || len(answer.Functions) != 1 {
		t.Fatalf("got %+v, want one function at %q", answer, revision)
	}
	if lines := answer.Functions[0].Lines; len(lines) != 1 || lines[0].Line != line || math.Abs(lines[0].Total-total) > 1e-9 {
		t.Errorf("got %+v, want %v on line %d", lines, total, line)
	}
}

func TestSourceByRevision(t *testing.T) {
	t.Parallel()
	repository := twoReleases(t)
	config := writeFile(t, "ingle.yaml", nil)
	server := startServer(t, t.TempDir(), "--config", config)
	server.mustSend(t, "shop.samples{version=1.0,node=a}", uploadTime, parseAt(2, 3))
	server.mustSend(t, "shop.samples{version=1.0,node=b}", uploadTime, parseAt(2, 4))
	server.mustSend(t, "shop.samples{version=2.0}", uploadTime, parseAt(5, 5))
	server.mustSend(t, "shop.samples{version=1.0,git_commit=0123abc}", uploadTime, parseAt(5, 2))
	server.mustSend(t, "shop.samples", uploadTime, parseAt(7, 1))

	bare := server.sourceOfParse(t)
	want := []revisionTotal{{"1.0", 7}, {"2.0", 5}, {"0123abc", 2}, {"", 1}}
	if bare.Configured || bare.Total != 20 || *bare.RevisionLabel != "version" || !reflect.DeepEqual(bare.Revisions, want) {
		t.Errorf("got %+v", bare)
	}
	expectOneLine(t, bare, "1.0", 2, 7)
	expectOneLine(t, server.sourceOfParse(t, "revision", ""), "", 7, 1)
	expectOneLine(t, server.sourceOfParse(t, "function", "parse (/srv/app/shop.py:5)", "hide", "main"), "1.0", 2, 7)
	expectOneLine(t, server.sourceOfParse(t, "ignore", "py:2"), "2.0", 5, 5)
	if gone := server.sourceOfParse(t, "revision", "3.0"); len(gone.Functions) != 0 || len(gone.Revisions) != 4 || len(gone.Warnings) != 1 {
		t.Errorf("got %+v", gone)
	}

	check(os.WriteFile(config, []byte("source_code: [{path: "+repository.folder+", services: shop}]"), 0o644))
	check(server.Process.Signal(syscall.SIGHUP))
	eventually(t, "the reload", func() bool { return server.sourceOfParse(t).Configured })
	repository.expectSource(server.sourceOfParse(t).Functions[0], "app/shop.py", "old()")
	repository.expectSource(server.sourceOfParse(t, "revision", "2.0").Functions[0], "app/shop.py", "new()")
	unknown := server.sourceOfParse(t, "revision", "0123abc")
	if *unknown.RevisionLabel != "git_commit" || !strings.Contains(unknown.Functions[0].Source.Doubt, `no revision "0123abc"`) {
		t.Errorf("got %+v", unknown)
	}
	if all := server.get(t, api("lines", "function", "parse", "source", "true")); bytes.Contains(all, []byte(repository.folder)) {
		t.Errorf("the server's path is in %s", all)
	}

	elsewhere := repository.in(t.TempDir())
	elsewhere.expectSource(elsewhere.hottest("^parse$", `{version="2.0"}`, "--server", server.url), "app/shop.py", "new()")
	if mixed := elsewhere.list("^parse$", "{}", "--server", server.url); !strings.Contains(mixed.errors, "4 revisions") {
		t.Errorf("got %+v, want a warning", mixed)
	}
}

// A revision's lines are its part of the average over all the time, and not its average while it ran.
func TestRevisionsOfAGauge(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	server.mustSend(t, "shop.inuse_space{version=1.0}", uploadTime, parseAt(2, 100))
	server.mustSend(t, "shop.inuse_space{version=2.0}", uploadTime+10, parseAt(5, 60))
	answer := server.sourceOfParse(t)
	if !reflect.DeepEqual(answer.Revisions, []revisionTotal{{"1.0", 50}, {"2.0", 30}}) {
		t.Errorf("got %+v", answer)
	}
	expectOneLine(t, answer, "1.0", 2, 50)
	expectOneLine(t, server.sourceOfParse(t, "at", "last"), "1.0", 2, 100)
	if status, body := statusAndBody(http.Post(server.url+api("pins", "name", "kept", "query", `{service_name="shop"}`), "", nil)); status >= 300 {
		t.Fatalf("status %d: %s", status, body)
	}
	expectOneLine(t, server.sourceOfParse(t, "query", "pin:kept", "revision", "2.0"), "2.0", 5, 30)
}

func TestSourceOfADroppedFile(t *testing.T) {
	t.Parallel()
	repository := twoReleases(t)
	server := startServer(t, t.TempDir(), "--source-dir", repository.folder)
	ask := func(file string) listedFunction {
		return decode[listedFunction](server.get(t, api("source", "function", "parse", "file", file, "start_line", "4", "lines", "5")))
	}
	if found := ask("/ci/app/shop.py").Source; found == nil || found.Path != "app/shop.py" || found.FirstLine != 4 || len(found.Lines) != 2 {
		t.Errorf("got %+v", found)
	}
	outside := writeFile(t, "other.py", []byte("\n\n\ndef parse():\n  secret()\n"))
	for _, file := range []string{outside, must(filepath.Rel(repository.folder, outside)), ".git/config"} {
		if got := ask(file); got.Source != nil || len(got.Searched) == 0 {
			t.Errorf("%s: got %+v", file, got)
		}
	}
	if status, body := statusAndBody(http.Get(server.url + api("source", "function", "f", "lines", "1,x"))); status != 400 {
		t.Errorf("status %d: %s", status, body)
	}
	ingle("serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--source-dir", "nowhere").refusedWith(t, 2, `no source folder "nowhere"`)
}

func TestExportEmbedsSource(t *testing.T) {
	t.Parallel()
	repository := twoReleases(t)
	outside := writeFile(t, "other.py", []byte("def other():\n  secret()\n"))
	profile := writeFile(t, "a.folded", []byte(parseAt(2, 3)+"other ("+outside+":2) 9\n"))
	type embedded struct{ Sources []listedFunction }
	export := func(flags ...string) []listedFunction {
		return decode[embedded](profileIn(t, ingle(append([]string{"convert", profile, "--format", "html"}, flags...)...).succeeded(t))).Sources
	}
	if sources := export(); len(sources) != 0 {
		t.Errorf("got %+v without the flag", sources)
	}
	sources := export("--source-dir", repository.folder, "--revision", "v1.0")
	if len(sources) != 1 || sources[0].Name != "parse" || sources[0].Source.Path != "app/shop.py" || sources[0].Source.Lines[1] != "  old()" {
		t.Errorf("got %+v", sources)
	}
	ingle("convert", profile, "--format", "svg", "--source-dir", repository.folder).refusedWith(t, 2, "goes with html")
}
