package e2e

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

type endless struct{}

func (endless) Read(part []byte) (int, error) { return len(part), nil }

func TestStressOversizedAndEndlessBodies(t *testing.T) {
	t.Parallel()
	server := besiege(t, "limits: {max_body_bytes: 2MiB, max_work_bytes: 32MiB}")
	refusal := refusedFor("max_body_bytes")
	for _, path := range append([]string{"/v0.4/traces"}, postPaths...) {
		server.askFrom("POST", path, endless{}).is(t, refusal)
		for _, length := range []int{100 << 20, 1 << 40} {
			server.raw(t, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", path, length).reply().is(t, refusal)
		}
	}
	server.askFrom("POST", "/nowhere", endless{}).is(t, "^404")

	// A client that reads only when it has sent all still gets the answer. One that never stops is cut off.
	const head = "POST /ingest?name=a HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n"
	patient := server.raw(t, head, "Content-Length: 100000000")
	must(io.CopyN(patient, endless{}, 100_000_000))
	patient.reply().is(t, refusal)
	deaf := server.raw(t, head+"ffffffffff\r\n", "Transfer-Encoding: chunked")
	if sent, err := io.CopyN(deaf, endless{}, 200<<20); err == nil || os.IsTimeout(err) {
		t.Errorf("%d bytes were taken: %v", sent, err)
	}
	server.lift(150)
}

func TestStressManyEndlessBodiesAtOnce(t *testing.T) {
	t.Parallel()
	server := besiege(t, "")
	atOnce(2*len(postPaths), func(i int) {
		server.askFrom("POST", postPaths[i/2], endless{}).is(t, "^(413|400|503).*max_(body|buffered)_bytes")
	})
	server.lift(400)
}

// A body is copied as it grows. The limits span a doubling, so that its last copy is nearly as large as one of them.
func TestStressGrowingBodyIsNeverHeldTwice(t *testing.T) {
	t.Parallel()
	for _, megabytes := range []int{132, 166, 210} {
		server := besiege(t, fmt.Sprintf("limits: {max_body_bytes: %dMiB}", megabytes))
		server.askFrom("POST", ingestDoor.path, endless{}).is(t, "^(413|503).*max_(body|buffered)_bytes")
		server.lift(float64(megabytes + 60))
	}
}

func TestStressClientsThatTrickle(t *testing.T) {
	t.Parallel()
	server := besiege(t, "limits: {max_stall_seconds: 3}")
	silent, firstLine := server.raw(t, ""), server.raw(t, "GET /").trickle("a")
	head := server.raw(t, "GET /ready HTTP/1.1\r\n").trickle("A: b\r\n")
	var bodies []rawClient
	for _, path := range postPaths {
		client := server.beginPost(t, path, 2<<20)
		must(client.Write(make([]byte, 1<<20))) // A quick start buys no time.
		bodies = append(bodies, client.trickle("a"))
	}

	// It takes longer than the limit, but keeps pace.
	line := strings.Repeat("main 1\n", 300)
	steady := server.beginPost(t, fmt.Sprintf("/ingest?name=steady&from=%d", uploadTime), 40*len(line))
	for i := 0; i < 40; i++ {
		time.Sleep(100 * time.Millisecond)
		must(io.WriteString(steady, line))
	}
	steady.reply().is(t, "^200")
	expectEqual(t, "total", server.top(t, `{service_name="steady"}`, "cpu").Total, 12_000*1e7)

	head.reply().is(t, "^408.*the head .*max_stall_seconds")
	for _, client := range bodies {
		client.reply().is(t, "^(408|503).*the body .*max_stall_seconds")
	}
	for _, client := range append(bodies, silent, firstLine, head) {
		client.expectClosed(t)
	}
	server.ask("GET", api("ingest-problems"), nil).is(t, `"protocol":"push","outcome":"refused","reason":"too_slow"`)
	server.lift(150)
}

func TestStressSlowClientsGiveWay(t *testing.T) {
	t.Parallel()
	server := besiege(t, "limits: {max_stall_seconds: 600, max_shutdown_seconds: 1, max_body_bytes: 4MiB, max_buffered_bytes: 8MiB, max_connections: 50}")
	var hoarders []rawClient
	for i := 0; i < 2; i++ {
		hoarders = append(hoarders, server.beginPost(t, ingestDoor.path, 4<<20))
		must(hoarders[i].Write(make([]byte, 4<<20-1)))
	}
	text := bytes.Repeat([]byte("main 1\n"), 100_000)
	for i := 0; i < 10; i++ {
		ingestDoor.send(server.process, text).is(t, "^200")
	}
	told := make(chan reply, len(hoarders))
	for _, hoarder := range hoarders {
		go func(c rawClient) { told <- c.reply() }(hoarder)
	}
	(<-told).is(t, "^503.*max_buffered_bytes")

	var crowd []rawClient
	for i := 0; i < 200; i++ {
		crowd = append(crowd, server.raw(t, "GET /ready HTTP/1.1\r\n").trickle("A: b\r\n"))
	}
	server.ask("GET", "/ready", nil).is(t, "^200")
	crowd[0].reply().is(t, "^503.*max_connections")
	server.lift(150)
}

func TestStressReadersThatNeverRead(t *testing.T) {
	t.Parallel()
	server := besiege(t, "limits: {max_shutdown_seconds: 1, max_body_bytes: 8MiB, max_buffered_bytes: 32MiB}")
	name := strings.Repeat("n", 100_000)
	server.mustSend(t, "wide", uploadTime, string(repeated(80, func(i int) []byte { return []byte(fmt.Sprint(name, ";f", i, " 1\n")) })))
	export := api("export", "query", `{service_name="wide"}`, "format", "folded")
	whole := server.get(t, export)
	for i := 0; i < 60; i++ { // 480 MB in all.
		client := server.raw(t, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", export)
		if status := string(must(client.reader.Peek(12))); status != "HTTP/1.1 200" {
			client.reply().is(t, "^503.*wait to be read .max_buffered_bytes")
		}
	}
	eventually(t, "a reader that reads to be served", func() bool { return server.ask("GET", export, nil).text == "200 "+string(whole) })
	server.lift(200)
}

func TestStressTooManyQueries(t *testing.T) {
	t.Parallel()
	server := startCapped(t, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--config", writeFile(t, "ingle.yaml", []byte("limits: {max_waiting_requests: 4}")))
	server.mustSend(t, "wide", uploadTime, string(repeated(30_000, func(i int) []byte { return []byte(fmt.Sprint("main;f", i, " 1\n")) })))
	var refused atomic.Int64
	eventually(t, "a refusal", func() bool {
		atOnce(200, func(i int) {
			if i == 100 {
				ingestDoor.send(server, []byte("main 1\n")).is(t, "^200")
				server.ask("GET", "/ready", nil).is(t, "^200")
			}
			got := server.ask("GET", api("top", "query", `{service_name="wide"}`, "hide", "7$", "limit", "1"), nil)
			got.is(t, `^200.*"total":300000000000,|^503.*max_waiting_requests`)
			if strings.HasPrefix(got.text, "503") {
				refused.Add(1)
			}
		})
		return refused.Load() > 0
	})
	expectEqual(t, "total", server.top(t, `{service_name="wide"}`, "cpu").Total, 30_000*1e7)
	server.expectPeakUnder(t, 300)
	server.terminate(t)
}

// cpuTicks are hundredths of a second.
func (p *process) cpuTicks() int {
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", p.Process.Pid)))))
	return must(strconv.Atoi(fields[13])) + must(strconv.Atoi(fields[14]))
}

// muted passes on its first write, which is the client's hello, and drops the others.
type muted struct {
	net.Conn
	writes int
}

func (m *muted) Write(part []byte) (int, error) {
	if m.writes++; m.writes > 1 {
		return len(part), nil
	}
	return m.Conn.Write(part)
}

func TestStressHandshakesThatStall(t *testing.T) {
	t.Parallel()
	certificate, key := selfSignedCertificate()
	server := startCapped(t, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--tls-cert", writeFile(t, "cert.pem", certificate),
		"--tls-key", writeFile(t, "key.pem", key), "--config", writeFile(t, "ingle.yaml", []byte("limits: {max_stall_seconds: 4}")))
	settings := trusting(certificate)
	settings.ServerName = "127.0.0.1"
	stalled := []rawClient{server.raw(t, ""), server.raw(t, "\x16\x03\x01\x02\x00\x01").trickle("a"), server.raw(t, "")}
	check(tls.Client(&muted{Conn: stalled[2].Conn}, settings).Handshake())
	slowBody := rawOver(t, must(tls.Dial("tcp", server.address(), settings)), "POST /ingest?name=a HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
	response, err := clientTrusting(certificate).Get(server.url + "/ready")
	replyOf("/ready", response, err).is(t, "^200")

	before := server.cpuTicks()
	slowBody.reply().is(t, "^408.*max_stall_seconds")
	for _, client := range stalled {
		client.expectClosed(t)
	}
	if spent := server.cpuTicks() - before; spent > 40 {
		t.Errorf("waiting took %d0 ms of CPU", spent)
	}
	server.raw(t, "\x16\x03")
	server.terminate(t)
}
