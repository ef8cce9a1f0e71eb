// Package otlp tests the OTLP route and file format with the code that is generated from each release of the schema,
// and with the collector's own encoders. Run it with ./dev test schemas.
package otlp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const route = "/v1development/profiles"

var ingle = cmp.Or(os.Getenv("INGLE_BINARY"), "../../../build/ingle")

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// run returns what a program prints, and ends the test if it fails.
func run(t *testing.T, input, program string, arguments ...string) []byte {
	t.Helper()
	var log bytes.Buffer
	command := exec.Command(program, arguments...)
	command.Stdin, command.Stderr = strings.NewReader(input), &log
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, arguments, err, &log)
	}
	return output
}

// server is its URL.
type server string

func startServer(t *testing.T, data string) server {
	command := exec.Command(ingle, "serve", "--data", data, "--listen", "127.0.0.1:0")
	output := must(command.StdoutPipe())
	check(command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill() // The errors only say that it was killed.
		_ = command.Wait()
	})
	line := must(bufio.NewReader(output).ReadString('\n'))
	return server(strings.TrimSuffix(strings.TrimSpace(line[strings.Index(line, "http://"):]), "/"))
}

func (s server) get(t *testing.T, path string, query url.Values) []byte {
	t.Helper()
	response := must(http.Get(string(s) + path + "?" + query.Encode()))
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s %v: %s", path, query, body)
	}
	return body
}

type top struct {
	Total     int64
	Functions []struct {
		Name        string
		Self, Total int64
	}
}

func parseTop(text []byte) (table top) {
	check(json.Unmarshal(text, &table))
	return table
}

func (s server) top(t *testing.T, selector, sampleType string) top {
	t.Helper()
	return parseTop(s.get(t, "/api/v1/top", url.Values{"query": {selector}, "type": {sampleType}, "limit": {"0"}}))
}

// client is the path of ./client, as built for one release.
type client string

func buildClient(t *testing.T, release string) client {
	path := filepath.Join(t.TempDir(), "client")
	run(t, "", "go", "build", "-ldflags=-s -w", "-modfile", "releases/"+release+".mod", "-o", path, "./client")
	return client(path)
}

type answer struct {
	Status, Code, Rejected int
	Message                string
}

func (c client) send(t *testing.T, to server, message string, flags ...string) (got answer) {
	t.Helper()
	check(json.Unmarshal(run(t, message, string(c), append(flags, "-url", string(to)+route)...), &got))
	return got
}
