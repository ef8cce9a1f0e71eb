package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"math/rand"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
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

func TestClusterServesAMigratedFolderAndGoesOnFromIt(t *testing.T) {
	t.Parallel()
	cluster, folder := newCluster(t), newFullFolder(t)
	before := filesOf(folder.path)
	report := cluster.ingle("data", "migrate", "--data", folder.path).succeeded(t)
	expectMatch(t, report, `(?m)^ +24 +3\.00 s +process_cpu:cpu +blue +cart$`)
	expectMatch(t, report, `[12] recent profiles?, 1 pin, 1 row of the archive, 2 tokens, 2 LNT runs, 3 LNT profiles, 2 binaries\nAll totals are equal`)
	expectEqual(t, "the folder", filesOf(folder.path), before)
	node := cluster.startNode(t, "a")
	folder.expectServedBy(t, node)

	// New rows get ids of their own, and a resend counts once.
	node.sendAs(t, folder.admin, "", "shop{node=n0}", folder.past, bareShop(7))
	node.sendAs(t, folder.admin, "", "new", time.Now().Unix(), []byte("main 1\n"))
	ingleWithToken(folder.admin, "pin", "create", "later", "new", "--server", node.url).succeeded(t)
	expectNamedShop(t, node, folder.past)
	expectMatch(t, cluster.ingle("data", "migrate", folder.path).succeeded(t), "was copied into this cluster already")
	expectMatch(t, cluster.ingle("data", "verify").succeeded(t), `^the cluster is sound: .*; 2 LNT runs with 3 profiles\n$`)
}

func TestClusterMigrationSurvivesAKillAtAnyRequest(t *testing.T) {
	t.Parallel()
	cluster, folder := newCluster(t), newFullFolder(t)
	cluster.ingle("token", "list").succeeded(t) // Makes the tables.
	before, random, whileClosed := filesOf(folder.path), rand.New(rand.NewSource(11)), 0
	for budget := int64(1); ; budget += 1 + random.Int63n(16) {
		left := budget
		if !cluster.migrateUntil(t, folder.path, func([]byte) bool { return atomic.AddInt64(&left, -1) == 0 }) {
			break
		}
		// The lock waits for a commit that is on its way.
		state := psql(t, cluster.postgres, `LOCK ingle_schema;
			SELECT is_closed, (SELECT count(*) FROM trees) = 0 OR (SELECT count(*) FROM binaries) = 2 FROM ingle_schema`)
		if state == "f|f" {
			t.Fatalf("a kill after %d requests left a part of the folder open to nodes", budget)
		}
		if state[0] == 't' {
			whileClosed++
			cluster.expectClosed(t)
		}
	}
	if whileClosed < 5 {
		t.Errorf("only %d kills came during the copy", whileClosed)
	}
	expectEqual(t, "the folder", filesOf(folder.path), before)

	// What the killed runs left in the bucket goes, and nothing else does.
	node := cluster.startNode(t, "a", "--config", writeFile(t, "ingle.yaml", []byte("cluster: {keep_unlisted: 2s}")))
	eventually(t, "the sweep", func() bool {
		return psql(t, cluster.postgres, "SELECT count(*) FROM objects WHERE uses = 0 AND NOT condemned") == "0"
	})
	folder.expectServedBy(t, node)
	cluster.ingle("data", "verify").succeeded(t)
}

func TestClusterMigrationSaysWhyItWillNot(t *testing.T) {
	t.Parallel()
	cluster, folder, other := newCluster(t), newFullFolder(t), t.TempDir()
	ingle("data", "migrate", folder.path).refusedWith(t, 2, "say which cluster")
	cluster.ingle("data", "verify").refusedWith(t, 3, "has no tables of Ingle")
	cluster.ingle("data", "migrate", other).refusedWith(t, 3, "is no data folder")
	cluster.ingle("data", "backup", other).refusedWith(t, 2, "pg_dump")
	server := startServer(t, other)
	cluster.ingle("data", "migrate", other).refusedWith(t, 3, "another ingle is using the folder")
	server.mustSend(t, "other", time.Now().Unix(), "main 1\n")
	server.kill()

	// A node that has lost touch is not waited for, and answers nothing until the copy is whole.
	node := cluster.startNode(t, "early", "--lease", "2s")
	cluster.ingle("data", "migrate", folder.path).endedWith(t, 3, "running nodes (early)")
	check(node.Process.Signal(syscall.SIGSTOP))
	eventually(t, "the lease to end", func() bool {
		return psql(t, cluster.postgres, "SELECT count(*) FROM nodes WHERE renewed + lease >= clock_micros()") == "0"
	})
	cluster.migrateHalf(t, folder.path)
	check(node.Process.Signal(syscall.SIGCONT))
	for _, path := range []string{api("top", "query", "{}"), nts + "/runs", api("pins")} {
		node.lntGet(path).has(t, http.StatusServiceUnavailable)
	}
	status, _ := node.send("shop", time.Now().Unix(), "main 1\n")
	expectEqual(t, "an upload", status, http.StatusServiceUnavailable)
	eventually(t, "/ready to tell", func() bool { return node.lntGet("/ready").status == http.StatusServiceUnavailable })
	node.kill()
	cluster.ingle("token", "list").refusedWith(t, 3, "only a part of a data folder")

	cluster.ingle("data", "migrate", other).endedWith(t, 2, "holds other data; --start-over")
	createToken(t, folder.path, "late", "read")
	cluster.ingle("data", "migrate", folder.path).endedWith(t, 2, "has changed since a part of it was copied")
	expectMatch(t, cluster.ingle("data", "migrate", other, "--start-over").succeeded(t), "is copied: 1 (recent profile|pack)\n")
	expectEqual(t, "listed objects", psql(t, cluster.postgres, "SELECT count(*) - (SELECT count(*) FROM packs) FROM objects WHERE uses > 0"), "0")
	cluster.ingle("data", "migrate", folder.path, "--start-over").endedWith(t, 2, "the cluster already holds profiles")
}

func TestClusterMigrationNoticesAWrongCopy(t *testing.T) {
	t.Parallel()
	cluster, folder := newCluster(t), newFullFolder(t)
	cluster.migrateHalf(t, folder.path)
	psql(t, cluster.postgres, "UPDATE tokens SET revoked_ns = NULL")
	cluster.ingle("data", "migrate", folder.path).endedWith(t, 1, "table tokens")
	cluster.expectClosed(t)
	psql(t, cluster.postgres, "UPDATE binaries SET checksum = 1")
	cluster.ingle("data", "migrate", folder.path).endedWith(t, 1, ".elf is damaged")

	cluster = newCluster(t)
	cluster.migrateHalf(t, folder.path)
	psql(t, cluster.postgres, `CREATE FUNCTION unpin() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.pin = 0; RETURN NEW; END';
		CREATE TRIGGER unpin BEFORE INSERT ON packs FOR EACH ROW EXECUTE FUNCTION unpin()`)
	cluster.ingle("data", "migrate", folder.path).endedWith(t, 1, `of service "shop" of tenant "anonymous" differ`)
	psql(t, cluster.postgres, "DROP TRIGGER unpin ON packs")
	cluster.ingle("data", "migrate", folder.path, "--start-over").succeeded(t)
	folder.expectServedBy(t, cluster.startNode(t, "a"))
}

func TestClusterMigrationStopsAtDamageOrLeavesItOut(t *testing.T) {
	t.Parallel()
	cluster, folder := newCluster(t), newFullFolder(t)
	pack := must(filepath.Glob(filepath.Join(filepath.Dir(folder.path), "*", "packs", "*-cart-*")))[0]
	sound := must(os.ReadFile(pack))
	damaged := append([]byte{}, sound...)
	damaged[20] ^= 1
	check(os.WriteFile(pack, damaged, 0o644))
	cluster.ingle("data", "migrate", folder.path).endedWith(t, 3, pack+" is damaged")
	cluster.expectClosed(t)
	check(os.WriteFile(pack, sound, 0o644))
	info := must(filepath.Glob(filepath.Join(filepath.Dir(folder.path), "*", "binaries", "*.info")))[0]
	description := must(os.ReadFile(info))
	check(os.WriteFile(info, description[1:], 0o644))
	cluster.ingle("data", "migrate", folder.path).endedWith(t, 3, info+" is damaged")
	check(os.WriteFile(info, description, 0o644))
	cluster.ingle("data", "migrate", folder.path).succeeded(t)
	folder.expectServedBy(t, cluster.startNode(t, "a"))

	cluster = newCluster(t)
	check(os.Remove(pack))
	for _, pattern := range []string{"blobs/*.blobs", "binaries/*.elf"} {
		file := must(filepath.Glob(filepath.Join(filepath.Dir(folder.path), "*", pattern)))[0]
		check(os.Truncate(file, must(os.Stat(file)).Size()-1))
	}
	done := cluster.ingle("data", "migrate", folder.path, "--skip-damaged")
	expectMatch(t, done.succeeded(t), `2 LNT profiles, 1 binary\n.*apart from what was left out`)
	expectEqual(t, "warnings", strings.Count(done.errors, "left out"), 3)
	cluster.ingle("data", "verify").succeeded(t)
}

// As docs/cluster-data.md has it.
func TestClusterIsRestoredFromADumpOfItsDatabase(t *testing.T) {
	t.Parallel()
	cluster, folder := newCluster(t), newFullFolder(t)
	cluster.ingle("data", "migrate", folder.path).succeeded(t)
	node := cluster.startNode(t, "a")
	schema, dump := psql(t, cluster.postgres, "SELECT current_schema()"), filepath.Join(t.TempDir(), "ingle.dump")
	tool := func(name string, arguments ...string) {
		program := filepath.Join(os.Getenv("INGLE_TEST_POSTGRES_BIN"), name)
		runCommand(exec.Command(program, append(arguments, "--dbname", cluster.postgres)...)).succeeded(t)
	}
	tool("pg_dump", "--format", "custom", "--schema", schema, "--file", dump)
	ingleWithToken(folder.admin, "pin", "delete", "kept", "--server", node.url).succeeded(t)
	ingleWithToken(folder.admin, "binary", "delete", shopBuild, "--server", node.url).succeeded(t)
	node.kill()
	psql(t, cluster.postgres, "DROP SCHEMA "+schema+" CASCADE")
	tool("pg_restore", "--single-transaction", dump)
	cluster.ingle("data", "verify").succeeded(t)
	folder.expectServedBy(t, cluster.startNode(t, "b"))
}

func TestClusterVerifyNamesEachLostObject(t *testing.T) {
	t.Parallel()
	cluster, folder := newCluster(t), newFullFolder(t)
	cluster.ingle("data", "migrate", folder.path).succeeded(t)
	prefix := strings.TrimPrefix(cluster.s3, "s3://") + "/" + psql(t, cluster.postgres, "SELECT encode(cluster, 'escape') FROM bucket")
	lost := strings.Fields(psql(t, cluster.postgres, "SELECT min(encode(name, 'escape')) FROM objects GROUP BY substr(name, 1, 5)"))
	for _, object := range lost {
		remove := exec.Command("curl", "--disable", "--fail", "--silent", "--noproxy", "*", "--config", "-", "--request", "DELETE",
			"--aws-sigv4", "aws:amz:us-east-1:s3", "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD", cluster.endpoint+"/"+prefix+"/"+object)
		remove.Stdin = strings.NewReader(os.ExpandEnv("user = $AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY"))
		runCommand(remove).succeeded(t)
	}
	verdict := cluster.ingle("data", "verify")
	verdict.endedWith(t, 3, "faults")
	expectEqual(t, "kinds of objects", len(lost), 3)
	for _, object := range lost {
		expectMatch(t, []byte(verdict.errors), regexp.QuoteMeta(object))
	}
}

func TestClusterTokensAreManagedInItsDatabase(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t)
	nodes := []*process{cluster.startNode(t, "a"), cluster.startNode(t, "b")}
	token := printedToken(t, ingle("token", "create", "ci", "--scope", "submit", "--postgres", cluster.postgres))
	config := writeFile(t, "ingle.yaml", []byte(fmt.Sprintf("cluster: {postgres: %q, s3: %q}", cluster.postgres, cluster.s3)))
	expectMatch(t, ingle("token", "list", "--config", config).succeeded(t), `submit .* ci\n$`)
	ingle("token", "list", "--config", config, "--data", t.TempDir()).refusedWith(t, 2, "give one of")
	push := []string{"push", writeFile(t, "cpu.pb", bareShop(7)), "--service", "shop", "--server"}
	for _, node := range nodes {
		ingle(append(push, node.url)...).endedWith(t, 3, "needs a token")
		ingleWithToken(token, append(push, node.url)...).succeeded(t)
	}
	cluster.ingle("token", "revoke", "ci").succeeded(t)
	for _, node := range nodes {
		ingleWithToken(token, append(push, node.url)...).endedWith(t, 3, "was revoked")
	}
}

func TestClusterNodesShareLNTRuns(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t)
	a, b := cluster.startNode(t, "a"), cluster.startNode(t, "b")
	run, profile := a.addBlob(t, version2Blob(9, smallFunction))
	b.checkCode(t, profile, smallFunction)
	a.checkCode(t, profile, smallFunction)
	a.checkExpansions(t, 0)
	b.lnt("DELETE", run, nil).has(t, 204)
	a.lntGet(profile+"/functions").has(t, 404)
	expectEqual(t, "listed objects", psql(t, cluster.postgres, "SELECT count(*) FROM objects WHERE uses > 0"), "0")
}
