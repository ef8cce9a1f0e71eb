package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// oneSample is an undated pprof in which `function` has `value` of `sampleType`, in nanoseconds.
func oneSample(sampleType, function string, value int) []byte {
	field := func(number byte, content ...byte) []byte {
		return append(binary.AppendUvarint([]byte{number<<3 | 2}, uint64(len(content))), content...)
	}
	return bytes.Join([][]byte{
		field(1, 1<<3, 1, 2<<3, 2),
		field(2, binary.AppendUvarint([]byte{1 << 3, 1, 2 << 3}, uint64(value))...),
		field(4, append([]byte{1 << 3, 1}, field(4, 1<<3, 1)...)...),
		field(5, 1<<3, 1, 2<<3, 3),
		field(6), field(6, []byte(sampleType)...), field(6, []byte("nanoseconds")...), field(6, []byte(function)...),
	}, nil)
}

var uploadTime = time.Now().Add(-10 * time.Minute).Unix()

func (p *process) upload(name string, body io.Reader) (*http.Response, error) {
	return http.Post(fmt.Sprintf("%s/ingest?name=%s&from=%d", p.url, url.QueryEscape(name), uploadTime), "", body)
}

func TestAcknowledgedUploadsSurviveKill(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	var next atomic.Int64
	var acknowledged sync.Map
	send := func(server *process, n int64) bool {
		response, err := server.upload("shop", bytes.NewReader(oneSample("cpu", fmt.Sprint("f", n), 1)))
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	for round := 0; round < 5; round++ {
		server, goal := startServer(t, data), next.Load()+60
		var senders sync.WaitGroup
		for i := 0; i < 6; i++ {
			senders.Add(1)
			go func() {
				defer senders.Done()
				for n := next.Add(1); n < goal+5000 && send(server, n); n = next.Add(1) {
					acknowledged.Store(fmt.Sprint("f", n), true)
				}
			}()
		}
		eventually(t, "uploads", func() bool { return next.Load() > goal })
		server.kill()
		senders.Wait()
	}

	server := startServer(t, data)
	stored := server.top(t, "{}", "cpu").costs()
	acknowledged.Range(func(name, _ any) bool {
		if stored[name.(string)].self != 1 {
			t.Errorf("%s was acknowledged, and has the value %v", name, stored[name.(string)].self)
		}
		return true
	})

	// A client that got no answer sends again. Everything then counts once, whether it had arrived or not.
	for n := int64(1); n <= next.Load(); n++ {
		if !send(server, n) {
			t.Fatalf("resending %d failed", n)
		}
	}
	if report := server.top(t, "{}", "cpu"); report.Total != float64(next.Load()) || len(report.Functions) != report.Profiles {
		t.Errorf("%d uploads gave a total of %v in %d profiles", next.Load(), report.Total, report.Profiles)
	}
}

func TestBadUploadsAreRefusedAndChangeNothing(t *testing.T) {
	t.Parallel()
	limits := writeFile(t, "limits.yaml", []byte("limits: {max_body_bytes: 1MiB, max_profile_bytes: 2MiB}"))
	server := startServer(t, t.TempDir(), "--config", limits)
	good, zeros := oneSample("cpu", "main", 7), make([]byte, 8<<20)
	var bomb bytes.Buffer
	packer := gzip.NewWriter(&bomb)
	must(packer.Write(zeros))
	check(packer.Close())

	for _, c := range []struct {
		name   string
		body   io.Reader
		status int
		words  string
	}{
		{"shop", bytes.NewReader(good), 200, ""},
		{"shop", bytes.NewReader(good[:len(good)-2]), 422, "at byte 46"},
		{"shop", strings.NewReader("\x1f\x8b\x08 cut short"), 422, "gzip"},
		{"shop", strings.NewReader(""), 422, "empty"},
		{"shop", bytes.NewReader(zeros), 413, "max_body_bytes"},
		{"shop", io.MultiReader(bytes.NewReader(zeros)), 413, "max_body_bytes"}, // Chunked: no length is announced.
		{"shop", &bomb, 413, "max_profile_bytes"},
		{"", bytes.NewReader(good), 400, "name is missing"},
	} {
		if status, body := statusAndBody(server.upload(c.name, c.body)); status != c.status || !bytes.Contains(body, []byte(c.words)) {
			t.Errorf("got %d %s, want %d with %q", status, body, c.status, c.words)
		}
	}
	if report := server.top(t, "{}", "cpu"); report.Total != 7 || report.Profiles != 1 {
		t.Errorf("stored: %+v", report)
	}
	if metrics := server.get(t, "/metrics"); !bytes.Contains(metrics, []byte(`ingle_http_requests_total{route="/ingest",status="413"} 3`)) {
		t.Errorf("metrics:\n%s", metrics)
	}
}

func TestTheRoutes(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	for _, name := range []string{`a "shop"{node=n1}`, `a "shop"{node=n2}`, "till"} {
		statusAndBody(server.upload(name, bytes.NewReader(oneSample("cpu", "<b>\xff", 5e9))))
	}
	const shop = `{service_name="a \"shop\""}`
	for path, want := range map[string]string{
		api("services"):                     `{"services":[{"name":"a \"shop\"","processes":2},{"name":"till","processes":1}],"count":2,`,
		api("services", "from", "now-1m"):   `{"services":[],`,
		api("types"):                        `{"id":"process_cpu:cpu","name":"process_cpu","type":"cpu","unit":"nanoseconds","kind":"counter"}`,
		api("labels", "query", shop):        `[{"name":"node","value_count":2,"on_samples":false},{"name":"service_name",`,
		api("label-values", "name", "node"): `[{"value":"n1","processes":1},{"value":"n2","processes":1}]`,
		api("top", "query", shop):           `"covered_seconds":20,"rate":1000000000,`,
		api("top", "query", `{node="n9"}`):  `"total":0,"profiles":0`,
		api("flamegraph"):                   `"names":["total","<b>\ufffd"],"packages":["","(no package)"],"nodes":{"parent":[-1,0],"name":[0,1],"self":[0,15000000000]`,
		api("timeline", "step", "1h"):       `"value":1500000000}`,
		api("top", "query", "{node=n1}"):    `400 {"error":{"code":"invalid_argument","message":"bad selector at character 7`,
		api("top", "from", "yesterday"):     `400 {"error":{"code":"invalid_argument","message":"from: `,
		api("top", "from", "now+1h"):        `is after to`,
		api("top", "limit", "-1"):           `400 {"error":{"code":"invalid_argument","message":"limit: `,
		api("timeline", "step", "0.001"):    `max_timeline_points`,
		api("export", "format", "gif"):      `the formats are: pprof`,
		api("calls", "function", "b"):       `"callers":[],"callees":[]`,
		api("lines", "function", "b"):       `"functions":[{"name":"<b>`,
		api("lines"):                        `400 {"error":{"code":"invalid_argument","message":"the parameter function is missing`,
		api("top", "group_by", "node"):      `{"name":"n1","self":5000000000,`,
		api("top", "ignore", "b"):           `"total":0,"unfiltered_total":15000000000,`,
		api("flamegraph", "zoom", "main"):   `zoom: \"main\" is not a JSON array`,
		api("timeline", "category", "io"):   `there are gc, allocation, locks, syscalls`,
		api("nothing"):                      `404 {"error":{"code":"not_found"`,
		"/":                                 `<title>`,
		"/openapi.yaml":                     `/api/v1/flamegraph:`,
		"/ready":                            `200 ready`,
	} {
		status, body := statusAndBody(http.Get(server.url + path))
		if got := fmt.Sprintf("%d %s", status, body); !strings.Contains(got, want) {
			t.Errorf("GET %s\n got %.500s\nwant %s", path, got, want)
		}
	}
}

func TestStalledClientsHoldUpNobody(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	for i := 0; i < 200; i++ {
		connection := must(net.Dial("tcp", strings.TrimPrefix(server.url, "http://")))
		defer connection.Close()
		must(fmt.Fprint(connection, "POST /ingest?name=slow HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\nx"))
	}
	statusAndBody(server.upload("shop", bytes.NewReader(oneSample("cpu", "main", 7))))
	if report := server.top(t, "{}", "cpu"); report.Total != 7 {
		t.Errorf("stored: %+v", report)
	}
	check(server.Process.Signal(syscall.SIGINT))
	if err := server.Wait(); err != nil {
		t.Errorf("after SIGINT: %v", err)
	}
}

func TestEachTroubleAtStartGetsOneSentence(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	taken := strings.TrimPrefix(startServer(t, data).url, "http://")
	serve := func(folder string, flags ...string) outcome {
		return ingle(append([]string{"serve", "--data", folder, "--listen", "127.0.0.1:0"}, flags...)...)
	}
	ingle("serve", "--data", t.TempDir(), "--listen", taken).refusedWith(t, 3, taken+" is already in use")
	ingle("serve", "--data", t.TempDir(), "--listen", "4040").refusedWith(t, 2, "HOST:PORT")
	serve(data).refusedWith(t, 3, "another ingle is using the folder "+data)
	serve(writeFile(t, "file", nil)+"/data").refusedWith(t, 3, "cannot create the folder")
	serve(t.TempDir(), "--scrape-interval", "10").refusedWith(t, 2, "--scrape-interval")
	config := writeFile(t, "ingle.yaml", []byte("global:\n  scrape_intervall: 5s\n"))
	serve(t.TempDir(), "--config", config).refusedWith(t, 2, "ingle.yaml line 2: there is no setting")
}

func TestAnUnwritableFolderGetsOneSentence(t *testing.T) {
	// Not parallel: a process started meanwhile could inherit the copy while it is open, and keep it from running.
	folder := must(os.MkdirTemp("", "ingle-test-"))
	defer os.RemoveAll(folder)
	check(os.Chmod(folder, 0o755))
	data, program := filepath.Join(folder, "data"), filepath.Join(folder, "ingle")
	check(os.Mkdir(data, 0o555))
	check(os.WriteFile(program, must(os.ReadFile(ingleBinary())), 0o755))
	command := exec.Command(program, "serve", "--data", data, "--listen", "127.0.0.1:0")
	if os.Geteuid() == 0 { // Root may write anywhere.
		const nobody = 65534
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	runCommand(command).refusedWith(t, 3, "cannot write to the folder "+data+": Permission denied")
}
