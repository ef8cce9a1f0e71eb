package main

import (
	"fmt"
	"time"
)

const (
	nodes       = 50
	askedNode   = 7 // Queries for one node or one zone ask for this one's.
	hour        = 3600
	weekSeconds = 7 * 24 * hour
	cpuDuration = 10 * time.Second
)

// A week says when each profile was taken, and by whom. The nodes take turns. There is data for one hour more than a
// week, so that a range with its ends in the middle of an hour leaves something out on both sides.
type week struct {
	End      int64 // Unix seconds, on the hour.
	Profiles int   // In seven days.
	Endpoint string
}

func (w week) start() int64 { return w.End - weekSeconds - hour }

func (w week) uploads() int { return w.firstAt(w.End) }

// firstAt is the number of the first profile that starts at this time or later.
func (w week) firstAt(second int64) int {
	return int(((second-w.start())*int64(w.Profiles) + weekSeconds - 1) / weekSeconds)
}

// startOf goes on past the week's end, with a profile a second from each node.
func (w week) startOf(number int) int64 {
	if later := number - w.uploads(); later >= 0 {
		return w.End + int64(later/nodes)
	}
	return w.start() + int64(number)*weekSeconds/int64(w.Profiles)
}

// deploysBefore counts up to two. Each takes two hours to reach all nodes.
func (w week) deploysBefore(node int, second int64) (deploys int) {
	for _, startHour := range []int64{62, 131} {
		if second >= w.start()+startHour*hour+int64(node)*2*hour/nodes {
			deploys++
		}
	}
	return deploys
}

func zoneOf(node int) string   { return "zone-" + string(rune('a'+node%3)) }
func nodeName(node int) string { return fmt.Sprintf("node-%02d", node) }

func nodeMatcher() string              { return fmt.Sprintf(",node=%q", nodeName(askedNode)) }
func zoneMatcher() string              { return fmt.Sprintf(",zone=%q", zoneOf(askedNode)) }
func (w week) endpointMatcher() string { return fmt.Sprintf(",endpoint=%q", w.Endpoint) }
func selector(matcher string) string   { return `{service_name="shop"` + matcher + "}" }

func (w week) midHour(matcher string) query {
	return query{selector: selector(matcher), from: w.End - weekSeconds - hour/2, to: w.End - hour/2}
}

func (w week) wholeHours() query {
	return query{selector: selector(""), from: w.End - weekSeconds, to: w.End}
}

// A fleet makes the profiles of a week. Each goroutine needs its own.
type fleet struct {
	week
	sampler  *sampler
	encoder  *encoder
	machines []machine
}

func newFleet(w week, p *program) *fleet {
	f := &fleet{week: w, sampler: newSampler(p), encoder: newEncoder(p.code)}
	for node := range nodes {
		f.machines = append(f.machines, p.newMachine(node))
	}
	return f
}

// profile leaves the samples in the sampler. Those, and the body, last until the next call.
func (f *fleet) profile(number int) upload {
	node, start := number%nodes, f.startOf(number)
	deploys := f.deploysBefore(node, start)
	b := &f.sampler.builds[min(deploys, 1)]
	f.sampler.draw(number, b, f.machines[node], start-f.start())
	return upload{
		name:  fmt.Sprintf("shop{node=%s,zone=%s,version=v%d}", nodeName(node), zoneOf(node), deploys+1),
		start: start,
		body:  f.encoder.encode(b.heading, time.Unix(start, 0), cpuDuration, f.sampler.samples),
	}
}
