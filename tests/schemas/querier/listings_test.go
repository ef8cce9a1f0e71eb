package querier

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	httppprof "net/http/pprof"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"connectrpc.com/connect"
	capabilities "github.com/grafana/pyroscope/api/gen/proto/go/capabilities/v1"
	"github.com/grafana/pyroscope/api/gen/proto/go/capabilities/v1/capabilitiesv1connect"
	querier "github.com/grafana/pyroscope/api/gen/proto/go/querier/v1"
	"github.com/grafana/pyroscope/api/gen/proto/go/querier/v1/querierv1connect"
	settings "github.com/grafana/pyroscope/api/gen/proto/go/settings/v1"
	"github.com/grafana/pyroscope/api/gen/proto/go/settings/v1/settingsv1connect"
	types "github.com/grafana/pyroscope/api/gen/proto/go/types/v1"
)

func TestWhatThereIsToSelect(t *testing.T) {
	server := startShop(t)
	upload(t, server, "till.inuse_space", 0, []byte("main;buffer 4096\n"))
	upload(t, server, "hidden", -60, cpuProfile(first), "X-Scope-OrgID", "other")
	inBothCodecs(t, server, func(t *testing.T, c client) {
		equal(t, "the health check", len(ask(c.ProfileTypes, &querier.ProfileTypesRequest{Start: 1000, End: 4000}).ProfileTypes), 0)
		heap := ask(c.ProfileTypes, &querier.ProfileTypesRequest{Start: at(0), End: at(60)}).ProfileTypes[0]
		equal(t, "a type", []string{heap.ID, heap.Name, heap.SampleType, heap.SampleUnit, heap.PeriodType, heap.PeriodUnit},
			[]string{"memory:inuse_space:bytes:space:bytes", "memory", "inuse_space", "bytes", "space", "bytes"})

		ofCPU := &types.LabelNamesRequest{Matchers: []string{`{__profile_type__="` + cpu + `", service_name="shop"}`}, Start: at(0), End: at(60)}
		equal(t, "names", ask(c.LabelNames, ofCPU).Names, []string{"__name__", "__period_type__", "__period_unit__",
			"__profile_type__", "__type__", "__unit__", "endpoint", "service_name", "version"})
		equal(t, "a dotted name", slices.Contains(ask(c.LabelNames, ofCPU, "Accept", "*/*; allow-utf8-labelnames=true").Names, "k8s.pod"), true)

		services := &types.LabelValuesRequest{Name: "service_name", Matchers: []string{""}}
		equal(t, "services, with no times", ask(c.LabelValues, services).Names, []string{"shop", "till"})
		equal(t, "of another tenant", ask(c.LabelValues, services, "X-Scope-OrgID", "other").Names, []string{"hidden"})
		endpoints := &types.LabelValuesRequest{Name: "endpoint", Matchers: []string{`{"k8s.pod"=~"p.*"}`}, Start: at(0), End: at(60)}
		equal(t, "endpoints", ask(c.LabelValues, endpoints).Names, []string{"cart", "login"})

		series := func(request *querier.SeriesRequest) (all []string) {
			for _, set := range ask(c.Series, request).LabelsSet {
				all = append(all, labelsText(set.Labels))
			}
			return all
		}
		equal(t, "series", series(&querier.SeriesRequest{LabelNames: []string{"service_name", "__profile_type__"}, Start: at(0), End: at(60)}),
			[]string{"__profile_type__=" + heap.ID + ",service_name=till", "__profile_type__=" + cpu + ",service_name=shop"})
		equal(t, "with all labels", series(&querier.SeriesRequest{Matchers: []string{`{version="v2"}`}}),
			[]string{"__name__=process_cpu,__period_type__=cpu,__period_unit__=nanoseconds,__profile_type__=" + cpu +
				",__type__=cpu,__unit__=nanoseconds,service_name=shop,version=v2"})

		stats := ask(c.GetProfileStats, &types.GetProfileStatsRequest{})
		equal(t, "stats", []any{stats.DataIngested, stats.OldestProfileTime, stats.NewestProfileTime}, []any{true, at(0), at(30)})
		equal(t, "of an empty tenant", ask(c.GetProfileStats, &types.GetProfileStatsRequest{}, "X-Scope-OrgID", "new").DataIngested, false)
	})

	strict := connect.WithCodec(strictJSON{})
	kept := ask(settingsv1connect.NewSettingsServiceClient(http.DefaultClient, server, strict).Get, &settings.GetSettingsRequest{})
	equal(t, "settings", len(kept.Settings), 0)
	flags := ask(capabilitiesv1connect.NewFeatureFlagsServiceClient(http.DefaultClient, server, strict).GetFeatureFlags, &capabilities.GetFeatureFlagsRequest{})
	equal(t, "features", []any{flags.FeatureFlags[0].Name, flags.FeatureFlags[0].Enabled}, []any{"utf8LabelNames", true})
}

func TestScrapedAndRecordedProfilesHaveTheUsualIds(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	routes.HandleFunc("/debug/pprof/", httppprof.Index)
	routes.HandleFunc("/debug/pprof/profile", httppprof.Profile)
	target := httptest.NewServer(routes)
	t.Cleanup(target.Close)
	config := filepath.Join(t.TempDir(), "ingle.yaml")
	check(os.WriteFile(config, fmt.Appendf(nil, "scrape_configs: [{job_name: scraped, scrape_interval: 2s, static_configs: [{targets: [%q]}]}]", target.URL), 0o644))
	server := startServer(t, "--config", config)
	c := querierv1connect.NewQuerierServiceClient(http.DefaultClient, server)
	ids := func(service string) []string {
		return ask(c.LabelValues, &types.LabelValuesRequest{Name: "__profile_type__", Matchers: []string{`{service_name="` + service + `"}`}}).Names
	}

	upload(t, server, "perf", 0, []byte("shop 12 100.000001: 250000 cpu-clock:pppH:\n\t401130 parse+0x10 (/bin/shop)\n\t401200 main+0x20 (/bin/shop)\n\n"))
	equal(t, "perf", ids("perf"), []string{cpu, "process_cpu:samples:count:cpu:nanoseconds"})
	equal(t, "its time", ask(c.SelectMergeStacktraces, &querier.SelectMergeStacktracesRequest{ProfileTypeID: cpu, LabelSelector: `{service_name="perf"}`}).Flamegraph.Total, 250000)

	want := []string{
		"block:contentions:count:contentions:count", "block:delay:nanoseconds:contentions:count",
		"goroutine:goroutine:count:goroutine:count",
		"memory:alloc_objects:count:space:bytes", "memory:alloc_space:bytes:space:bytes",
		"memory:inuse_objects:count:space:bytes", "memory:inuse_space:bytes:space:bytes",
		"mutex:contentions:count:contentions:count", "mutex:delay:nanoseconds:contentions:count",
		cpu, "process_cpu:samples:count:cpu:nanoseconds",
	}
	for deadline := time.Now().Add(90 * time.Second); len(ids("scraped")) < len(want) && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	equal(t, "scraped", ids("scraped"), want)
}
