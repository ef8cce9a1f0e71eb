package otlp

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

var encodings = []string{"-json=false", "-json=true"}

// machine is tests/data/otlp/machine.json, dated a minute ago.
func machine() string {
	text := string(must(os.ReadFile("../../data/otlp/machine.json")))
	return strings.ReplaceAll(text, `"17000000`, fmt.Sprint(`"`, time.Now().Add(-time.Minute).Unix()/100))
}

func expectMachine(t *testing.T, s server) {
	t.Helper()
	for _, want := range []struct {
		selector, sampleType string
		total                int64
	}{
		{`{service_name="shop",process.pid="41"}`, "cpu", 150e6},
		{`{service_name="shop",thread_name="worker"}`, "process_cpu:samples", 3},
		{`{service_name="shop",trace_id="5b8efff798038103d269b633813fc60c"}`, "cpu", 50e6},
		{`{service_name="shop",span_id="eee19b7ec3c1b174"}`, "cpu", 50e6},
		{`{service_name="shop"}`, "off_cpu:off_cpu", 1000},
		{`{service_name="unknown_service:python3",phase="warm"}`, "memory:alloc_space", 4112},
		{`{service_name="unknown_service:python3"}`, "memory:alloc_objects", 4},
	} {
		if got := s.top(t, want.selector, want.sampleType).Total; got != want.total {
			t.Errorf("%s of %s is %d, not %d", want.sampleType, want.selector, got, want.total)
		}
	}
}

func expectAnswer(t *testing.T, got, want answer) {
	t.Helper()
	hasMessage := strings.Contains(got.Message, want.Message) && (got.Message == "") == (want.Message == "")
	if got.Status != want.Status || got.Code != want.Code || got.Rejected != want.Rejected || !hasMessage {
		t.Errorf("the answer is %+v, not %+v", got, want)
	}
}

func TestEachReleaseInEachEncoding(t *testing.T) {
	for _, release := range []string{"1.8", "1.9", "1.10", "1.11"} {
		c := buildClient(t, release)
		for _, encoding := range encodings {
			t.Run(release+encoding, func(t *testing.T) {
				s, message := startServer(t, t.TempDir()), machine()
				for range 2 { // A retry counts once.
					expectAnswer(t, c.send(t, s, message, encoding), answer{Status: 200})
				}
				expectMachine(t, s)
				file := string(run(t, message, string(c), encoding))
				if got := parseTop(run(t, file, ingle, "top", "-", "--format", "json")).Total; got != 150e6 {
					t.Errorf("as a file its total is %d", got)
				}

				expectAnswer(t, c.send(t, s, "{}", encoding), answer{Status: 200})
				oneBad := strings.Replace(message, `"stackIndex": 3`, `"stackIndex": 9`, 1)
				expectAnswer(t, c.send(t, s, oneBad, encoding), answer{Status: 200, Rejected: 1, Message: "stack 9"})
				twoExpired := strings.Replace(message, `"resourceProfiles": [`, `"resourceProfiles": [`+expired+",", 1)
				expectAnswer(t, c.send(t, s, twoExpired, encoding), answer{Status: 200, Rejected: 2, Message: "retention"})
				allBad := strings.Replace(message, `[5, 3]`, `[9, 3]`, 1)
				expectAnswer(t, c.send(t, s, allBad, encoding), answer{Status: 400, Code: 3, Message: "location 9"})
			})
		}
	}
}

const expired = `{"scopeProfiles": [{"profiles": [
	{"sampleType": {"typeStrindex": 17}, "timeUnixNano": "1000000000000000000", "samples": [{"values": ["1"]}]},
	{"sampleType": {"typeStrindex": 18, "unitStrindex": 19}, "timeUnixNano": "1000000000000000000", "samples": [{"values": ["1"]}]}]}]}`

func TestAnOlderReleaseIsRefusedWithTheReason(t *testing.T) {
	const message = `{"resourceProfiles": [{"scopeProfiles": [{"profiles": [{
		"sampleType": [{"typeStrindex": 1}], "sample": [{"locationsLength": 1, "value": ["5"]}], "locationIndices": [0]}]}]}],
		"dictionary": {"stringTable": ["", "samples"], "locationTable": [{"address": "4096"}]}}`
	c, s := buildClient(t, "1.7"), startServer(t, t.TempDir())
	for _, encoding := range encodings {
		expectAnswer(t, c.send(t, s, message, encoding), answer{Status: 400, Code: 3, Message: "layout of OTLP 1.7"})
	}
}

func TestAnUploadedBinaryNamesNativeFramesAndATokenIsAskedFor(t *testing.T) {
	data := t.TempDir()
	c, s := buildClient(t, "1.11"), startServer(t, data)
	c.send(t, s, machine())
	hottest := func() string { return s.top(t, `{service_name="shop"}`, "cpu").Functions[0].Name }
	if got := hottest(); got != "shop+0x1050" {
		t.Errorf("with no binary the hottest is %s", got)
	}
	run(t, "", ingle, "binary", "upload", "../../data/native/gcc", "--server", string(s))
	if got := hottest(); got != "shop::square(long)" {
		t.Errorf("with the binary the hottest is %s", got)
	}

	closed := t.TempDir()
	run(t, "", ingle, "token", "create", "agents", "--scope", "submit", "--data", closed)
	s = startServer(t, closed)
	for _, encoding := range encodings {
		expectAnswer(t, c.send(t, s, machine(), encoding), answer{Status: 401, Code: 16, Message: "token"})
	}
}
