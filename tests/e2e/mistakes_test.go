package e2e

// What newcomers get wrong first. Each message must name the cure.

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func answering(t *testing.T, status int) string {
	return serveTarget(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }).URL
}

func TestAFailedScrapeNamesTheCure(t *testing.T) {
	t.Parallel()
	bare := answering(t, http.StatusNotFound)
	server := startServer(t, t.TempDir(), "--scrape-interval", "200ms",
		"--scrape", "bare="+bare,
		"--scrape", "locked="+answering(t, http.StatusUnauthorized),
		"--scrape", "plain="+strings.Replace(bare, "http:", "https:", 1))
	server.awaitErrors(t, map[string]string{
		"bare":   "must import net/http/pprof",
		"locked": "basic_auth or authorization",
		"plain":  "does not speak TLS; try http://",
	})
	ingle("serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--scrape", "shop="+bare+"/debug/pprof/profile?seconds=30").
		refusedWith(t, 2, "give the address of the process, "+bare+"\n")
}

func TestAWrongServerAddressNamesTheCure(t *testing.T) {
	t.Parallel()
	certificate, key := selfSignedCertificate()
	secure := startServer(t, t.TempDir(), "--tls-cert", writeFile(t, "cert.pem", certificate), "--tls-key", writeFile(t, "key.pem", key))
	withPath := startServer(t, t.TempDir()).url + "/ingest"
	for address, words := range map[string]string{
		withPath: "check the path in the server's address",
		strings.TrimPrefix(secure.url, "https://"):     "use https://",
		answering(t, http.StatusNotFound):              "this is no Ingle server",
		answering(t, http.StatusMovedPermanently):      "this is a redirect",
		answering(t, http.StatusRequestEntityTooLarge): "must allow larger bodies",
		answering(t, http.StatusBadGateway):            "a proxy has no answer",
	} {
		ingle("services", "--server", address).refusedWith(t, 3, words)
	}
	agent := startForwarding(t, withPath, t.TempDir(), serveTarget(t, contended()).URL)
	eventually(t, "the agent to blame the path", func() bool {
		return strings.Contains(string(agent.get(t, api("targets"))), "check the path in the server's address")
	})
}

func TestAMisplacedSettingNamesItsPlace(t *testing.T) {
	t.Parallel()
	for text, words := range map[string]string{
		"storage:\nretention: 3d\n":       "that key goes under storage;",
		"memory: 1GiB\n":                  "that key goes under binaries or under storage;",
		"global:\n  scrape_configs: []\n": "that key goes at the top level;",
	} {
		ingle("serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--config", writeFile(t, "ingle.yaml", []byte(text))).
			refusedWith(t, 2, words)
	}
}

func TestAMisspeltServiceIsCorrectedWithinItsTenant(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	ingle("push", writeFile(t, "cpu.pb", oneSample("cpu", "main", 7)), "--service", "shop", "--server", server.url).succeeded(t)
	for _, c := range []struct{ tenant, selector, ending string }{
		{"", `{service_name="shopp"}`, `there is no service "shopp"; did you mean shop?`},
		{"other", `{service_name="shopp"}`, `there is no service "shopp"`},
		{"", `{service_name="shop",node="n9"}`, "Z"}, // The range's end, and no advice.
	} {
		got := ingleWith([]string{"INGLE_TENANT=" + c.tenant}, "top", c.selector, "--server", server.url)
		if !strings.HasSuffix(got.errors, c.ending+"\n") {
			t.Errorf("%+v: the warning is %q", c, got.errors)
		}
	}
}

func TestAChangeThatTakesARestartIsNamed(t *testing.T) {
	forServerAndAgent(t, func(t *testing.T, command string) {
		d := startDiscoverer(t, command, "limits: {max_targets: 9, max_connections: 99}\n")
		d.reload(t, "limits:\n  max_connections: 99\n  max_targets: 9\naccess: {allow_hosts: ingle.test}\n", "ok")
		check(d.Process.Signal(syscall.SIGTERM))
		check(d.Wait())
		if log := d.log.String(); !strings.Contains(log, "it takes a restart to change access.allow_hosts\n") {
			t.Errorf("the log is %s", log)
		}
	})
}

func TestPushingAnOlderFileSaysHowToFindIt(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	file := writeFile(t, "cpu.pb", append(oneSample("cpu", "main", 7), number(9, uint64(time.Now().Add(-72*time.Hour).UnixNano()))...))
	_, from, _ := strings.Cut(ingle("push", file, "--service", "shop", "--server", server.url).errors, "with --from ")
	ingle("top", "shop", "--from", strings.TrimSpace(from), "--server", server.url).succeeded(t)
}

func TestAWrongFolderOrFlagIsNamed(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	createToken(t, data, "ana", "admin")
	check(os.Remove(filepath.Join(data, "head.db")))
	ingle("data", "verify", data).refusedWith(t, 3, "head.db is missing or empty")
	ingle("data", "verify", filepath.Join(data, "nope")).refusedWith(t, 3, "it does not exist")
	ingle("top", "cpu.pb", "--type", "cpu", "--type", "wall").refusedWith(t, 2, "--type may be given only once")
}

func TestABackupIsNoMoreOpenThanItsOriginal(t *testing.T) {
	t.Parallel()
	data, backup := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	startServer(t, data)
	check(os.Chmod(data, 0o700))
	if result := ingle("data", "backup", backup, "--data", data); result.status != 0 {
		t.Fatalf("got %+v", result)
	}
	expectEqual(t, "the mode", must(os.Stat(backup)).Mode().Perm(), 0o700)
}

func TestAnotherUsersFolderNamesItsOwner(t *testing.T) {
	// Not parallel: a process started meanwhile could inherit the copy while it is open, and keep it from running.
	if os.Geteuid() != 0 {
		t.Skip("only root can act as two users")
	}
	const nobody = 65534
	folder := must(os.MkdirTemp("", "ingle-test-"))
	defer os.RemoveAll(folder)
	check(os.Chmod(folder, 0o755))
	data, program := filepath.Join(folder, "data"), filepath.Join(folder, "ingle")
	check(os.WriteFile(program, must(os.ReadFile(ingleBinary())), 0o755))
	createToken(t, data, "ana", "admin")
	check(os.Chmod(data, 0o755))
	expectRefusal := func(arguments ...string) {
		t.Helper()
		command := exec.Command(program, append(arguments, "--data", data)...)
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		runCommand(command).refusedWith(t, 3, "it belongs to the user root, so run this as root")
	}
	expectRefusal("serve", "--listen", "127.0.0.1:0")
	expectRefusal("token", "list")
	expectRefusal("data", "verify")
	check(os.Chmod(data, 0o750)) // As the package has it.
	expectRefusal("data", "backup", filepath.Join(folder, "backup"))
	check(os.Chown(data, nobody, nobody)) // As after `sudo ingle token create` in a service's empty folder.
	expectRefusal("serve", "--listen", "127.0.0.1:0")
}
