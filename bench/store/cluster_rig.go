package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A rig is an embedded server beside the nodes of a cluster, on the servers that scripts/backends.sh has started.
type rig struct {
	options
	folder       string
	embedded     *server
	nodes        []*server
	postgres, s3 int // The ids of their processes.
}

// With no endpoint a node would turn to AWS itself.
func checkLoopback(endpoint string) error {
	if address, err := url.Parse(endpoint); err == nil {
		if host, err := netip.ParseAddr(address.Hostname()); err == nil && host.IsLoopback() {
			return nil
		}
	}
	return fmt.Errorf("AWS_ENDPOINT_URL must be a loopback address, and is %q", endpoint)
}

func pidIn(file string) (int, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return 0, err
	}
	first, _, _ := strings.Cut(string(text), "\n")
	return strconv.Atoi(first)
}

// start must be followed by stop, even if it fails.
func (g *rig) start() (err error) {
	if g.postgres, err = pidIn(filepath.Join(g.backends, "postgres/data/postmaster.pid")); err != nil {
		return err
	}
	if g.s3, err = pidIn(filepath.Join(g.backends, "s3/pid")); err != nil {
		return err
	}
	g.embedded = g.newServer(filepath.Join(g.folder, "embedded"))
	if err := g.embedded.start(); err != nil {
		return err
	}
	for range g.options.nodes {
		node, err := g.newNode()
		if err != nil {
			return err
		}
		g.nodes = append(g.nodes, node)
		if err := node.start(); err != nil {
			return err
		}
	}
	return nil
}

func (g *rig) stop() {
	for _, s := range append(g.nodes, g.embedded) {
		if s != nil {
			s.stop()
		}
	}
}

// The search for findings is off. It would add the same time to both sides, and so flatter their ratio.
func (g *rig) newServer(data string, flags ...string) *server {
	return &server{program: g.ingle, data: data, isIngle: true, flags: append(flags, "--findings", "off")}
}

// newNode has an empty cache, and is not started yet.
func (g *rig) newNode() (*server, error) {
	if err := checkLoopback(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))); err != nil {
		return nil, err
	}
	data, err := os.MkdirTemp(g.folder, "node-")
	if err != nil {
		return nil, err
	}
	config := filepath.Join(data, "ingle.yaml")
	settings := fmt.Sprintf("cluster: {postgres: %q, s3: %q}", os.Getenv("INGLE_TEST_POSTGRES"), os.Getenv("INGLE_TEST_S3"))
	return g.newServer(data, "--config", config), os.WriteFile(config, []byte(settings), 0o600)
}

// holder is the node that does the upkeep.
func (g *rig) holder() (*server, error) {
	for _, node := range g.nodes {
		if held, _ := (ingleAPI{node.url}).metric(regexp.QuoteMeta(`ingle_cluster_lease_held{lease="upkeep"}`)); held == 1 {
			return node, nil
		}
	}
	return nil, errors.New("no node holds the lease of the upkeep")
}

// sql runs the statements one by one, and gives the number that the last one selects.
func (g *rig) sql(statements ...string) (float64, error) {
	command := exec.Command(filepath.Join(os.Getenv("INGLE_TEST_POSTGRES_BIN"), "psql"), "-XAtq", "-v", "ON_ERROR_STOP=1",
		os.Getenv("INGLE_TEST_POSTGRES"))
	command.Stdin, command.Stderr = strings.NewReader(strings.Join(statements, ";\n")), os.Stderr
	output, err := command.Output()
	if err != nil {
		return 0, fmt.Errorf("psql: %w", err)
	}
	return strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
}

// catchUp has PostgreSQL do now what it would do within minutes, and gives the size of all that it has logged.
func (g *rig) catchUp() (walBytes float64, err error) {
	return g.sql("VACUUM ANALYZE head, segments", "CHECKPOINT", "SELECT pg_current_wal_lsn() - '0/0'")
}

// A spending is CPU time, by who has used it.
type spending struct{ embedded, nodes, postgres, s3 time.Duration }

func (g *rig) spent() spending {
	s := spending{embedded: g.embedded.cpu(), postgres: familyCPU(g.postgres), s3: familyCPU(g.s3)}
	for _, node := range g.nodes {
		s.nodes += node.cpu()
	}
	return s
}

func (s spending) since(before spending) spending {
	return spending{s.embedded - before.embedded, s.nodes - before.nodes, s.postgres - before.postgres, s.s3 - before.s3}
}

func (s spending) cluster() time.Duration { return s.nodes + s.postgres + s.s3 }
