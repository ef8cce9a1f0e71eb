package e2e

import (
	"crypto/rand"
	"encoding/hex"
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
	"testing"
)

// A testCluster is a schema and a prefix of its own on the servers that ./dev test cluster starts.
type testCluster struct {
	postgres, s3, endpoint string
}

func psql(t *testing.T, database, script string) string {
	t.Helper()
	program := filepath.Join(os.Getenv("INGLE_TEST_POSTGRES_BIN"), "psql")
	return strings.TrimSpace(string(runCommand(exec.Command(program, "-XAtq", "-c", script, database)).succeeded(t)))
}

func newCluster(t *testing.T) testCluster {
	t.Helper()
	server := os.Getenv("INGLE_TEST_POSTGRES")
	if server == "" {
		t.Skip("./dev test cluster runs this")
	}
	// With no endpoint, a node would turn to Amazon's.
	if endpoint := os.Getenv("AWS_ENDPOINT_URL"); !isLoopback(endpoint) {
		t.Fatalf("AWS_ENDPOINT_URL must be a loopback address, not %q", endpoint)
	}
	random := make([]byte, 8)
	must(rand.Read(random))
	name := "e2e_" + hex.EncodeToString(random)
	psql(t, server, "CREATE SCHEMA "+name)
	t.Cleanup(func() { psql(t, server, "DROP SCHEMA "+name+" CASCADE") })
	return testCluster{
		postgres: server + "?options=-csearch_path%3D" + name,
		s3:       os.Getenv("INGLE_TEST_S3") + "/" + name,
		endpoint: os.Getenv("AWS_ENDPOINT_URL"),
	}
}

func isLoopback(endpoint string) bool {
	address, err := url.Parse(endpoint)
	return err == nil && net.ParseIP(address.Hostname()).IsLoopback()
}

// commandLine is what follows `env` to run ingle against the cluster.
func (c testCluster) commandLine(arguments ...string) []string {
	if !isLoopback(c.endpoint) { // For a cluster that newCluster did not make.
		panic(fmt.Sprintf("AWS_ENDPOINT_URL must be a loopback address, and is %q", c.endpoint))
	}
	variables := []string{"INGLE_POSTGRES=" + c.postgres, "INGLE_S3=" + c.s3, "AWS_ENDPOINT_URL=" + c.endpoint, "AWS_ENDPOINT_URL_S3=" + c.endpoint}
	return append(append(variables, ingleBinary()), arguments...)
}

func (c testCluster) ingle(arguments ...string) outcome {
	return runCommand(exec.Command("env", c.commandLine(arguments...)...))
}

func (c testCluster) startNode(t *testing.T, name string, flags ...string) *process {
	t.Helper()
	serve := []string{"serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--node-name", name}
	return start(t, "env", c.commandLine(append(serve, flags...)...)...)
}

// behindValves is the same cluster, as reached through a valve for each back end.
func (c testCluster) behindValves(t *testing.T) (reached testCluster, postgres, s3 *valve) {
	database, endpoint := must(url.Parse(c.postgres)), must(url.Parse(c.endpoint))
	postgres, s3 = newValve(t, database.Host), newValve(t, endpoint.Host)
	database.Host, endpoint.Host = postgres.Addr().String(), s3.Addr().String()
	return testCluster{database.String(), c.s3, endpoint.String()}, postgres, s3
}

type flow int

const (
	passing flow = iota
	hanging      // Bytes wait, as for a paused server.
	closing      // Each connection is closed, as by a server that is down.
)

// A valve passes TCP connections on to a server.
type valve struct {
	net.Listener
	changed *sync.Cond // Its lock guards the next two.
	flow    flow
	clients []net.Conn
}

func newValve(t *testing.T, server string) *valve {
	v := &valve{Listener: must(net.Listen("tcp", "127.0.0.1:0")), changed: sync.NewCond(new(sync.Mutex))}
	t.Cleanup(func() {
		check(v.Close())
		v.set(closing)
	})
	go func() {
		for client, err := v.Accept(); err == nil; client, err = v.Accept() {
			go v.serve(client, server)
		}
	}()
	return v
}

func (v *valve) set(next flow) {
	v.changed.L.Lock()
	defer v.changed.L.Unlock()
	v.flow = next
	v.changed.Broadcast()
	if next == closing {
		for _, client := range v.clients {
			_ = client.Close()
		}
		v.clients = nil
	}
}

func (v *valve) serve(client net.Conn, address string) {
	defer client.Close()
	v.changed.L.Lock()
	v.clients = append(v.clients, client)
	v.changed.L.Unlock()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go v.pump(server, client)
	v.pump(client, server)
}

func (v *valve) pump(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	for buffer := make([]byte, 64<<10); ; {
		size, err := from.Read(buffer)
		if !v.awaitPassing() || err != nil {
			return
		}
		if _, err := to.Write(buffer[:size]); err != nil {
			return
		}
	}
}

func (v *valve) awaitPassing() bool {
	v.changed.L.Lock()
	defer v.changed.L.Unlock()
	for v.flow == hanging {
		v.changed.Wait()
	}
	return v.flow == passing
}

type clusterReport struct {
	Nodes []struct {
		Name, Role string
		Self       bool
	}
	Leases []struct {
		Name, Node string
		Epoch      int
	}
}

// holderOf names the node that holds a lease, or nothing.
func (p *process) holderOf(t *testing.T, lease string) string {
	t.Helper()
	for _, each := range decode[clusterReport](p.patientGet(t, api("cluster"))).Leases {
		if each.Name == lease {
			return each.Node
		}
	}
	return ""
}

// patientGet tries again after status 503, as after a pause of the node.
func (p *process) patientGet(t *testing.T, path string) (body []byte) {
	t.Helper()
	var status int
	eventually(t, path, func() bool {
		status, body = statusAndBody(http.Get(p.url + path))
		return status != http.StatusServiceUnavailable
	})
	if status != http.StatusOK {
		t.Fatalf("GET %s: status %d: %s", path, status, body)
	}
	return body
}
