package otlp

import (
	"bytes"
	"io"
	"net/http"
	"reflect"
	"runtime"
	"runtime/pprof"
	"testing"

	"github.com/google/pprof/profile"
	translator "github.com/open-telemetry/opentelemetry-collector-contrib/pkg/translator/pprof"
	"go.opentelemetry.io/collector/pdata/pprofile"
)

var marshalers = map[string]pprofile.Marshaler{
	"application/x-protobuf": &pprofile.ProtoMarshaler{},
	"application/json":       &pprofile.JSONMarshaler{},
}

func (s server) export(t *testing.T, contentType string, body []byte) {
	t.Helper()
	response := must(http.Post(string(s)+route, contentType, bytes.NewReader(body)))
	defer response.Body.Close()
	if answer := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK || len(answer) > len("{}") {
		t.Fatalf("status %d: %q", response.StatusCode, answer)
	}
}

// The collector writes the keys and values of a resource as indexes into the strings.
func TestTheCollectorsEncoders(t *testing.T) {
	for contentType, marshaler := range marshalers {
		profiles := must(new(pprofile.JSONUnmarshaler).UnmarshalProfiles([]byte(machine())))
		s := startServer(t, t.TempDir())
		s.export(t, contentType, must(marshaler.MarshalProfiles(profiles)))
		expectMachine(t, s)
	}
}

var kept [][]byte

func TestAProfileThatTheCollectorTranslatesReadsAsItsPprof(t *testing.T) {
	for range 64 {
		kept = append(kept, make([]byte, 1<<20))
	}
	runtime.GC()
	var heap bytes.Buffer
	check(pprof.Lookup("heap").WriteTo(&heap, 0))

	for contentType, marshaler := range marshalers {
		profiles := must(translator.ConvertPprofToProfiles(must(profile.ParseData(heap.Bytes()))))
		profiles.ResourceProfiles().At(0).Resource().Attributes().PutStr("service.name", "tests")
		body := must(marshaler.MarshalProfiles(*profiles))
		s := startServer(t, t.TempDir())
		s.export(t, contentType, body)
		for _, sampleType := range []string{"alloc_objects", "alloc_space", "inuse_objects", "inuse_space"} {
			read := func(file string) top {
				return parseTop(run(t, file, ingle, "top", "-", "--type", sampleType, "--limit", "0", "--format", "json"))
			}
			want := read(heap.String())
			if got := read(string(body)); want.Total == 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s in a file of %s is %v, not %v", sampleType, contentType, got, want)
			}
			if got := s.top(t, `{service_name="tests"}`, sampleType); !reflect.DeepEqual(got, want) {
				t.Errorf("%s sent as %s is %v, not %v", sampleType, contentType, got, want)
			}
		}
	}
}
