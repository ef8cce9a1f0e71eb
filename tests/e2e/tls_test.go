package e2e

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func ingleWith(environment []string, arguments ...string) outcome {
	command := exec.Command(ingleBinary(), arguments...)
	command.Env = append(os.Environ(), environment...)
	return runCommand(command)
}

func trusting(certificate []byte) *tls.Config {
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM(certificate)
	return &tls.Config{RootCAs: authorities}
}

func clientTrusting(certificate []byte) *http.Client {
	return &http.Client{Timeout: patience, Transport: &http.Transport{TLSClientConfig: trusting(certificate)}}
}

func TestTLSWithAPrivateAuthority(t *testing.T) {
	t.Parallel()
	certificate, key := selfSignedCertificate()
	data, authority := t.TempDir(), writeFile(t, "ca.pem", certificate)
	// Both in one file, as Windows saves it.
	both := writeFile(t, "both.pem", []byte("\uFEFF"+strings.ReplaceAll(string(certificate)+string(key), "\n", "\r\n")))
	server := startServer(t, data, "--tls-cert", both, "--tls-key", both)
	environment := []string{"INGLE_SERVER=" + server.url, "INGLE_TOKEN=" + createToken(t, data, "ci", "submit")}
	push := []string{"push", writeFile(t, "cpu.pb", oneSample("cpu", "main", 7)), "--service", "shop"}
	ingleWith(environment, "services").refusedWith(t, 3, "INGLE_CA_FILE")
	ingleWith(append(environment, "INGLE_CA_FILE=gone.pem"), push...).refusedWith(t, 2, "INGLE_CA_FILE: cannot read gone.pem")
	environment = append(environment, "INGLE_CA_FILE="+authority)
	ingleWith(environment, push...).succeeded(t)
	expectEqual(t, "total", decode[topReport](ingleWith(environment, "top", "{}", "--format", "json").succeeded(t)).Total, 7)

	// Many records each way, on a connection that is suspended in between.
	var stacks bytes.Buffer
	for i := 0; i < 30000; i++ {
		fmt.Fprintf(&stacks, "main;function_number_%05d 1\n", i)
	}
	client := clientTrusting(certificate)
	for i := 0; i < 2; i++ {
		status, body := statusAndBody(client.Post(server.url+api("convert", "format", "folded"), "", bytes.NewReader(stacks.Bytes())))
		if status != 200 || len(body) != stacks.Len() {
			t.Fatalf("status %d with %d of %d bytes: %.200s", status, len(body), stacks.Len(), body)
		}
	}

	old := trusting(certificate)
	old.MinVersion, old.MaxVersion = tls.VersionTLS10, tls.VersionTLS11
	if _, err := tls.Dial("tcp", strings.TrimPrefix(server.url, "https://"), old); err == nil {
		t.Error("TLS 1.1 was accepted")
	}

	target := startCountingTarget(t)
	agent := start(t, "env", append(environment, ingleBinary(), "agent", "--spool", t.TempDir(), "--listen", "127.0.0.1:0",
		"--scrape", "shop="+target.url, "--scrape-interval", "100ms")...)
	eventually(t, "a delivery", func() bool { return agent.measured(t, `ingle_forwarded_profiles_total{result="accepted"}`) > 0 })
}

func TestACertificateIsReloaded(t *testing.T) {
	t.Parallel()
	first, firstKey := selfSignedCertificate()
	second, secondKey := selfSignedCertificate()
	certFile, keyFile := writeFile(t, "cert.pem", first), writeFile(t, "key.pem", firstKey)
	config := writeFile(t, "ingle.yaml", []byte(fmt.Sprintf("server: {tls: {cert_file: %s, key_file: %s}}", certFile, keyFile)))
	server := startServer(t, t.TempDir(), "--config", config)
	connected := clientTrusting(first)
	reload := func(result string) {
		check(server.Process.Signal(syscall.SIGHUP))
		eventually(t, "the reload", func() bool {
			_, metrics := statusAndBody(connected.Get(server.url + "/metrics"))
			return bytes.Contains(metrics, []byte(`ingle_config_reloads_total{result="`+result))
		})
	}

	check(os.WriteFile(certFile, second, 0o644))
	reload("failed")
	statusAndBody(clientTrusting(first).Get(server.url + "/ready"))
	check(os.WriteFile(keyFile, secondKey, 0o644))
	reload("ok")
	statusAndBody(clientTrusting(second).Get(server.url + "/ready"))
	if _, err := clientTrusting(first).Get(server.url + "/ready"); err == nil {
		t.Error("a new connection got the old certificate")
	}
	check(server.Process.Signal(syscall.SIGTERM))
	check(server.Wait())
}

func TestEachTroubleWithACertificateGetsOneSentence(t *testing.T) {
	t.Parallel()
	certificate, key := selfSignedCertificate()
	_, otherKey := selfSignedCertificate()
	certFile, keyFile := writeFile(t, "cert.pem", certificate), writeFile(t, "key.pem", key)
	for words, files := range map[string][2]string{
		"needs both":           {certFile, ""},
		"cannot read gone.pem": {"gone.pem", keyFile},
		"holds no certificate": {keyFile, certFile},
		"holds no private key": {certFile, certFile},
		"is not that of":       {certFile, writeFile(t, "other.pem", otherKey)},
		"cut.pem is damaged":   {writeFile(t, "cut.pem", certificate[:200]), keyFile},
		"has a passphrase":     {certFile, writeFile(t, "locked.pem", bytes.ReplaceAll(key, []byte("EC PRIV"), []byte("ENCRYPTED PRIV")))},
	} {
		ingle("serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--tls-cert", files[0], "--tls-key", files[1]).refusedWith(t, 2, words)
	}
}
