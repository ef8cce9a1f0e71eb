package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

func TestAnOpenServerRefusesForeignNamesAndPages(t *testing.T) {
	t.Parallel()
	allowed := writeFile(t, "ingle.yaml", []byte("access: {allow_hosts: [ingle.example]}"))
	server := startServer(t, t.TempDir(), "--config", allowed, "--allow-host", "https://Proxy.example:8443/ingle")
	own := server.url
	for _, c := range []struct {
		want    string
		headers []string
	}{
		{"^200", nil},
		{"^200", []string{"Host", "localhost:1", "Origin", "http://localhost:1"}},
		{"^200", []string{"Host", "[::1]:4040"}},
		{"^200", []string{"Host", "INGLE.example"}},
		{"^200", []string{"Origin", own, "Sec-Fetch-Site", "same-origin"}},
		// Behind proxies that put the server's own address in Host.
		{"^200", []string{"Origin", "https://tools.example", "Sec-Fetch-Site", "same-origin"}},
		{"^200", []string{"Origin", "http://tools.example", "X-Forwarded-Host", "tools.example"}},
		{"^200", []string{"Origin", "http://proxy.example"}},
		{"^403.*shop.example.*--allow-host", []string{"Host", "shop.example:4040", "Origin", "http://shop.example:4040", "Authorization", "Bearer any"}},
		{"^403", []string{"Host", "localhost.shop.example", "X-Forwarded-Host", "localhost"}},
		{"^403.*another site", []string{"Origin", "http://shop.example"}},
		{"^403.*another site", []string{"Origin", "http://127.0.0.1:1"}},
		{"^403.*another site", []string{"Origin", "null"}},
		{"^403.*another site", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "image"}},
	} {
		server.ask("POST", ingestDoor.path, []byte("main 1\n"), c.headers...).is(t, c.want)
		for _, path := range []string{"/", "/metrics", api("services")} {
			server.ask("GET", path, nil, c.headers...).is(t, c.want)
		}
	}
	link := []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}
	server.ask("GET", "/", nil, link...).is(t, "^200")
	server.ask("POST", ingestDoor.path, []byte("main 1\n"), link...).is(t, "^403")
}

func TestOnAClosedServerOnlyAnonymousReadingNeedsAKnownName(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	token := "Bearer " + createToken(t, data, "ci", "submit")
	server := startServer(t, data)
	server.ask("GET", "/", nil, "Host", "shop.example").is(t, "^200")
	server.ask("GET", api("services"), nil, "Host", "shop.example").is(t, "^401.*--allow-host")
	server.ask("GET", api("services"), nil, "Origin", "http://shop.example").is(t, "^403")
	server.ask("POST", ingestDoor.path, []byte("main 1\n"), "Host", "shop.example", "Origin", "http://tools.example", "Authorization", token).is(t, "^200")
}

// The address is reserved for documentation and no machine has it, so what passes the check then fails to listen.
func TestListeningBeyondLoopbackTakesATokenOrAFlag(t *testing.T) {
	t.Parallel()
	const address, passed = "203.0.113.77:4040", "cannot listen on 203.0.113.77:4040"
	if content, _ := os.ReadFile("/proc/sys/net/ipv4/ip_nonlocal_bind"); bytes.HasPrefix(content, []byte("1")) {
		t.Skip("this machine may listen on any address")
	}
	data := t.TempDir()
	serve := func(flags ...string) outcome { return ingle(append([]string{"serve", "--data", data}, flags...)...) }
	serve("--listen", address).refusedWith(t, 2, "`ingle token create NAME --scope admin --data DIR`, or give --open")
	serve("--config", writeFile(t, "ingle.yaml", []byte("server: {listen: '"+address+"'}"))).refusedWith(t, 2, "--open")
	serve("--listen", address, "--open").refusedWith(t, 3, passed)
	serve("--listen", address, "--config", writeFile(t, "ingle.yaml", []byte("access: {open: true}"))).refusedWith(t, 3, passed)
	serve("--listen", address, "--anonymous-read", "off").refusedWith(t, 3, passed)
	createToken(t, data, "ana", "admin")
	serve("--listen", address).refusedWith(t, 3, passed)
	ingle("token", "revoke", "ana", "--data", data).succeeded(t)
	serve("--listen", address).refusedWith(t, 3, passed)
	startServer(t, data).ask("POST", ingestDoor.path, []byte("main 1\n")).is(t, "^401")

	agent := []string{"agent", "--server", startServer(t, t.TempDir()).url, "--spool", t.TempDir(), "--listen", address}
	ingle(agent...).refusedWith(t, 2, "give --open")
	ingle(append(agent, "--open")...).refusedWith(t, 3, passed)
	view := []string{"view", writeFile(t, "cpu.pb", oneSample("cpu", "main", 1)), "--no-open", "--listen", address}
	ingle(view...).refusedWith(t, 2, "give --share")
	ingle(append(view, "--share")...).refusedWith(t, 3, passed)
}

// The server and curl are in a network of their own, which has no way out.
func TestAServerOnANetworkAnswersByItsAddressAndAsksForTokens(t *testing.T) {
	t.Parallel()
	const network = "PATH=$PATH:/usr/sbin; ip link set lo up && ip address add 203.0.113.77/32 dev lo"
	if exec.Command("unshare", "--map-root-user", "--net", "sh", "-c", network).Run() != nil {
		t.Skip("this user may not make a network namespace")
	}
	data := t.TempDir()
	server := start(t, "unshare", "--map-root-user", "--net", "sh", "-c", network+` && exec "$@"`, "sh",
		ingleBinary(), "serve", "--data", data, "--listen", "203.0.113.77:4040", "--open")
	upload := func(header string) string {
		return runCommand(exec.Command("nsenter", "--target", fmt.Sprint(server.Process.Pid), "--user", "--net",
			"--preserve-credentials", "curl", "--silent", "--noproxy", "*", "--output", os.DevNull, "--write-out", "%{http_code}",
			"--header", header, "--data-binary", "main 1", "http://203.0.113.77:4040"+ingestDoor.path)).output
	}
	expectEqual(t, "an upload to the open server", upload("Accept: */*"), "200")
	expectEqual(t, "one from a foreign page", upload("Origin: http://shop.example"), "403")
	token := createToken(t, data, "ci", "submit")
	expectEqual(t, "one without the token", upload("Accept: */*"), "401")
	expectEqual(t, "one with it", upload("Authorization: Bearer "+token), "200")
}
