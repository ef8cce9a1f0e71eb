package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

type jsonMap = map[string]any

// runningPod is at the target's address, and asks for its mutex profile to be stored under the pod's name.
func runningPod(name string, target *countingTarget) jsonMap {
	address := must(url.Parse(target.url))
	return jsonMap{
		"metadata": jsonMap{
			"name": name, "namespace": "prod", "labels": jsonMap{"tier": "web"},
			"annotations": jsonMap{
				"profiles.grafana.com/service_name":    name,
				"profiles.grafana.com/mutex.scrape":    "true",
				"profiles.grafana.com/mutex.port_name": "debug",
			},
		},
		"spec": jsonMap{"containers": []jsonMap{
			{"name": "proxy", "image": "proxy"},
			{"name": "app", "image": "app", "ports": []jsonMap{{"name": "debug", "containerPort": must(strconv.Atoi(address.Port()))}}},
		}},
		"status": jsonMap{"phase": "Running", "podIP": address.Hostname()},
	}
}

// scriptedAPI stands in for an API server, for the answers that a real one cannot be made to give at will.
// Each request waits until the test takes it up.
type scriptedAPI struct {
	url   string
	calls chan apiCall
}

// apiCall is one request. Its handler runs the steps, and ends the answer when they are closed.
type apiCall struct {
	url   *url.URL
	steps chan func(http.ResponseWriter)
}

func startScriptedAPI(t *testing.T) *scriptedAPI {
	const maxSteps = 16
	s := &scriptedAPI{calls: make(chan apiCall, 1)}
	s.url = serveTarget(t, func(w http.ResponseWriter, r *http.Request) {
		call := apiCall{r.URL, make(chan func(http.ResponseWriter), maxSteps)}
		s.calls <- call
		for {
			select {
			case step, open := <-call.steps:
				if !open {
					return
				}
				step(w)
			case <-r.Context().Done():
				return
			}
		}
	}).URL
	return s
}

// next takes the next request, whose parameters must be these, as name, value, name, value...
func (s *scriptedAPI) next(t *testing.T, parameters ...string) apiCall {
	t.Helper()
	select {
	case call := <-s.calls:
		for i := 0; i < len(parameters); i += 2 {
			if call.url.Query().Get(parameters[i]) != parameters[i+1] {
				t.Fatalf("expected a request with %q, but got %s", parameters, call.url)
			}
		}
		return call
	case <-time.After(patience):
		t.Fatalf("gave up waiting for a request with %q", parameters)
		return apiCall{}
	}
}

func (s *scriptedAPI) nextList(t *testing.T, token string) apiCall {
	t.Helper()
	return s.next(t, "watch", "", "continue", token)
}

func (s *scriptedAPI) nextWatch(t *testing.T, version string) apiCall {
	t.Helper()
	return s.next(t, "watch", "true", "resourceVersion", version)
}

func (c apiCall) end() { close(c.steps) }

func (c apiCall) breakConnection() {
	c.steps <- func(http.ResponseWriter) { panic(http.ErrAbortHandler) }
}

func (c apiCall) answer(status int, body jsonMap) {
	c.steps <- func(w http.ResponseWriter) { w.WriteHeader(status) }
	c.send(string(must(json.Marshal(body))))
	c.end()
}

func (c apiCall) page(version, token string, pods ...jsonMap) {
	c.answer(http.StatusOK, jsonMap{"kind": "PodList", "metadata": jsonMap{"resourceVersion": version, "continue": token}, "items": pods})
}

// send writes in two pieces, as a network may deliver it.
func (c apiCall) send(text string) {
	c.steps <- func(w http.ResponseWriter) {
		for _, piece := range []string{text[:len(text)/2], text[len(text)/2:]} {
			fmt.Fprint(w, piece)
			w.(http.Flusher).Flush()
		}
	}
}

func (c apiCall) event(kind, version string, object jsonMap) {
	object["metadata"].(jsonMap)["resourceVersion"] = version
	c.send(string(must(json.Marshal(jsonMap{"type": kind, "object": object}))) + "\n")
}

func TestPodsAreListedWatchedAndListedAgain(t *testing.T) {
	forServerAndAgent(t, func(t *testing.T, command string) {
		shop, other := startCountingTarget(t), startCountingTarget(t)
		cluster := startScriptedAPI(t)
		d := startDiscoverer(t, command, fmt.Sprintf(`
scrape_configs: [{job_name: pods, kubernetes_sd_configs: [{role: pod, api_server: %q}]}]`, cluster.url))

		pending := runningPod("pending", other)
		pending["status"].(jsonMap)["phase"] = "Pending"
		cluster.nextList(t, "").page("10", "a b", runningPod("gone", other), pending)
		cluster.nextList(t, "a b").page("10", "", runningPod("shop", shop))
		d.awaitServices(t, "gone", "shop")
		shop.awaitScrapes(t, 2)

		watch := cluster.nextWatch(t, "10")
		watch.event("ADDED", "11", runningPod("late", other))
		watch.event("BOOKMARK", "12", jsonMap{"metadata": jsonMap{}})
		d.awaitServices(t, "gone", "late", "shop")
		watch.end()

		watch = cluster.nextWatch(t, "12")
		watch.event("DELETED", "13", runningPod("late", other))
		d.awaitServices(t, "gone", "shop")
		watch.send(`{"type": "ADDED", "obj`)
		watch.breakConnection()
		d.awaitSourceError(t, "/api/v1/pods")

		// The version expires in each of the three places where it can.
		cluster.nextWatch(t, "13").send(`{"type": "ERROR", "object": {"code": 410}}` + "\n")
		cluster.nextList(t, "").page("20", "", runningPod("gone", other), runningPod("shop", shop))
		cluster.nextWatch(t, "20").answer(http.StatusGone, jsonMap{"message": "too old"})
		cluster.nextList(t, "").page("30", "next")
		cluster.nextList(t, "next").answer(http.StatusGone, jsonMap{"message": "the token is too old"})
		d.awaitSourceError(t, "HTTP status 410: the token is too old")
		d.awaitServices(t, "gone", "shop")

		cluster.nextList(t, "").page("40", "", runningPod("shop", shop))
		cluster.nextWatch(t, "40").send("")
		d.awaitSourceError(t, "")
		d.awaitServices(t, "shop")
		d.expectOneBaseline(t, "shop", shop)
	})
}

func TestBadAnswersOfAnAPIServerKeepThePods(t *testing.T) {
	t.Parallel()
	shop := startCountingTarget(t)
	cluster := startScriptedAPI(t)
	d := startDiscoverer(t, "serve", fmt.Sprintf(`
limits: {max_body_bytes: 64KiB}
scrape_configs: [{job_name: pods, kubernetes_sd_configs: [{role: pod, api_server: %q}]}]`, cluster.url))

	for line, words := range map[string]string{"<html>\n": "expected an event", strings.Repeat(" ", 70_000): "max_body_bytes"} {
		cluster.nextList(t, "").page("1", "", runningPod("shop", shop))
		shop.awaitScrapes(t, 1)
		cluster.nextWatch(t, "1").send(line)
		d.awaitSourceError(t, words)
	}
	cluster.nextList(t, "").page("2", "again")
	cluster.nextList(t, "again").page("2", "again")
	d.awaitSourceError(t, "in a circle")
	cluster.nextList(t, "").answer(http.StatusOK, jsonMap{})
	d.awaitSourceError(t, "expected a list of pods")
	d.expectOneBaseline(t, "shop", shop)
}
