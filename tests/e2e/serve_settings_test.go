package e2e

// What a server makes of its surroundings and its settings as it starts.

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
)

// The control groups are files in a mount namespace of the server's own, so nothing is really capped.
func TestAContainersMemoryLimitLowersTheDefaults(t *testing.T) {
	t.Parallel()
	const mount = "mount -t tmpfs none /sys/fs/cgroup"
	if exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", mount).Run() != nil {
		t.Skip("this user may not make a mount namespace")
	}
	script := mount + ` && cd /sys/fs/cgroup && mkdir memory &&
		echo 536870912 | tee memory.max >memory/memory.limit_in_bytes && exec "$@"`
	server := start(t, "unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh",
		ingleBinary(), "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0")

	host := strings.TrimPrefix(server.url, "http://")
	connection := must(net.Dial("tcp", host))
	defer connection.Close()
	must(fmt.Fprintf(connection, "POST /api/v1/binaries HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n", host, 200<<20))
	answer := must(http.ReadResponse(bufio.NewReader(connection), nil))
	defer answer.Body.Close()
	if text := string(must(io.ReadAll(answer.Body))); answer.StatusCode != 413 || !strings.Contains(text, "134217728") {
		t.Errorf("a binary of over a quarter of the limit got status %d: %s", answer.StatusCode, text)
	}
}

func TestARetentionOfMinutesIsPointedOut(t *testing.T) {
	t.Parallel()
	for retention, isWarned := range map[string]bool{"3m": true, "90d": false} {
		server := startServer(t, t.TempDir(), "--retention", retention)
		server.kill()
		if log := server.Stderr.(*bytes.Buffer).String(); strings.Contains(log, "m means minutes") != isWarned {
			t.Errorf("with %s the server logged: %s", retention, log)
		}
	}
}
