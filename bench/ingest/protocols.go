package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"math/rand"
	"mime/multipart"
	"net/url"
	"time"

	"github.com/google/pprof/profile"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A sent is one profile in the forms that do not depend on who sends it.
type sent struct {
	start                  time.Time
	plain, gzip, zstd, lz4 []byte
	otlp                   otlpProfile
}

func compressed[W io.WriteCloser](content []byte, open func(io.Writer) W) []byte {
	var out bytes.Buffer
	writer := open(&out)
	must(writer.Write(content))
	check(writer.Close())
	return out.Bytes()
}

// gzipped is at the level of Go's runtime.
func gzipped(content []byte) []byte {
	return compressed(content, func(out io.Writer) *gzip.Writer { return must(gzip.NewWriterLevel(out, gzip.BestSpeed)) })
}

func prepare(p *profile.Profile) sent {
	var plain bytes.Buffer
	check(p.WriteUncompressed(&plain))
	return sent{
		start: time.Unix(0, p.TimeNanos), plain: plain.Bytes(), gzip: gzipped(plain.Bytes()), otlp: toOTLP(p),
		zstd: compressed(plain.Bytes(), func(out io.Writer) *zstd.Encoder { return must(zstd.NewWriter(out)) }),
		lz4:  compressed(plain.Bytes(), lz4.NewWriter),
	}
}

type filePart struct {
	name, file string
	content    []byte
}

func form(path string, parts ...filePart) upload {
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	for _, part := range parts {
		must(must(writer.CreateFormFile(part.name, part.file)).Write(part.content))
	}
	check(writer.Close())
	return upload{path: path, contentType: writer.FormDataContentType(), body: body.Bytes()}
}

func ingestPath(service, node string) string {
	return "/ingest?name=" + url.QueryEscape(service+"{node="+node+"}")
}

func asBare(p sent, service, node string) upload {
	return upload{path: ingestPath(service, node), contentType: "application/octet-stream", body: p.gzip}
}

func asMultipart(p sent, service, node string) upload {
	return form(ingestPath(service, node), filePart{"profile", "profile.pprof", p.gzip})
}

func asPush(p sent, service, node string) upload {
	label := func(name, value string) message { return message{}.text(1, name).text(2, value) }
	series := message{}.bytes(1, label("__name__", "process_cpu")).bytes(1, label("service_name", service)).
		bytes(1, label("node", node)).bytes(2, message{}.bytes(1, p.plain))
	return upload{"/push.v1.PusherService/Push", "application/proto", "gzip", gzipped(message{}.bytes(1, series))}
}

func asDatadog(content func(sent) []byte) func(sent, string, string) upload {
	return func(p sent, service, node string) upload {
		event := must(json.Marshal(map[string]any{
			"version": "4", "family": "go", "start": p.start, "end": p.start.Add(profileSeconds * time.Second),
			"attachments": []string{"cpu.pprof"}, "endpoint_counts": map[string]int{"GET /cart": 900, "POST /pay": 100},
			"tags_profiler": fmt.Sprintf("service:%s,node:%s,profile_seq:%d", service, node, p.start.Unix()),
		}))
		return form("/profiling/v1/input", filePart{"cpu.pprof", "cpu.pprof", content(p)}, filePart{"event", "event.json", event})
	}
}

func asOTLP(p sent, service, node string) upload {
	return upload{"/v1development/profiles", "application/x-protobuf", "gzip", gzipped(p.otlp.request(service, node))}
}

// Each has a service of its own, named by its key. The first is what the others are compared with.
var protocols = []struct {
	key, title string
	encode     func(p sent, service, node string) upload
}{
	{"pprof", "/ingest, a bare gzipped pprof", asBare},
	{"control", "The same again, as a control", asBare},
	{"multipart", "/ingest, multipart", asMultipart},
	{"push", "push.v1, gzip", asPush},
	{"datadog_zstd", "Datadog, zstd", asDatadog(func(p sent) []byte { return p.zstd })},
	{"datadog_gzip", "Datadog, gzip", asDatadog(func(p sent) []byte { return p.gzip })},
	{"datadog_lz4", "Datadog, LZ4", asDatadog(func(p sent) []byte { return p.lz4 })},
	{"otlp", "OTLP, gzip", asOTLP},
}

// sendRound gives the server's CPU seconds for each upload. The requests are made before the clock is read.
func sendRound(s *server, protocol int, profiles []sent, node string) float64 {
	var uploads []upload
	for _, p := range profiles {
		uploads = append(uploads, protocols[protocol].encode(p, protocols[protocol].key, node))
	}
	before := s.cpuSeconds()
	for _, u := range uploads {
		s.send(u)
	}
	return (s.cpuSeconds() - before) / float64(len(uploads))
}

func measureProtocols(s *server, profiles []*profile.Profile, all figures) {
	var prepared []sent
	var total, size, samples int64
	for _, p := range profiles {
		prepared = append(prepared, prepare(p))
		total, size, samples = total+cpuTotal(p), size+int64(len(prepared[len(prepared)-1].gzip)), samples+int64(len(p.Sample))
	}
	count := int64(len(profiles))
	fmt.Printf("%d rounds of %d CPU profiles, each of about %d samples and %d KB gzipped\n", *rounds, count, samples/count, size/count/1000)

	// In round 0 the stacks are new to the store. It is reported apart.
	seconds := make([][]float64, len(protocols))
	for round := 0; round <= *rounds; round++ {
		for _, protocol := range rand.Perm(len(protocols)) {
			seconds[protocol] = append(seconds[protocol], sendRound(s, protocol, prepared, fmt.Sprint("n", round)))
		}
	}

	fmt.Printf("\n%-34s %10s %7s %16s\n", "Server's CPU for one upload", "ms", "ratio", "with new stacks")
	for i, protocol := range protocols {
		if got, want := s.total(fmt.Sprintf("{service_name=%q}", protocol.key), "cpu"), total*int64(*rounds+1); got != want {
			failf("%s stored %d ns of CPU time, and was sent %d", protocol.key, got, want)
		}
		ms, ratio := 1000*median(seconds[i][1:]), medianRatio(seconds[i][1:], seconds[0][1:])
		fmt.Printf("%-34s %10.3f %7.2f %13.3f ms\n", protocol.title, ms, ratio, 1000*seconds[i][0])
		all[protocol.key+"_cpu_ms"], all[protocol.key+"_cost"] = ms, ratio
		if i > 1 {
			all["protocol_cost"] = max(all["protocol_cost"], ratio)
		}
	}
	fmt.Printf("%-34s %18.2f\n", "protocol_cost", all["protocol_cost"])
}
