package e2e

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestARunIsSubmittedReadAndDeleted(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	server.lntGet("/api/suites").is(t, dict{"items": []dict{}})
	server.lntGet(nts+"/runs").fails(t, 404, "not_found", "no suite")

	const uuid = "550e8400-e29b-41d4-a716-446655440000"
	parameters := json.RawMessage(`{"flags":["-O2",null,{"é\n":1.50}],"seed":123456789012345678901234567890}`)
	machine := dict{"name": "büro 1", "tracked": false, "fields": dict{"os": "linux", "cores": 8}}
	commit := dict{"value": "abc", "ordinal": 7, "tag": "v1", "fields": dict{"author": "jo"}}
	body := runBody("", "", dict{"name": "b", "time": []float64{1.25, 2.5}, "size": uint64(math.MaxUint64), "hash": "0f"},
		dict{"name": "a/ran", "profile": nil})
	created := server.lnt("POST", nts+"/runs",
		changed(body, "uuid", strings.ToUpper(uuid), "machine", machine, "commit", commit, "run_parameters", parameters)).has(t, 201)
	run, at := created.header.Get("Location"), created.text("submitted_at")
	if when := must(time.Parse("2006-01-02T15:04:05Z", at)); run != nts+"/runs/"+uuid || time.Since(when).Abs() > time.Hour {
		t.Errorf("it is at %s, from %s", run, at)
	}
	listed := dict{"uuid": uuid, "machine": "büro 1", "commit": "abc", "submitted_at": at}
	end := dict{"next": nil, "previous": nil}
	server.lntGet(nts+"/runs").is(t, dict{"items": []dict{listed}, "cursor": end})
	created.is(t, changed(listed, "run_parameters", parameters))
	server.lntGet(nts+"/runs/"+strings.ToUpper(uuid)).is(t, listed)
	server.lntGet(run+"/profiles").is(t, dict{"items": []dict{}})
	sample := func(time float64) dict {
		return dict{"test": "b", "metrics": dict{"time": time, "size": uint64(math.MaxUint64), "hash": "0f"}}
	}
	server.lntGet(run+"/samples").is(t, dict{"items": []dict{{"test": "a/ran", "metrics": dict{}}, sample(1.25), sample(2.5)}, "cursor": end})
	server.lntGet(nts+"/machines/"+url.PathEscape("büro 1")).is(t, changed(machine, "last_run_at", at))
	server.lntGet(nts+"/commits").is(t, dict{"items": []dict{commit}, "cursor": end})
	suite := dict{"name": "nts", "metrics": []dict{{"name": "hash"}, {"name": "size"}, {"name": "time"}},
		"machine_fields": []dict{{"name": "cores"}, {"name": "os"}}, "commit_fields": []dict{{"name": "author"}}}
	server.lntGet(nts).is(t, suite)
	server.lntGet("/api/suites").is(t, dict{"items": []dict{suite}})
	if moved := server.lntGet(nts+"/runs/?limit=1").has(t, 307).header.Get("Location"); moved != nts+"/runs?limit=1" {
		t.Errorf("a trailing slash leads to %s", moved)
	}

	// Suites share nothing.
	server.lnt("POST", "/api/suites/other/runs", changed(runBody("m", "c"), "uuid", uuid)).has(t, 201)
	if gone := server.lnt("DELETE", run, nil).has(t, 204); len(gone.body) != 0 {
		t.Errorf("deleting gave %s", gone.body)
	}
	server.lntGet("/api/suites/other/runs/"+uuid).has(t, 200)
	server.lnt("DELETE", run, nil).fails(t, 404, "not_found", "no run")
	for _, path := range []string{run, run + "/samples", run + "/profiles", nts + "/runs/1", nts + "/profiles/" + uuid,
		nts + "/machines/m", nts + "/commits/c", nts + "/runs?machine=m", nts + "/commits?machine=m", "/api/suites/none"} {
		server.lntGet(path).fails(t, 404, "not_found")
	}
	server.lntGet(nts+"/machines").is(t, dict{"items": []dict{changed(machine, "last_run_at", nil)}})

	made := server.lnt("POST", nts+"/runs", changed(runBody("m", "c"), "uuid", nil)).has(t, 201)
	if !regexp.MustCompile(`^{"uuid":"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}".*"run_parameters":{}}`).Match(made.body) {
		t.Errorf("got %s", made.body)
	}
}

func TestARefusedSubmissionStoresNothing(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := startServer(t, data)
	good := dict{"name": "good", "profile": []byte{2}}
	with := func(changes ...any) dict { return changed(runBody("m", "c", good), changes...) }
	test := func(changes ...any) dict { return runBody("m", "c", good, changed(dict{"name": "t"}, changes...)) }
	negative := documentOf(1, blobFunction{"f", 0, []string{"nop"}})
	negative["counters"] = dict{"cycles": -1}
	for _, c := range []struct {
		body  any
		words string
	}{
		{"", "JSON object"}, {"[]", "JSON object"}, {`{"format_version":"5"`, "cut short"}, {`{"a":1} {}`, "more follows"},
		{`{"a":NaN}`, "no JSON value"}, {`{"a":1,"a":2}`, "twice"}, {"{\"a\":\"\xff\"}", "UTF-8"},
		{`{"a":` + strings.Repeat("[", 100000) + `}`, "nested"}, {`{"a":[` + strings.Repeat("0,", 2000000) + `0]}`, "values"},
		{with("format_version", 5), "format_version"}, {with("format_version", "2"), "format_version"},
		{dict{"format_version": "5"}, `"machine" is missing`}, {with("tests", nil), "tests: expected a list"},
		{with("extra", 1), "extra: there is no such key"}, {with("run_parameters", []int{}), "run_parameters"},
		{with("uuid", "550e8400e29b41d4a716446655440000"), "8-4-4-4-12"},
		{with("machine", dict{"name": "m", "os": "linux"}), "machine: os"}, {with("commit", "abc"), "commit: expected an object"},
		{with("machine", dict{"name": "m", "tracked": 1}), "tracked"}, {with("machine", dict{"name": "m", "fields": dict{"a": dict{}}}), "fields: a"},
		{with("commit", dict{"value": "c", "ordinal": "5"}), "ordinal"}, {with("commit", dict{"value": "c", "ordinal": 1.5}), "ordinal"},
		{runBody("a/b", "c"), "machine: name"}, {runBody(".", "c"), "machine: name"}, {runBody("", "c"), "empty"},
		{runBody("m", ".."), "commit: value"}, {runBody("m", "a/b"), "commit: value"}, {runBody("m", "a\x00"), "NUL"},
		{runBody(strings.Repeat("m", 2049), "c"), "2048"},
		{test("name", "good"), "twice"}, {test("name", 1), "number 2"}, {runBody("m", "c", dict{}), `"name" is missing`},
		{test("time", nil), "null"}, {test("time", []any{1, nil}), "null"}, {test("time", []int{}), "empty"},
		{test("time", []int{1, 2}, "size", []int{1}), "equally long"}, {test("time", [][]int{{1}}), "time"},
		{test("profile", "Ag"), "base64"}, {test("profile", "A-=="), "base64"}, {test("profile", "Ag==Ag=="), "base64"},
		{test("profile", ""), "profile"}, {test("profile", 2), "profile"}, {test("profile", []byte{3}), "profile"},
		{test("profile", []byte{0x78, 0x9c, 3, 0}), "version 1"}, {test("profile", gzippedJSON(negative)), `"t": profile`},
		{test("profile", []byte{0x1f, 0x8b, 8}), "profile"},
	} {
		server.lnt("POST", nts+"/runs", c.body).fails(t, 400, "invalid_request", c.words)
	}
	server.lnt("POST", "/api/suites/a%2Fb/runs", with()).fails(t, 400, "invalid_request", "the suite")
	server.lntGet("/api/suites").is(t, dict{"items": []dict{}})
	if files := blobFiles(data, "*"); len(files) != 0 {
		t.Errorf("it left %v", files)
	}
}

func TestTheLargestBlobIsTakenEvenInLines(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	blob := make([]byte, 52428801)
	blob[0] = 2
	var lines strings.Builder
	for text := base64.StdEncoding.EncodeToString(blob[:len(blob)-1]); text != ""; {
		end := int(math.Min(64, float64(len(text))))
		lines.WriteString(text[:end] + "\r\n")
		text = text[end:]
	}
	server.addRun(t, runBody("m", "c", dict{"name": "t", "profile": lines.String()}))
	server.lnt("POST", nts+"/runs", runBody("m", "c", dict{"name": "t", "profile": blob})).fails(t, 400, "invalid_request", "profile")
	server.lnt("POST", nts+"/runs", strings.Repeat(" ", 72<<20+1)).has(t, 413)
}

func TestStoredMetadataIsFilledInAndNeverContradicted(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := startServer(t, data)
	const uuid = "00000000-0000-0000-0000-00000000000a"
	body := func(machine, commit dict) dict {
		return changed(runBody("", "", dict{"name": "t", "profile": []byte{2}}), "machine", machine, "commit", commit)
	}
	m := func(changes ...any) dict { return changed(dict{"name": "m"}, changes...) }
	c := func(changes ...any) dict { return changed(dict{"value": "c"}, changes...) }
	server.addRun(t, changed(body(m("fields", dict{"os": "linux", "cores": 8}), c()), "uuid", uuid))
	server.addRun(t, body(m("tracked", false, "fields", dict{"os": nil, "cores": json.Number("8.0"), "cpu": "z80"}),
		c("ordinal", 5, "tag", "v1", "fields", dict{"author": "jo"})))

	post := func(body dict) lntAnswer { return server.lnt("POST", nts+"/runs", body) }
	post(changed(body(m("name", "new"), c()), "uuid", strings.ToUpper(uuid))).fails(t, 409, "duplicate", uuid)
	post(body(m("fields", dict{"new": 1}), c("ordinal", 6))).fails(t, 409, "ordinal_conflict", "5")
	post(body(m("name", "new"), c("value", "d", "ordinal", 5))).fails(t, 409, "ordinal_conflict", `"c"`)
	post(body(m("fields", dict{"os": "bsd"}), c("value", "d"))).fails(t, 409, "conflict", "linux", "bsd")
	post(body(m("fields", dict{"cores": "8"}), c())).fails(t, 409, "conflict", "cores")
	post(body(m(), c("tag", "v2"))).fails(t, 409, "conflict", "tag")
	post(body(m(), c("fields", dict{"author": "al"}))).fails(t, 409, "conflict", "author")
	machines := server.lntGet(nts + "/machines")
	machines.is(t, dict{"items": []dict{m("tracked", true, "fields", dict{"os": "linux", "cores": 8, "cpu": "z80"},
		"last_run_at", machines.column("last_run_at"))}})
	if commits, files := server.lntGet(nts+"/commits").column("value"), blobFiles(data, "*"); commits != "c" || len(files) != 2 {
		t.Errorf("the conflicts left %s and %v", commits, files)
	}

	// PATCH is the way to change it.
	server.lnt("PATCH", nts+"/machines/m", dict{"tracked": false, "fields": dict{"os": "bsd", "cpu": nil}}).is(t,
		m("tracked", false, "fields", dict{"os": "bsd", "cores": 8}, "last_run_at", machines.column("last_run_at")))
	server.addRun(t, body(m("fields", dict{"os": "bsd"}), c("value", "d", "ordinal", 9)))
	server.lnt("PATCH", nts+"/commits/c", dict{"ordinal": 9}).fails(t, 409, "ordinal_conflict")
	server.lnt("PATCH", nts+"/commits/c", dict{"value": "e"}).fails(t, 400, "invalid_request", "cannot be changed")
	server.lnt("PATCH", nts+"/machines/none", dict{}).fails(t, 404, "not_found")
	server.lnt("PATCH", nts+"/commits/c", dict{"ordinal": 10, "tag": nil}).is(t, c("ordinal", 10, "tag", nil,
		"fields", dict{"author": "jo"}, "previous", c("value", "d", "ordinal", 9, "tag", nil, "fields", dict{}), "next", nil))
}

// allPages follows the cursor in pages of two.
func (p *process) allPages(t *testing.T, path, key string) string {
	t.Helper()
	var parts []string
	for cursor := ""; ; {
		page := p.lntGet(path+"&limit=2&cursor="+url.QueryEscape(cursor)).has(t, 200)
		parts = append(parts, page.column(key))
		if cursor = decode[struct{ Cursor struct{ Next string } }](page.body).Cursor.Next; cursor == "" {
			return strings.Join(parts, " | ")
		}
	}
}

func TestListsOfRunsAreFilteredSortedAndPaged(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	profiled := dict{"name": "t", "profile": []byte{2}}
	ordinal := func(value string, ordinal int) dict { return dict{"value": value, "ordinal": ordinal} }
	first := server.addRun(t, changed(runBody("x86", "", profiled), "commit", ordinal("p", 30)))
	server.addRun(t, changed(runBody("", "p"), "machine", dict{"name": "arm", "tracked": false, "fields": dict{"os": "NetBSD"}}))
	second := server.addRun(t, changed(runBody("arm", "", profiled), "commit", ordinal("q", -1)))
	server.addRun(t, changed(runBody("x86", ""), "commit", dict{"value": "r", "tag": "Release"}))
	last := server.addRun(t, changed(runBody("x86", "", dict{"name": "c", "n": []int{4, 5}}, dict{"name": "a", "n": []int{1, 2, 3}}),
		"commit", ordinal("s", 20)))
	since, until := server.lntGet(first).text("submitted_at"), server.lntGet(last).text("submitted_at")

	expect := func(list, key string, cases map[string]string) {
		for query, want := range cases {
			if got := server.allPages(t, list+"?"+query, key); got != want {
				t.Errorf("%s?%s: got %q, want %q", list, query, got, want)
			}
		}
	}
	expect(nts+"/runs", "commit", map[string]string{
		"": "p p | q r | s", "sort=-submitted_at": "s r | q p | p", "machine=arm": "p q", "commit=p": "p p", "commit=none": "",
		"machine=x86&commit=p": "p", "has_profiles=true": "p q", "has_profiles=false": "p r | s", "search=netbsd": "p q",
		"search=RELEASE": "r", "search=" + second[len(second)-36:len(second)-20]: "q", "after=" + until: "", "before=" + since: "",
		"after=2001-01-01T00:00:00Z&before=2101-01-01T00:00:00Z&machine=x86": "p r | s"})
	expect(nts+"/commits", "value", map[string]string{
		"": "p q | r s", "sort=-first_seen": "s r | q p", "sort=ordinal": "q s | p", "sort=-ordinal": "p s | q", "machine=arm": "p q",
		"has_profiles=true": "p q", "has_profiles=false": "r s", "machine=arm&has_profiles=false": "p",
		"machine=arm&has_profiles=true": "q", "search=lease": "r"})
	expect(nts+"/machines", "name", map[string]string{
		"": "arm x86", "sort=-name": "x86 arm", "tracked=true": "x86", "tracked=false": "arm", "search=BSD": "arm"})
	expect(last+"/samples", "metrics", map[string]string{
		"": "map[n:1] map[n:2] | map[n:3] map[n:4] | map[n:5]", "test=c": "map[n:4] map[n:5]", "test=t": ""})
	server.lntGet(last+"/samples?test=none").fails(t, 404, "not_found", "no test")
	for _, query := range []string{"limit=0", "limit=10001", "limit=x", "cursor=x", "sort=name", "has_profiles=maybe", "after=soon"} {
		server.lntGet(nts+"/runs?"+query).fails(t, 400, "invalid_request", strings.Split(query, "=")[0])
	}

	// A cursor outlasts the run that it follows.
	cursor := decode[struct{ Cursor struct{ Next string } }](server.lntGet(nts + "/runs?limit=3").body).Cursor.Next
	server.lnt("DELETE", second, nil).has(t, 204)
	if rest := server.lntGet(nts + "/runs?cursor=" + cursor).column("commit"); rest != "r s" {
		t.Errorf("after the cursor come %s", rest)
	}
	server.lntGet(nts+"/runs?sort=-submitted_at&cursor="+cursor).fails(t, 400, "invalid_request", "cursor")
}

func TestARefusedProfileIsNamedByItsTestAndKey(t *testing.T) {
	t.Parallel()
	startServer(t, t.TempDir()).lnt("POST", nts+"/runs", runBody("m", "c", dict{"name": "t", "profile": ""})).
		fails(t, 400, "invalid_request", `"t": profile: it is empty`)
}
