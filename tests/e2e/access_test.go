package e2e

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func ingleWithToken(token string, arguments ...string) outcome {
	command := exec.Command(ingleBinary(), arguments...)
	command.Env = append(os.Environ(), "INGLE_TOKEN="+token)
	return runCommand(command)
}

func printedToken(t *testing.T, made outcome) string {
	t.Helper()
	token := strings.TrimSuffix(string(made.succeeded(t)), "\n")
	if !regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString(token) || strings.Contains(made.errors, token) {
		t.Fatalf("got %+v, want only a token on standard output", made)
	}
	return token
}

func createToken(t *testing.T, data, name, scope string) string {
	t.Helper()
	return printedToken(t, ingle("token", "create", name, "--scope", scope, "--data", data))
}

// beginUpload sends the head of an upload, and leaves the body to the caller.
func beginUpload(t *testing.T, server *process, length int, headers ...string) (io.Writer, func() *http.Response) {
	connection := must(net.Dial("tcp", strings.TrimPrefix(server.url, "http://")))
	t.Cleanup(func() { connection.Close() })
	check(connection.SetDeadline(time.Now().Add(patience)))
	must(fmt.Fprintf(connection, "POST /ingest?name=shop HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n%s\r\n\r\n",
		length, strings.Join(append(headers, "Expect: 100-continue"), "\r\n")))
	reader := bufio.NewReader(connection)
	return connection, func() *http.Response { return must(http.ReadResponse(reader, nil)) }
}

func TestTokensOnAFolderAndThroughTheServer(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := startServer(t, data)
	file := writeFile(t, "cpu.pb", oneSample("cpu", "main", 7))
	push := []string{"push", file, "--server", server.url, "--service", "shop"}
	makeCI := []string{"token", "create", "ci", "--scope", "submit", "--server", server.url}
	ingleWithToken("anything", push...).succeeded(t)
	ingle(makeCI...).refusedWith(t, 2, "the first token is made on the server's machine")

	admin := createToken(t, data, "ana", "admin")
	ingle(makeCI...).refusedWith(t, 3, "needs a token with the scope admin; set INGLE_TOKEN")
	ci := printedToken(t, ingleWithToken(admin, makeCI...))
	ingleWithToken(admin, makeCI...).refusedWith(t, 2, `there is a token "ci"`)
	ingleWithToken(ci+"\n", push...).succeeded(t)
	ingleWithToken(ci, "pin", "create", "p", "shop", "--server", server.url).
		refusedWith(t, 3, `needs the scope triage, and the token "ci" has only submit`)
	if all := ingle(append(push, file, file)...); all.status != 3 || strings.Count(all.errors, "INGLE_TOKEN") != 1 {
		t.Errorf("push should stop at the first denial: %+v", all)
	}

	mistake := ingleWithToken(admin, "token", "revoke", ci, "--server", server.url)
	mistake.refusedWith(t, 2, "looks like a token")
	ingleWithToken(admin, "token", "revoke", "ci", "--server", server.url).succeeded(t)
	revoked := ingleWithToken(ci, "services", "--server", server.url)
	revoked.refusedWith(t, 3, "was revoked")
	local := ingle("token", "list", "--data", data, "--format", "json").succeeded(t)
	remote := ingleWithToken(admin, "token", "list", "--server", server.url, "--format", "json").succeeded(t)
	if !bytes.Equal(local, remote) || strings.Count(string(local), `"revoked":null`) != 1 {
		t.Errorf("listed %s and %s", local, remote)
	}

	ingle("token", "revoke", "ana", "--data", data).succeeded(t)
	ingleWithToken(admin, "services", "--server", server.url).refusedWith(t, 3, "was revoked")
	server.kill()
	if strings.Contains(fmt.Sprint(server.Stderr, mistake, revoked, string(local)), ci) {
		t.Error("a token was printed again")
	}
	backup := filepath.Join(t.TempDir(), "backup")
	ingle("data", "backup", backup, "--data", data).succeeded(t)
	if status, _ := statusAndBody(startServer(t, backup).upload("shop", nil)); status != 401 {
		t.Errorf("with every token revoked, an upload got status %d", status)
	}
}

func TestOneBackupHoldsTokensRunsAndBinaries(t *testing.T) {
	t.Parallel()
	data, backup, restored := t.TempDir(), t.TempDir(), t.TempDir()
	server := startServer(t, data)
	_, profile := server.addBlob(t, version2Blob(9, smallFunction))
	ci, gone := createToken(t, data, "ci", "submit"), createToken(t, data, "gone", "admin")
	ingle("token", "revoke", "gone", "--data", data).succeeded(t)
	ingleWithToken(ci, "binary", "upload", nativeFile("gcc"), "--server", server.url).succeeded(t)
	ingle("data", "backup", backup, "--data", data).succeeded(t)
	ingle("data", "restore", backup, "--data", restored).succeeded(t)

	server = startServer(t, restored)
	server.checkCode(t, profile, smallFunction)
	remove := []string{"binary", "delete", shopBuild, "--server", server.url}
	ingle(remove...).refusedWith(t, 3, "needs a token")
	ingleWithToken(gone, remove...).refusedWith(t, 3, "was revoked")
	ingleWithToken(ci, "push", writeFile(t, "cpu.pb", bareShop(7)), "--service", "shop", "--server", server.url).succeeded(t)
	expectEqual(t, "hottest", server.top(t, shopSelector, "cpu").Functions[0].Name, shopSquare)
}

func TestReadingCanNeedAToken(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "new")
	ingle("token", "list", "--data", data).refusedWith(t, 3, "no data folder")
	reader := createToken(t, data, "reader", "read")
	config := writeFile(t, "ingle.yaml", []byte("access:\n  anonymous_read: false\n"))
	server := startServer(t, data, "--config", config)
	top := []string{"top", "{}", "--server", server.url}
	ingle(top...).refusedWith(t, 3, "needs a token with the scope read")
	ingleWithToken(reader, top...).succeeded(t)
	server.get(t, "/ready")
	server.kill()
	startServer(t, data, "--config", config, "--anonymous-read", "on").top(t, "{}", "cpu")
}

func TestCredentialsAreCheckedBeforeAndAfterABody(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	header := "Authorization: Bearer " + createToken(t, data, "ci", "submit")
	server := startServer(t, data)
	_, answer := beginUpload(t, server, 1<<30)
	if refusal := answer(); refusal.StatusCode != 401 || refusal.Header.Get("WWW-Authenticate") != "Bearer" {
		t.Errorf("with no token: %+v", refusal)
	}
	if _, answer = beginUpload(t, server, 1, header, header); answer().StatusCode != 400 {
		t.Error("two credentials were not refused")
	}

	profile := oneSample("cpu", "main", 7)
	body, answer := beginUpload(t, server, len(profile), header)
	if status := answer().StatusCode; status != 100 {
		t.Fatalf("with a token: status %d", status)
	}
	ingle("token", "revoke", "ci", "--data", data).succeeded(t)
	must(body.Write(profile))
	if status := answer().StatusCode; status != 401 || server.top(t, "{}", "cpu").Profiles != 0 {
		t.Errorf("an upload that was under way at the revocation got status %d", status)
	}
}

func TestUploadsGoOnWhileTokensChange(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	token := createToken(t, data, "ci", "submit")
	server := startServer(t, data)
	var senders sync.WaitGroup
	done := make(chan struct{})
	sent := make([]int, 4)
	for i := range sent {
		senders.Add(1)
		go func(i int) {
			defer senders.Done()
			for ; ; sent[i]++ {
				select {
				case <-done:
					return
				default:
				}
				profile := oneSample("cpu", fmt.Sprint("f", i, "_", sent[i]), 1)
				request := must(http.NewRequest("POST", server.url+"/ingest?name=shop", bytes.NewReader(profile)))
				request.Header.Set("Authorization", "Bearer "+token)
				if status, body := statusAndBody(http.DefaultClient.Do(request)); status != 200 {
					t.Errorf("status %d: %s", status, body)
					return
				}
			}
		}(i)
	}
	for i := 0; i < 3; i++ {
		createToken(t, data, "passing", "read")
		ingle("token", "revoke", "passing", "--data", data).succeeded(t)
	}
	close(done)
	senders.Wait()
	if report := server.top(t, "{}", "cpu"); int(report.Total) != sent[0]+sent[1]+sent[2]+sent[3] {
		t.Errorf("stored %v of %v", report.Total, sent)
	}
}

// It sets the environment, so it cannot run in parallel.
func TestADeniedAgentKeepsItsProfiles(t *testing.T) {
	data, spool := t.TempDir(), t.TempDir()
	reader, submitter := createToken(t, data, "reader", "read"), createToken(t, data, "agent", "submit")
	server := startServer(t, data)
	target := startCountingTarget(t)
	t.Setenv("INGLE_TOKEN", reader)
	agent := startForwarding(t, server.url, spool, target.url)
	target.awaitScrapes(t, 4)
	last := target.freeze(t, agent)
	eventually(t, "the denial", func() bool { return bytes.Contains(agent.get(t, api("targets")), []byte("only read")) })
	check(agent.Process.Signal(syscall.SIGTERM))
	check(agent.Wait())
	if log := fmt.Sprint(agent.Stderr); !strings.Contains(log, "set INGLE_TOKEN") || strings.Contains(log, reader) {
		t.Errorf("the agent logged: %s", log)
	}

	t.Setenv("INGLE_TOKEN", submitter)
	expectLastDeltas(t, startForwarding(t, server.url, spool, target.url), server, 1, last)
}
