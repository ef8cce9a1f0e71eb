package clients

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"testing"
)

// The ids by which Grafana knows a type: name, sample type, unit, period type and period unit.
const (
	cpuType        = "process_cpu:cpu:nanoseconds:cpu:nanoseconds"
	wallType       = "wall:wall:nanoseconds:wall:nanoseconds"
	allocationType = "memory:alloc_space:bytes:space:bytes"
	inUseType      = "memory:inuse_space:bytes:space:bytes"
	mutexType      = "mutex:delay:nanoseconds:contentions:count"
	blockType      = "block:delay:nanoseconds:contentions:count"
	goroutineType  = "goroutine:goroutine:count:goroutine:count"
)

var goTypes = []string{cpuType, allocationType, inUseType, mutexType, blockType, goroutineType}

// Each request goes into a later upload than the one before, so an upload that is lost, or is subtracted from the
// next, shows in the totals.
const requests = 2

type client struct {
	name   string
	folder string // Where the script runs.
	script string
	// The agent counts a thread that is ready to run as running, so on a busy machine it reports more than was used.
	samplesByClock bool
	// The agent labels no samples with an endpoint, or only those that are in the upload in which their request ends.
	lacksEndpoints bool
	// The requests begin after its first upload. Datadog's first delta is left out. The agents for Java and Rust upload
	// at fixed times of the clock, and take no samples meanwhile.
	warmsUp    bool
	tokenFlags []string
	types      []string
	checks     []func(server) error
}

// A shell gives a background job no input unless it is told to.
const startRuby = `exec 3<&0
ruby ruby/shop.rb <&3 & PID=$!
until grep --quiet ^shop /proc/$PID/cmdline; do sleep 0.1; done
cd
`

var clients = []client{
	{name: "pyroscope-go", script: "shop-pyroscope", types: goTypes,
		checks: []func(server) error{allocationsAddUp, mutexAndBlockStayApart}},
	{name: "dd-trace-go", script: script("datadog") + "shop-datadog", warmsUp: true, types: goTypes,
		checks: []func(server) error{
			allocationsAddUp, mutexAndBlockStayApart, spansPickRequests, requestsAreCounted, startDrawsNoSpike}},
	{name: "agentless", script: script("datadog") + script("datadog-agentless") + "shop-datadog",
		tokenFlags: []string{"--short"}, types: []string{cpuType}},
	{name: "pyroscope-io", script: built("clients/python/bin/python") + " python/with_pyroscope.py",
		samplesByClock: true, types: []string{cpuType, allocationType, inUseType}},
	{name: "ddtrace", script: script("datadog") + built("clients/python/bin/python") + " python/with_datadog.py",
		lacksEndpoints: true, types: []string{cpuType, wallType, allocationType, inUseType},
		checks: []func(server) error{endpointPicksSamples, spansPickRequests, requestsAreCounted}},
	{name: "nodejs", script: "node node/shop.js", types: []string{cpuType, wallType, inUseType}},
	{name: "java", folder: built("clients/java"), script: script("java"), warmsUp: true, types: []string{cpuType, allocationType},
		checks: []func(server) error{allocationsAddUp}},
	{name: "rust", script: "shop-rust", warmsUp: true, types: []string{cpuType}},
	{name: "rbspy", script: startRuby + script("ruby"),
		samplesByClock: true, lacksEndpoints: true, types: []string{cpuType}},
}

func TestClients(t *testing.T) {
	// Clients that start one after another are also busy at different times later.
	var starting sync.Mutex
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := startServer(t, c.tokenFlags...)
			defer s.expectNoRefusals(t)
			command := exec.Command("sh", "-c", c.script)
			command.Dir, command.Env = c.folder, environment(t, s)
			started := func() {}
			if !c.warmsUp {
				starting.Lock()
				started = sync.OnceFunc(starting.Unlock)
				defer started()
			}
			shop := start(t, command)
			if c.warmsUp && !eventually(t, s.hadUpload) {
				return
			}

			var used spent
			for range requests {
				shop.request(t, &used)
				started()
				if !eventually(t, func() error { return c.cpuArrived(s, used) }) {
					return
				}
			}
			c.expectBelievableCPU(t, s, used)
			eventually(t, func() error { return c.restArrived(s) })
		})
	}
}

// The agent for Node.js names a function FILE:NAME:LINE.
var hotFunction = regexp.MustCompile(`(^|[.:])checksum$|^[^:]*shop.js:checksum:\d+$`)

func (c client) selector() string {
	if c.lacksEndpoints {
		return `{service_name="shop",region="eu"}`
	}
	return `{service_name="shop",region="eu",endpoint="checkout"}`
}

func (c client) cpuArrived(s server, used spent) error {
	if got := s.total(c.selector(), "cpu", hotFunction) / 1e9; got < 0.6*used.cpu {
		return fmt.Errorf("checksum has %.2f s of CPU under %s, and used %.2f s", got, c.selector(), used.cpu)
	}
	return nil
}

func (c client) expectBelievableCPU(t *testing.T, s server, used spent) {
	most := used.cpu
	if c.samplesByClock {
		most = used.wall
	}
	got := s.total(c.selector(), "cpu", hotFunction) / 1e9
	t.Logf("checksum has %.2f s of CPU; it used %.2f s in %.2f s", got, used.cpu, used.wall)
	if got > 1.3*most {
		t.Errorf("that is more than %.2f s", 1.3*most)
	}
	for _, other := range []string{`{region="us"}`, `{endpoint="login"}`} {
		if got := s.total(other, "cpu", hotFunction); got != 0 {
			t.Errorf("%s has %v ns, want none", other, got)
		}
	}
}

func (c client) restArrived(s server) error {
	types := s.grafanaTypes()
	for _, want := range c.types {
		if !slices.Contains(types, want) {
			return fmt.Errorf("%s is not among %v", want, types)
		}
	}
	for _, check := range c.checks {
		if err := check(s); err != nil {
			return err
		}
	}
	return nil
}
