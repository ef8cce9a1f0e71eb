package querier

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"connectrpc.com/connect"
	querier "github.com/grafana/pyroscope/api/gen/proto/go/querier/v1"
	types "github.com/grafana/pyroscope/api/gen/proto/go/types/v1"
	"google.golang.org/protobuf/proto"
)

const (
	span  = "9a517183f26a089d"
	trace = "7c9e66797425440de944be07fc1f90ae"
)

// startShop has one profile of each of two versions. The second starts 30 seconds after the first.
func startShop(t *testing.T) string {
	t.Parallel()
	server := startServer(t)
	upload(t, server, "shop{version=v1,k8s.pod=p1}", 0, cpuProfile(stacks{
		"main;serve;parse endpoint=cart span_id=" + span + " trace_id=" + trace: 700,
		"main;serve endpoint=login span_id=00000000000000ff":                    100,
		"main;collect": 200,
	}))
	upload(t, server, "shop{version=v2}", 30, cpuProfile(stacks{"main;serve;parse endpoint=cart": 50, "main;cache": 20}))
	return server
}

func ofVersion(version string) *querier.SelectMergeStacktracesRequest {
	return &querier.SelectMergeStacktracesRequest{ProfileTypeID: cpu, LabelSelector: `{version="` + version + `"}`, Start: at(0), End: at(60)}
}

var (
	first    = stacks{"main;serve;parse": 700, "main;serve": 100, "main;collect": 200}
	second   = stacks{"main;serve;parse": 50, "main;cache": 20}
	parsing  = stacks{"main;serve;parse": 700}
	serving  = stacks{"main;serve;parse": 700, "main;serve": 100}
	callSite = &types.StackTraceSelector{CallSite: []*types.Location{{Name: "main"}, {Name: "serve"}}}
)

func TestFlameGraphs(t *testing.T) {
	inBothCodecs(t, startShop(t), func(t *testing.T, c client) {
		graph := ask(c.SelectMergeStacktraces, ofVersion("v1")).Flamegraph
		equal(t, "all", stacksOfGraph(graph), first)
		equal(t, "total and largest self", []int64{graph.Total, graph.MaxSelf}, []int64{1000, 700})
		equal(t, "nothing", stacksOfGraph(ask(c.SelectMergeStacktraces, ofVersion("v9")).Flamegraph), stacks{})

		for name, one := range map[string]struct {
			more *querier.SelectMergeStacktracesRequest
			want stacks
		}{
			"span":      {&querier.SelectMergeStacktracesRequest{SpanSelector: []string{span}}, parsing},
			"trace":     {&querier.SelectMergeStacktracesRequest{TraceIdSelector: []string{trace}}, parsing},
			"call site": {&querier.SelectMergeStacktracesRequest{StackTraceSelector: callSite}, serving},
			"pruned":    {&querier.SelectMergeStacktracesRequest{MaxNodes: proto.Int64(2)}, stacks{"main;serve": 100, "main;serve;other": 700, "main;other": 200}},
		} {
			proto.Merge(one.more, ofVersion("v1"))
			equal(t, name, stacksOfGraph(ask(c.SelectMergeStacktraces, one.more).Flamegraph), one.want)
		}

		spans := &querier.SelectMergeSpanProfileRequest{ProfileTypeID: cpu, SpanSelector: []string{span, "00000000000000ff"}, Start: at(0), End: at(60)}
		equal(t, "two spans", stacksOfGraph(ask(c.SelectMergeSpanProfile, spans).Flamegraph), serving)
	})
}

func TestOtherFormats(t *testing.T) {
	inBothCodecs(t, startShop(t), func(t *testing.T, c client) {
		request := &querier.SelectMergeProfileRequest{ProfileTypeID: cpu, LabelSelector: `{version="v1"}`, Start: at(0), End: at(60), StackTraceSelector: callSite}
		profile := ask(c.SelectMergeProfile, request)
		equal(t, "pprof", stacksOfPprof(profile), serving)
		equal(t, "its line and time", []int64{profile.Location[0].Line[0].Line, profile.TimeNanos / 1e6}, []int64{7, at(0)})
		equal(t, "its unit", profile.StringTable[profile.SampleType[0].Unit], "nanoseconds")
		request.StackTraceSelector = &types.StackTraceSelector{GoPgo: &types.GoPGO{KeepLocations: 2, AggregateCallees: true}}
		equal(t, "for PGO", stacksOfPprof(ask(c.SelectMergeProfile, request)), stacks{"serve;parse": 700, "main;serve": 100, "main;collect": 200})
		request.StackTraceSelector, request.TraceIdSelector = nil, []string{trace}
		equal(t, "of a trace", stacksOfPprof(ask(c.SelectMergeProfile, request)), parsing)
		request.LabelSelector = `{version="v9"}`
		equal(t, "of nothing", stacksOfPprof(ask(c.SelectMergeProfile, request)), stacks{})

		as := func(format querier.ProfileFormat) *querier.SelectMergeStacktracesResponse {
			request := ofVersion("v2")
			request.Format = format
			return ask(c.SelectMergeStacktraces, request)
		}
		equal(t, "as pprof", stacksOfPprof(as(querier.ProfileFormat_PROFILE_FORMAT_PPROF).Pprof.Profile), second)
		equal(t, "as a tree", string(as(querier.ProfileFormat_PROFILE_FORMAT_TREE).Tree),
			"\x00\x00\x01\x04main\x00\x02\x05serve\x00\x01\x05parse\x32\x00\x05cache\x14\x00")
		dot := as(querier.ProfileFormat_PROFILE_FORMAT_DOT).Dot
		equal(t, "calls in "+dot, strings.Count(dot, "->"), 3)
	})
}

func TestDiff(t *testing.T) {
	server := startShop(t)
	inBothCodecs(t, server, func(t *testing.T, c client) {
		graph := ask(c.Diff, &querier.DiffRequest{Left: ofVersion("v1"), Right: ofVersion("v2")}).Flamegraph
		equal(t, "left", stacksOfLevels(graph.Names, graph.Levels, 0, 2), first)
		equal(t, "right", stacksOfLevels(graph.Names, graph.Levels, 1, 2), second)
		equal(t, "totals", []int64{graph.LeftTicks, graph.RightTicks, graph.Total}, []int64{1000, 70, 1070})
		graph = ask(c.Diff, &querier.DiffRequest{Left: ofVersion("v9"), Right: ofVersion("v2")}).Flamegraph
		equal(t, "against nothing", stacksOfLevels(graph.Names, graph.Levels, 1, 2), second)
	})
}

func TestTheOlderRoutes(t *testing.T) {
	server := startShop(t)
	var got struct {
		Flamebearer struct {
			Names  []string
			Levels [][]int64
		}
		Metadata   struct{ Format string }
		RightTicks int64
		Timeline   struct{ Samples []int64 }
		Groups     map[string]struct{ Samples []int64 }
	}
	get := func(route string, query url.Values) (levels []*querier.Level) {
		_, body := send("GET", server+route+"?"+query.Encode(), nil)
		check(json.Unmarshal(body, &got))
		for _, values := range got.Flamebearer.Levels {
			levels = append(levels, &querier.Level{Values: values})
		}
		return levels
	}
	milliseconds := func(second int64) []string { return []string{strconv.FormatInt(at(second), 10)} }

	levels := get("/pyroscope/render-diff", url.Values{"leftQuery": {cpu + "{}"}, "leftFrom": milliseconds(0), "leftUntil": milliseconds(30),
		"rightQuery": {cpu + `{version="v2"}`}, "rightFrom": {"now-1h"}, "max-nodes": {"100"}})
	equal(t, "left", stacksOfLevels(got.Flamebearer.Names, levels, 0, 2), first)
	equal(t, "right", []any{got.Metadata.Format, got.RightTicks}, []any{"double", int64(70)})

	levels = get("/pyroscope/render", url.Values{"query": {cpu}, "from": milliseconds(0), "until": milliseconds(50), "groupBy": {"version"}})
	equal(t, "parsing", stacksOfLevels(got.Flamebearer.Names, levels, 0, 1)["main;serve;parse"], 750)
	equal(t, "timeline", got.Timeline.Samples, []int64{1000, 0, 70, 0})
	equal(t, "of a group", got.Groups["v2"].Samples, []int64{0, 0, 70, 0})
}

func TestOddValuesAndNamesLeaveAValidGraph(t *testing.T) {
	t.Parallel()
	server := startServer(t)
	deep := strings.Repeat("f;", 4999) + "f"
	upload(t, server, "odd{version=v1}", 0, cpuProfile(stacks{"main;\xffbad": 5, "main;less": -9, "main;less;more": 2, deep: 1 << 55}))
	inBothCodecs(t, server, func(t *testing.T, c client) {
		request := ofVersion("v1")
		equal(t, "graph", stacksOfGraph(ask(c.SelectMergeStacktraces, request).Flamegraph), stacks{"main;\ufffdbad": 5, "main;less;more": 2, deep: 1 << 55})
		request.Format = querier.ProfileFormat_PROFILE_FORMAT_PPROF
		kept := stacksOfPprof(ask(c.SelectMergeStacktraces, request).Pprof.Profile)
		equal(t, "pprof", []int64{kept["main;\ufffdbad"], kept["main;less"]}, []int64{5, -9})
	})
}

func TestMistakesAreNamed(t *testing.T) {
	server := startShop(t)
	inBothCodecs(t, server, func(t *testing.T, c client) {
		for words, request := range map[string]*querier.SelectMergeStacktracesRequest{
			"is not the id of a profile type": {ProfileTypeID: "cpu"},
			"bad selector at character 4":     {ProfileTypeID: cpu, LabelSelector: "{a=}"},
			"is after to":                     {ProfileTypeID: cpu, Start: at(9), End: at(0)},
			"is no trace_id":                  {ProfileTypeID: cpu, TraceIdSelector: []string{"xyz"}},
			"one of PROFILE_FORMAT_":          {ProfileTypeID: cpu, Format: 99},
		} {
			_, err := c.SelectMergeStacktraces(context.Background(), connect.NewRequest(request))
			if connect.CodeOf(err) != connect.CodeInvalidArgument || !strings.Contains(err.Error(), words) {
				t.Errorf("got %v, want invalid_argument and %q", err, words)
			}
		}
	})

	route := server + "/querier.v1.QuerierService/SelectMergeStacktraces"
	for _, one := range []struct{ contentType, body, words string }{
		{"application/proto", "\x0a\x7fshort", "at byte 0"},
		{"application/json", `{"start": `, "no JSON object"},
		{"application/json", `{"start": "soon"}`, "start should hold a number"},
		{"application/json", `{"spanSelector": [1]}`, "spanSelector should hold text"},
	} {
		status, body := send("POST", route, []byte(one.body), "Content-Type", one.contentType)
		if status != 400 || !strings.Contains(string(body), one.words) {
			t.Errorf("%q: status %d: %s", one.body, status, body)
		}
	}

	// As scripts and browsers write it: the schema's own names, numbers of any form, nulls and unknown keys.
	loose := `{"profile_typeID": "` + cpu + `", "label_selector": "{version='v2'}", "start": 1.5e12, "end": null, "new": {}}`
	if _, body := send("POST", route, []byte(loose), "Content-Type", "application/json; charset=utf-8"); !strings.Contains(string(body), `"total":"70"`) {
		t.Errorf("loose JSON: %s", body)
	}
}
