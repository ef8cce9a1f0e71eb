package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"
)

type query struct {
	selector   string
	from, to   int64  // Unix seconds.
	sampleType string // cpu, if empty.
	more       [][2]string
}

func (q query) with(name, value string) query {
	q.more = append(slices.Clip(q.more), [2]string{name, value})
	return q
}

// An ingleAPI calls Ingle's own routes.
type ingleAPI struct{ url string }

func (a ingleAPI) get(route string, q query) ([]byte, error) {
	parameters := url.Values{
		"query": {q.selector}, "type": {"cpu"},
		"from": {strconv.FormatInt(q.from, 10)}, "to": {strconv.FormatInt(q.to, 10)},
	}
	if q.sampleType != "" {
		parameters.Set("type", q.sampleType)
	}
	for _, pair := range q.more {
		parameters.Set(pair[0], pair[1])
	}
	_, body, err := answerOf(client.Get(a.url + "/api/v1/" + route + "?" + parameters.Encode()))
	return body, err
}

type top struct {
	amount
	Functions []struct {
		Name        string
		Self, Total int64
	}
}

func (a ingleAPI) top(q query) (answer top, err error) {
	body, err := a.get("top", q.with("limit", "0"))
	if err != nil {
		return answer, err
	}
	return answer, json.Unmarshal(body, &answer)
}

// amount has a total of zero where that is a fraction, as a gauge's can be.
func (a ingleAPI) amount(q query) (amount, error) {
	body, err := a.get("top", q.with("limit", "1"))
	if err != nil {
		return amount{}, err
	}
	var answer struct {
		Total    json.Number
		Profiles int
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return amount{}, err
	}
	total, _ := answer.Total.Int64()
	return amount{total, answer.Profiles}, nil
}

// metric gives the first value whose name matches.
func (a ingleAPI) metric(pattern string) (float64, error) {
	_, body, err := answerOf(client.Get(a.url + "/metrics"))
	if err != nil {
		return 0, err
	}
	match := regexp.MustCompile(`(?m)^` + pattern + ` (\S+)$`).FindSubmatch(body)
	if match == nil {
		return 0, fmt.Errorf("/metrics has no %s", pattern)
	}
	return strconv.ParseFloat(string(match[1]), 64)
}

// settle waits for a whole round of upkeep that began after the call, and until nothing is pending.
func (a ingleAPI) settle() error {
	const roundsMetric, pendingMetric = "ingle_store_upkeep_rounds_total", "ingle_store_upkeep_pending"
	first, err := a.metric(roundsMetric)
	for began := time.Now(); err == nil && time.Since(began) < time.Hour; time.Sleep(250 * time.Millisecond) {
		var rounds, pending float64
		if rounds, err = a.metric(roundsMetric); err == nil && rounds >= first+2 {
			if pending, err = a.metric(pendingMetric); err == nil && pending == 0 {
				return nil
			}
		}
	}
	if err == nil {
		err = fmt.Errorf("the server's background work has not settled in an hour")
	}
	return err
}

// selectMergeStacktraces asks for a flame graph as Grafana does.
func selectMergeStacktraces(address string, q query) ([]byte, error) {
	const maxNodes = 8192
	request := message{}.text(1, "process_cpu:cpu:nanoseconds:cpu:nanoseconds").text(2, q.selector).
		number(3, uint64(q.from*1000)).number(4, uint64(q.to*1000-1)).number(5, maxNodes)
	_, body, err := answerOf(client.Post(address+"/querier.v1.QuerierService/SelectMergeStacktraces",
		"application/proto", bytes.NewReader(request)))
	return body, err
}

// flameGraphTotal reads an answer of selectMergeStacktraces.
func flameGraphTotal(answer message) int64 {
	_, graph := answer.field(1)
	total, _ := graph.field(3)
	return int64(total)
}
