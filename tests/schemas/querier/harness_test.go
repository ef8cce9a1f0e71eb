// Package querier asks the built binary what Grafana asks, with the client that is generated from Pyroscope's schema.
// That module, github.com/grafana/pyroscope/api, is under the Apache licence. Run it with ./dev test schemas.
package querier

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	pprof "github.com/grafana/pyroscope/api/gen/proto/go/google/v1"
	querier "github.com/grafana/pyroscope/api/gen/proto/go/querier/v1"
	"github.com/grafana/pyroscope/api/gen/proto/go/querier/v1/querierv1connect"
	types "github.com/grafana/pyroscope/api/gen/proto/go/types/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const cpu = "process_cpu:cpu:nanoseconds:cpu:nanoseconds"

var base = time.Now().Add(-10 * time.Minute).Unix()

// at gives the Unix milliseconds of a second after base.
func at(second int64) int64 { return (base + second) * 1000 }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// startServer returns its URL.
func startServer(t *testing.T, flags ...string) string {
	binary := cmp.Or(os.Getenv("INGLE_BINARY"), "../../../build/ingle")
	server := exec.Command(binary, append([]string{"serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0"}, flags...)...)
	output := must(server.StdoutPipe())
	check(server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	line := must(bufio.NewReader(output).ReadString('\n'))
	return strings.TrimSpace(line[strings.Index(line, "http://"):])
}

// strictJSON differs from Connect's own JSON in that a misspelt key is an error.
type strictJSON struct{}

func (strictJSON) Name() string                  { return "json" }
func (strictJSON) Marshal(m any) ([]byte, error) { return protojson.Marshal(m.(proto.Message)) }
func (strictJSON) Unmarshal(data []byte, m any) error {
	return protojson.Unmarshal(data, m.(proto.Message))
}

type client = querierv1connect.QuerierServiceClient

func inBothCodecs(t *testing.T, server string, test func(*testing.T, client)) {
	t.Run("protobuf", func(t *testing.T) { test(t, querierv1connect.NewQuerierServiceClient(http.DefaultClient, server)) })
	t.Run("json", func(t *testing.T) {
		test(t, querierv1connect.NewQuerierServiceClient(http.DefaultClient, server, connect.WithCodec(strictJSON{}), connect.WithSendGzip()))
	})
}

// ask makes a call that must succeed. The headers come as name, value, name, value...
func ask[In, Out any](call func(context.Context, *connect.Request[In]) (*connect.Response[Out], error), message *In, headers ...string) *Out {
	request := connect.NewRequest(message)
	for i := 0; i < len(headers); i += 2 {
		request.Header().Set(headers[i], headers[i+1])
	}
	return must(call(context.Background(), request)).Msg
}

func send(method, address string, body []byte, headers ...string) (int, []byte) {
	request := must(http.NewRequest(method, address, bytes.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return response.StatusCode, must(io.ReadAll(response.Body))
}

func upload(t *testing.T, server, name string, second int64, body []byte, headers ...string) {
	t.Helper()
	query := url.Values{"name": {name}, "from": {strconv.FormatInt(base+second, 10)}, "until": {strconv.FormatInt(base+second+10, 10)}}
	if status, answer := send("POST", server+"/ingest?"+query.Encode(), body, headers...); status != http.StatusOK {
		t.Fatalf("uploading %s: status %d: %s", name, status, answer)
	}
}

// stacks has values by "root;leaf", after which may come labels, as " key=value".
type stacks map[string]int64

// cpuProfile puts every frame on line 7.
func cpuProfile(values stacks) []byte {
	profile := &pprof.Profile{StringTable: []string{""}}
	text := func(s string) int64 {
		if !slices.Contains(profile.StringTable, s) {
			profile.StringTable = append(profile.StringTable, s)
		}
		return int64(slices.Index(profile.StringTable, s))
	}
	profile.SampleType = []*pprof.ValueType{{Type: text("cpu"), Unit: text("nanoseconds")}}
	for key, value := range values {
		words := strings.Fields(key)
		sample := &pprof.Sample{Value: []int64{value}}
		for _, name := range slices.Backward(strings.Split(words[0], ";")) {
			id := uint64(len(profile.Location) + 1)
			profile.Function = append(profile.Function, &pprof.Function{Id: id, Name: text(name), Filename: text("main.go")})
			profile.Location = append(profile.Location, &pprof.Location{Id: id, Line: []*pprof.Line{{FunctionId: id, Line: 7}}})
			sample.LocationId = append(sample.LocationId, id)
		}
		for _, label := range words[1:] {
			name, content, _ := strings.Cut(label, "=")
			sample.Label = append(sample.Label, &pprof.Label{Key: text(name), Str: text(content)})
		}
		profile.Sample = append(profile.Sample, sample)
	}
	return must(profile.MarshalVT()) // It lets bad UTF-8 through.
}

func stacksOfPprof(profile *pprof.Profile) stacks {
	all := stacks{}
	for _, sample := range profile.Sample {
		var names []string
		for _, id := range slices.Backward(sample.LocationId) {
			function := profile.Function[profile.Location[id-1].Line[0].FunctionId-1]
			names = append(names, profile.StringTable[function.Name])
		}
		all[strings.Join(names, ";")] += sample.Value[0]
	}
	return all
}

// stacksOfLevels reads one side of a graph. A node's parent is the one whose interval holds it.
func stacksOfLevels(names []string, levels []*querier.Level, side, sides int) stacks {
	type box struct {
		from, to int64
		path     string
	}
	all, above := stacks{}, []box{{0, levels[0].Values[3*side+1], ""}}
	for _, level := range levels {
		var row []box
		var end int64
		for node := range slices.Chunk(level.Values, 3*sides+1) {
			start, total, self := end+node[3*side], node[3*side+1], node[3*side+2]
			if end = start + total; total == 0 {
				continue
			}
			parent := above[slices.IndexFunc(above, func(b box) bool { return b.from <= start && end <= b.to })]
			path := parent.path + ";" + names[node[3*sides]]
			row = append(row, box{start + self, end, path})
			if self != 0 {
				all[strings.TrimPrefix(path, ";total;")] += self
			}
		}
		above = row
	}
	return all
}

func stacksOfGraph(graph *querier.FlameGraph) stacks {
	return stacksOfLevels(graph.Names, graph.Levels, 0, 1)
}

func labelsText(labels []*types.LabelPair) string {
	var pairs []string
	for _, label := range labels {
		pairs = append(pairs, label.Name+"="+label.Value)
	}
	return strings.Join(pairs, ",")
}
