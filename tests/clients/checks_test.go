package clients

import (
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func allocationsAddUp(s server) error {
	const want = requests * 64
	if got := s.total("{}", "alloc_space", regexp.MustCompile(`\.fillBuffers$`)) / (1 << 20); got < 0.8*want || got > 1.2*want {
		return fmt.Errorf("fillBuffers has %.1f MiB, and allocated %d", got, want)
	}
	return nil
}

func startDrawsNoSpike(s server) error {
	early := regexp.MustCompile(`\.loadCatalog$`)
	allocated, inUse := s.total("{}", "alloc_space", early), s.total("{}", "inuse_space", early)
	if allocated != 0 || inUse == 0 {
		return fmt.Errorf("loadCatalog has %v bytes allocated and %v in use, want only the latter", allocated, inUse)
	}
	return nil
}

func mutexAndBlockStayApart(s server) error {
	holds, waits := regexp.MustCompile(`\.holdLock`), regexp.MustCompile(`\.waitForReply$`)
	if s.total("{}", "mutex:delay", holds) == 0 {
		return fmt.Errorf("the mutex profile lacks holdLock")
	}
	if s.total("{}", "mutex:delay", waits) != 0 {
		return fmt.Errorf("the mutex profile has waitForReply")
	}
	if got, least := s.total("{}", "block:delay", waits)/1e9, requests*0.15; got < least {
		return fmt.Errorf("waitForReply was blocked for %.2f s, want at least %.2f s", got, least)
	}
	return nil
}

func endpointPicksSamples(s server) error {
	if s.total(`{endpoint="checkout"}`, "cpu", hotFunction) == 0 {
		return fmt.Errorf("no sample of checksum has its endpoint")
	}
	return nil
}

func spansPickRequests(s server) error {
	type values struct{ Values []struct{ Value string } }
	seconds := map[string]float64{}
	for _, span := range get[values](s, "label-values", "name", "span_id").Values {
		seconds[span.Value] = s.total(fmt.Sprintf("{span_id=%q}", span.Value), "cpu", hotFunction) / 1e9
	}
	if len(seconds) != requests || slices.Min(slices.Collect(maps.Values(seconds))) < 0.4 {
		return fmt.Errorf("the spans have %v s of CPU, want %d spans of about a second", seconds, requests)
	}
	if processes := get[top](s, "top", "type", "cpu").Processes; processes != 1 {
		return fmt.Errorf("one process became %d", processes)
	}
	return nil
}

// The points are rates, and the first and last may stand for less than their second.
func requestsAreCounted(s server) error {
	type line struct{ Points []struct{ Value float64 } }
	got := 0.0
	for _, point := range get[line](s, "metric-timeline", "name", "requests", "from", "now-10m", "step", "1").Points {
		got += point.Value
	}
	if math.Round(got) != requests {
		return fmt.Errorf("the profiles stand for %.2f requests, want %d", got, requests)
	}
	return nil
}

type top struct {
	Processes int
	Functions []struct {
		Name  string
		Total float64
	}
}

// total is that of the heaviest function whose name fits, or 0.
func (s server) total(selector, sampleType string, function *regexp.Regexp) (total float64) {
	for _, row := range get[top](s, "top", "query", selector, "type", sampleType, "limit", "0").Functions {
		if function.MatchString(row.Name) {
			total = max(total, row.Total)
		}
	}
	return total
}

var uploadCount = regexp.MustCompile(`ingle_http_requests_total\{route="/(ingest|push\.v1|profiling)`)

// An idle process may upload a profile that has nothing to query.
func (s server) hadUpload() error {
	response := must(http.Get(s.url + "/metrics"))
	defer response.Body.Close()
	if !uploadCount.Match(must(io.ReadAll(response.Body))) {
		return fmt.Errorf("no upload has arrived")
	}
	return nil
}

func (s server) grafanaTypes() (ids []string) {
	type reply struct{ ProfileTypes []struct{ ID string } }
	route := s.url + "/querier.v1.QuerierService/ProfileTypes"
	for _, item := range decode[reply](http.Post(route, "application/json", strings.NewReader("{}"))).ProfileTypes {
		ids = append(ids, item.ID)
	}
	return ids
}

func (s server) expectNoRefusals(t *testing.T) {
	type reply struct {
		Problems []struct{ Outcome, Reason, Detail string }
	}
	for _, problem := range get[reply](s, "ingest-problems").Problems {
		t.Logf("%+v", problem)
		if problem.Outcome == "refused" {
			t.Error("an upload was refused")
		}
	}
}
