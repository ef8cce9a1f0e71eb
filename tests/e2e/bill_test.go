package e2e

import (
	"reflect"
	"strings"
	"testing"
	"time"
)

type billed struct {
	Bill *struct {
		Base, Target  struct{ Level, Replicas, Requests float64 }
		Delta         float64
		TrafficSource string `json:"traffic_source"`
		Parts         []struct {
			Kind, Function, Printed string
			Delta                   float64
		}
	}
}

func TestTwoTimesOpenWithABill(t *testing.T) {
	t.Parallel()
	server := deployedShop(t, time.Now().Unix())
	diff := func(arguments ...string) outcome {
		return ingle(append([]string{"diff", "--server", server.url, "--from", "now-12h", `{node!="n3"}`}, arguments...)...)
	}
	expectMatch(t, diff("--base-offset", "1d").succeeded(t), `^CPU rose 25.0%, from 2.400 to 3.000 cores\n(?s:.*)`+
		`\+2.400 +\+100.0% +Traffic: \+100.0%, counted: 30 to 60 requests/s\n`+
		`-1.800 +-75.0% +parse: -75.0% for the same traffic\n(?s:.*)\ncpu, per second and process`)

	got := decode[billed](diff("--base-offset", "1d", "--format", "json").succeeded(t))
	sum := 0.0
	for _, part := range got.Bill.Parts {
		sum += part.Delta
	}
	if sum != got.Bill.Delta || sum != got.Bill.Target.Level-got.Bill.Base.Level || got.Bill.TrafficSource != "counted" {
		t.Errorf("got %+v", got.Bill)
	}
	asked := decode[billed](server.get(t, api("diff", "query", `{node!="n3"}`, "from", "now-12h", "base_offset", "1d")))
	if !reflect.DeepEqual(asked, got) {
		t.Errorf("the API has %+v, and the command %+v", asked.Bill, got.Bill)
	}
	if sameTime := decode[billed](diff(`{node="n0"}`, "--format", "json").succeeded(t)); sameTime.Bill != nil {
		t.Errorf("one time has the bill %+v", sameTime.Bill)
	}

	expectMatch(t, diff("--base-offset", "7d").succeeded(t), `^The base has no samples, and the target has 3.000 cores`)
	if gate := diff("--base-offset", "7d", "--fail-above", "5%"); gate.status != 3 || !strings.Contains(gate.errors, "has no samples") {
		t.Errorf("got %+v", gate)
	}
}
