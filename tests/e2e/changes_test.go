package e2e

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

type foundChanges struct {
	History struct {
		Enough     bool
		Have, Need int64
	}
	Changes []struct {
		Function, Direction, Service string
		Time                         int64
		Delta, Cores                 float64
		Deploy                       *struct{ Label, From, To string }
	}
}

// builtProfile is a pprof file of ten seconds from one binary, with a stack of one function for each cost.
func builtProfile(buildID string, centiseconds ...uint64) string {
	texts := []string{"", "cpu", "nanoseconds", buildID, "main.parse", "main.serve", "main.render"}
	cpu := append(number(1, 1), number(2, 2)...)
	file := string(message(1, cpu)) + string(message(11, cpu)) + string(number(12, 1e7))
	file += string(message(3, number(1, 1), number(6, 3)))
	for i, cost := range centiseconds {
		id := uint64(i + 1)
		file += string(message(2, number(1, id), number(2, cost*1e7)))
		file += string(message(4, number(1, id), number(2, 1), message(4, number(1, id))))
		file += string(message(5, number(1, id), number(2, 3+id)))
	}
	for _, text := range texts {
		file += string(message(6, []byte(text)))
	}
	return file
}

func TestChangesAreFoundWithTheirDeploys(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	first := time.Now().Unix()/3600*3600 - 17*3600
	for hour := int64(0); hour < 16; hour++ {
		for node := int64(0); node < 3; node++ {
			build, start := int64(1), first+hour*3600
			if hour >= 8+node {
				build = 2
			}
			server.mustSend(t, fmt.Sprintf("shop{node=n%d,version=v%d}", node, build), start,
				fmt.Sprintf("main;parse %d\nmain;serve 500\nmain;render 400\n", 100*build))
			server.mustSend(t, fmt.Sprintf("shop.inuse_space{node=n%d,version=v%d}", node, build), start,
				fmt.Sprintf("main;cache %d\nmain;index 500000000\nmain;pool 300000000\n", 200000000/build))
			server.mustSend(t, fmt.Sprintf("mail{node=n%d}", node), start,
				builtProfile(fmt.Sprint("abc", build), 100, 500, uint64(200+200*build)))
		}
	}
	server.settle(t)

	all := decode[foundChanges](server.get(t, api("changes", "query", "{}")))
	if len(all.Changes) != 2 || !all.History.Enough {
		t.Fatalf("two services with a step each give %+v", all)
	}
	for i, want := range []string{"mail main.render up 0.6 {build_id abc1 abc2}", "shop parse up 0.3 {version v1 v2}"} {
		c := all.Changes[i]
		if c.Deploy == nil || c.Time != first+8*3600 ||
			fmt.Sprintf("%s %s %s %.1f %v", c.Service, c.Function, c.Direction, c.Cores, *c.Deploy) != want {
			t.Errorf("want %s, got %+v with %v", want, c, c.Deploy)
		}
	}
	heap := decode[foundChanges](server.get(t, api("changes", "query", `{service_name="shop"}`, "type", "inuse_space")))
	if len(heap.Changes) != 1 || heap.Changes[0].Function != "cache" || math.Abs(heap.Changes[0].Delta+3e8) > 3e7 {
		t.Errorf("a cache of half the size gives %+v", heap)
	}
	if labels := string(server.get(t, api("labels", "from", "now-1d"))); strings.Contains(labels, "abc") {
		t.Errorf("a build id is listed as a label: %s", labels)
	}

	text := ingle("changes", "shop", "--server", server.url).succeeded(t)
	if !regexp.MustCompile(`\+0\.\d+ cores +\+\d+% .* v1 to v2 +parse\n`).Match(text) {
		t.Fatalf("the table is\n%s", text)
	}
	_, evidence, _ := strings.Cut(string(text), "  ingle diff")
	diff := exec.Command("sh", "-c", `"$INGLE" diff`+evidence)
	diff.Env = append(os.Environ(), "INGLE="+ingleBinary())
	if compared := runCommand(diff).succeeded(t); !strings.Contains(string(compared), "parse") {
		t.Errorf("the comparison behind it is\n%s", compared)
	}

	for _, selector := range []string{"shop", "nobody"} {
		short := ingle("changes", selector, "--server", server.url, "--from", "now-4h", "--format", "json")
		answer := decode[foundChanges](short.succeeded(t))
		if answer.History.Enough || answer.History.Need != 6*3600 || !strings.Contains(short.errors, "6 hours with profiles are needed") {
			t.Errorf("too little history gives %+v and %q", answer, short.errors)
		}
	}
}
