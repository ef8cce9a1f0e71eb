package e2e

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

type viewerData struct {
	Title         string
	Strings       []string
	DefaultColumn int `json:"default_column"`
	Columns       []struct {
		Type  string
		Total float64
	}
}

var profileElement = regexp.MustCompile(`<script id="profile" type="application/json"(?: data-served)?>([^<]*)</script>\s*</body>`)

func profileIn(t *testing.T, page []byte) []byte {
	t.Helper()
	match := profileElement.FindSubmatch(page)
	if match == nil {
		t.Fatalf("the page has no profile: %.500s", page)
	}
	return match[1]
}

// convertFiles sends a form. The files come as name, content, name, content...
func (p *process) convertFiles(path string, files ...string) (int, []byte) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for i := 0; i < len(files); i += 2 {
		must(must(form.CreateFormFile(strings.Repeat("f", i+1), files[i])).Write([]byte(files[i+1])))
	}
	check(form.Close())
	return statusAndBody(http.Post(p.url+path, form.FormDataContentType(), &body))
}

func expectAnswer(t *testing.T, wantedStatus int, words string) func(int, []byte) {
	return func(status int, body []byte) {
		t.Helper()
		if status != wantedStatus || !bytes.Contains(body, []byte(words)) {
			t.Errorf("got %d %.300q, want %d and %q", status, body, wantedStatus, words)
		}
	}
}

func TestConvertRoute(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir(), "--config", writeFile(t, "ingle.yaml", []byte("limits: {max_body_bytes: 4096}")))
	post := func(body string, parameters ...string) (int, []byte) {
		return statusAndBody(http.Post(server.url+api("convert", parameters...), "", strings.NewReader(body)))
	}
	wall := string(oneSample("wall", "sleep", 7))

	_, body := server.convertFiles(api("convert", "format", "viewer", "type", "wall"), "a;1.txt", "a;b 1\n", "b.pb", wall, "c.txt", "a;b 2\n")
	if got := decode[viewerData](body); got.Title != "a;1.txt and 2 more" || len(got.Columns) != 2 || got.Columns[0].Total != 3 || got.DefaultColumn != 1 {
		t.Errorf("got %+v", got)
	}
	_, pprof := post("a;b 1\na;c 2\n")
	if _, folded := post(string(pprof), "format", "folded", "focus", "c"); string(folded) != "a;c 2\n" {
		t.Errorf("got %q", folded)
	}
	expectAnswer(t, 200, `"total":0`)(post(wall, "format", "viewer", "query", `{endpoint="login"}`))
	expectAnswer(t, 200, "My title")(post(wall, "format", "svg", "title", "My title"))

	expectAnswer(t, 422, "b.png: ")(server.convertFiles(api("convert"), "a.txt", "a 1\n", "b.png", "\x89PNG\r\n\x1a\n\x00"))
	expectAnswer(t, 400, "there is no file")(server.convertFiles(api("convert")))
	expectAnswer(t, 400, "there is no file")(post(""))
	expectAnswer(t, 400, "there is no format")(post(wall, "format", "png"))
	expectAnswer(t, 400, "the profile has wall")(post(wall, "type", "cpu"))
	expectAnswer(t, 413, "max_body_bytes")(post(strings.Repeat("a 1\n", 2000)))
	if stored := server.top(t, "{}", ""); stored.Profiles != 0 {
		t.Errorf("%d profiles were stored", stored.Profiles)
	}
}

func TestView(t *testing.T) {
	t.Parallel()
	named := writeFile(t, "named.py", []byte("def f():\n  g()\n"))
	other := writeFile(t, "other.py", []byte("def f():\n  secret()\n"))
	profile := writeFile(t, "cpu.folded", []byte("</script><b>;f ("+named+":2) 3\nidle 4\n"))
	viewer := start(t, ingleBinary(), "view", profile, "--no-open")

	response := must(http.Get(viewer.url))
	_, page := statusAndBody(response, nil)
	if response.Uncompressed || !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'self'") || !bytes.Contains(page, []byte(" data-served>")) {
		t.Errorf("got %+v", response)
	}
	if got := decode[viewerData](profileIn(t, page)); got.Title != "cpu.folded" || got.Columns[0].Total != 7 {
		t.Errorf("got %+v", got)
	}
	viewer.get(t, "/app.js")
	viewer.get(t, "/app.css")
	if folded := viewer.get(t, api("export", "format", "folded", "focus", "idle")); string(folded) != "idle 4\n" {
		t.Errorf("got %q", folded)
	}
	expectAnswer(t, 200, "x 1")(viewer.convertFiles(api("convert", "format", "folded"), "a.txt", "x 1\n"))

	source := func(file string) (int, []byte) {
		return statusAndBody(http.Get(viewer.url + api("source", "function", "f", "file", file, "lines", "2")))
	}
	expectAnswer(t, 200, "  g()")(source(named))
	check(os.WriteFile(named, []byte("def f():\n  edited()\n"), 0o644))
	expectAnswer(t, 200, "  edited()")(source(named))
	expectAnswer(t, 200, `"source":null`)(source(other))

	for host, status := range map[string]int{"localhost:1": 200, "[::1]": 200, "shop.example": 403, "127.0.0.1.shop.example:80": 403} {
		request := must(http.NewRequest("GET", viewer.url, nil))
		request.Host = host
		expectAnswer(t, status, "")(statusAndBody(http.DefaultClient.Do(request)))
	}
	check(viewer.Process.Signal(syscall.SIGINT))
	check(viewer.Wait())
	ingle("view", "nowhere.pb.gz", "--no-open").refusedWith(t, 3, "nowhere.pb.gz")
}

func TestViewOpensTheBrowser(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	server.mustSend(t, "shop.samples", uploadTime, "a;b 5\n")
	told := filepath.Join(t.TempDir(), "told")
	browser := writeFile(t, "browser", []byte(`printf '%s\n' "$@" >'`+told+"'\n"))
	viewer := start(t, "env", "BROWSER="+told+".missing:sh "+browser+" $(x) --app=%s", ingleBinary(), "view", `{service_name="shop"}`, "--server", server.url)
	eventually(t, "the browser", func() bool {
		arguments, _ := os.ReadFile(told)
		return string(arguments) == "$(x)\n--app="+viewer.url+"\n"
	})
	if got := decode[viewerData](profileIn(t, viewer.get(t, "/"))); got.Columns[0].Total != 5 {
		t.Errorf("got %+v", got)
	}
}
