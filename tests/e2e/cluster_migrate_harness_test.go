package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// A fullFolder has some of everything, and comes with what its server answered.
type fullFolder struct {
	path           string
	admin, revoked string
	past           int64
	lntProfile     string
	answers        map[[2]string]string // By tenant and path.
}

func (p *process) sendAs(t *testing.T, token, tenant, name string, start int64, body []byte) {
	t.Helper()
	address := fmt.Sprintf("%s/ingest?name=%s&from=%d&until=%d", p.url, url.QueryEscape(name), start, start+10)
	request := must(http.NewRequest("POST", address, bytes.NewReader(body)))
	request.Header.Set("X-Scope-OrgID", tenant)
	if token != "" {
		request.SetBasicAuth("someone", token)
	}
	if status, answer := statusAndBody(http.DefaultClient.Do(request)); status != http.StatusOK {
		t.Fatalf("uploading %s: status %d: %s", name, status, answer)
	}
}

// Its server is killed, so that the last commits are only in SQLite's log.
func newFullFolder(t *testing.T) fullFolder {
	now := time.Now().Unix()
	f := fullFolder{path: filepath.Join(t.TempDir(), "a folder?#%41"), past: now/3600*3600 - 4*3600}
	server := startServer(t, f.path)
	server.mustSend(t, "cart", now-20*86400, "main;expired 3\n")
	server.kill()
	server = startServer(t, f.path, "--retention", "9d")
	for i := int64(0); i < 24; i++ {
		server.sendAs(t, "", "", fmt.Sprintf("shop{node=n%d}", i%2), f.past+300*i, bareShop(uint64(7+i%2*14)))
		server.sendAs(t, "", "blue", "cart", f.past-i%4*86400+i, []byte(fmt.Sprintf("main;f%d %d\n", i, i+1)))
	}
	server.settle(t)
	server.mustSend(t, "cart", now-2, "main;recent 5\n")
	server.mustSend(t, "cart", now+3600, "main;in_the_head_for_sure 5\n")
	ingle("pin", "create", "kept", "shop", "--from", "now-1d", "--server", server.url).succeeded(t)
	ingle("binary", "upload", nativeFile("gcc.stripped"), nativeFile("gcc.debug"), "--server", server.url).succeeded(t)
	run := server.addRun(t, runBody("m2", "c2", dict{"name": "a", "time": []float64{1.5, 2}, "profile": version2Blob(7, smallFunction)},
		dict{"name": "b", "profile": gzippedJSON(documentOf(8, smallFunction))}))
	_, f.lntProfile = server.addBlob(t, version2Blob(9, smallFunction))
	f.admin, f.revoked = createToken(t, f.path, "ana", "admin"), createToken(t, f.path, "gone", "admin")
	ingle("token", "revoke", "gone", "--data", f.path).succeeded(t)

	paths := []string{api("tenants"), api("pins"), api("tokens"), api("binaries"), api("top", "query", "pin:kept"),
		nts + "/runs", nts + "/machines", nts + "/commits", run, run + "/samples", run + "/profiles", f.lntProfile + "/functions"}
	for _, profile := range strings.Fields(server.lntGet(run + "/profiles").column("uuid")) {
		paths = append(paths, nts+"/profiles/"+profile+"/functions")
	}
	for _, route := range []string{"top", "flamegraph", "timeline"} {
		paths = append(paths, api(route, "query", `{service_name="cart"}`, "function", "main",
			"from", fmt.Sprint(now-25*86400), "to", fmt.Sprint(now-1)))
	}
	f.answers = map[[2]string]string{}
	for _, path := range paths {
		f.answers[[2]string{"blue", path}] = f.ask(server, "blue", path)
		answer := f.ask(server, "", path)
		if f.answers[[2]string{"", path}] = answer; strings.Contains(answer, `"error"`) {
			t.Fatalf("%s: %s", path, answer)
		}
	}
	server.kill()
	return f
}

func (f fullFolder) ask(server *process, tenant, path string) string {
	request := must(http.NewRequest("GET", server.url+path, nil))
	request.Header.Set("Authorization", "Bearer "+f.admin)
	request.Header.Set("X-Scope-OrgID", tenant)
	_, body := statusAndBody(http.DefaultClient.Do(request))
	return string(body)
}

func (f fullFolder) expectServedBy(t *testing.T, node *process) {
	t.Helper()
	for question, want := range f.answers {
		expectEqual(t, fmt.Sprint(question), f.ask(node, question[0], question[1]), want)
	}
	expectNamedShop(t, node, f.past)
	node.checkCode(t, f.lntProfile, smallFunction)
	ingleWithToken(f.revoked, "pin", "delete", "kept", "--server", node.url).refusedWith(t, 3, "was revoked")
}

// filesOf has the time and the hash of everything in a folder.
func filesOf(folder string) map[string]string {
	files := map[string]string{}
	check(filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if files[path] = info.ModTime().String(); !info.IsDir() {
			files[path] += fmt.Sprintf(" %x", sha256.Sum256(must(os.ReadFile(path))))
		}
		return err
	}))
	return files
}

// endedWith expects those words in the last line of standard error, which may follow lines of progress.
func (o outcome) endedWith(t *testing.T, status int, words string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(o.errors), "\n")
	if o.status != status || o.output != "" || !strings.Contains(lines[len(lines)-1], words) {
		t.Fatalf("got %+v, want status %d and a last line with %q", o, status, words)
	}
}

// tripwire passes connections on to a server, and calls back after each piece that it has passed to it.
func tripwire(t *testing.T, address string, passed func(piece []byte)) string {
	target := must(url.Parse(address))
	server, listener := target.Host, must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { check(listener.Close()) })
	serve := func(client net.Conn) {
		defer client.Close()
		behind := must(net.Dial("tcp", server))
		defer behind.Close()
		go func() { _, _ = io.Copy(client, behind) }()
		for buffer := make([]byte, 64<<10); ; {
			size, err := client.Read(buffer)
			if _, failure := behind.Write(buffer[:size]); err != nil || failure != nil {
				return
			}
			passed(buffer[:size])
		}
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	target.Host = listener.Addr().String()
	return target.String()
}

// migrateUntil kills the command once a request that `stops` picks is on its way to a back end.
func (c testCluster) migrateUntil(t *testing.T, folder string, stops func(piece []byte) bool) (wasKilled bool) {
	t.Helper()
	command, started := exec.Command("env"), make(chan struct{})
	passed := func(piece []byte) {
		if <-started; stops(piece) {
			_ = command.Process.Kill()
		}
	}
	wired := testCluster{tripwire(t, c.postgres, passed), c.s3, tripwire(t, c.endpoint, passed)}
	var log bytes.Buffer
	command.Args, command.Stderr = append(command.Args, wired.commandLine("data", "migrate", folder)...), &log
	check(command.Start())
	close(started)
	if err := command.Wait(); err != nil && command.ProcessState.Exited() {
		t.Fatalf("%v: %s", err, &log)
	}
	return !command.ProcessState.Success()
}

func (c testCluster) migrateHalf(t *testing.T, folder string) {
	t.Helper()
	if !c.migrateUntil(t, folder, regexp.MustCompile(`^GET \S+\.pack `).Match) {
		t.Fatal("no pack was read back")
	}
}

func (c testCluster) expectClosed(t *testing.T) {
	t.Helper()
	c.ingle("serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0").refusedWith(t, 3, "only a part of a data folder")
}
