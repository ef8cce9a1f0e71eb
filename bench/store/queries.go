package main

import (
	"context"
	"fmt"
	"regexp"
	"time"
)

// A question is one kind of query, and what its answers have cost.
type question struct {
	key, title string
	route      string
	query      query
	rounds     int
	wall, cpu  []time.Duration
	bytes      int
}

func flameGraph(key, title string, q query, rounds int) *question {
	return &question{key: key, title: title, route: "flamegraph", query: q, rounds: rounds}
}

// questions begins with the week's flame graph. For Ingle the raw scan is second.
func questions(w week, hottest string, isIngle bool) []*question {
	const often, seldom = 3 * peerRounds, 3
	all, rounds := w.midHour(""), often
	if !isIngle {
		rounds = peerRounds
	}
	list := []*question{
		flameGraph("week", "flame graph of the week", all, rounds),
		flameGraph("raw", "  by a raw scan", all.with("rollups", "false"), peerRounds),
		flameGraph("whole_hours", "  on whole hours", w.wholeHours(), rounds),
		flameGraph("node", "  of one node", w.midHour(nodeMatcher()), rounds),
		flameGraph("zone", "  of one zone", w.midHour(zoneMatcher()), peerRounds),
		flameGraph("endpoint", "  of one endpoint", w.midHour(w.endpointMatcher()), peerRounds),
	}
	if !isIngle {
		return append(list[:1], list[2:]...)
	}
	function := all.with("function", "^"+regexp.QuoteMeta(hottest)+"$")
	return append(list,
		flameGraph("matched", "  with its versions matched", all.with("match", "true"), peerRounds),
		&question{key: "diff", title: "comparison of two versions", route: "diff", query: w.midHour(`,version="v2"`).with("base", selector(`,version="v1"`)), rounds: seldom},
		&question{key: "top", title: "top functions", route: "top", query: all, rounds: often},
		&question{key: "timeline", title: "timeline", route: "timeline", query: all, rounds: often},
		&question{key: "history", title: "history of one function", route: "timeline", query: function, rounds: peerRounds},
		&question{key: "category", title: "history of garbage collection", route: "timeline", query: all.with("category", "gc"), rounds: peerRounds},
		&question{key: "breakdown", title: "one function by node", route: "breakdown", query: function.with("label", "node"), rounds: peerRounds},
		&question{key: "changes", title: "search for changes", route: "changes", query: all, rounds: peerRounds},
		&question{key: "export", title: "pprof with lines", route: "export", query: all.with("labels", "none"), rounds: seldom},
	)
}

// ask times one answer, until its last byte is read. A range in the middle of an hour moves a little each time, as
// "the last seven days" does, so that no cache of whole answers can serve it.
func (q *question) ask(s *server) (err error) {
	moved := q.query
	if moved.to%hour != 0 {
		shift := int64(len(q.wall)*37%300) - 150
		moved.from, moved.to = moved.from+shift, moved.to+shift
	}
	var body []byte
	began, cpu := time.Now(), s.cpu()
	if s.isIngle {
		body, err = ingleAPI{s.url}.get(q.route, moved)
	} else {
		body, err = selectMergeStacktraces(s.url, moved)
	}
	if err != nil {
		return fmt.Errorf("the query %q: %w", q.key, err)
	}
	q.wall, q.cpu, q.bytes = append(q.wall, time.Since(began)), append(q.cpu, s.cpu()-cpu), len(body)
	return nil
}

// race lets the peer and the questions take turns, so that a change in the machine's load meets them all. A question
// that fails is left out from then on.
func race(s *server, p *peer, list []*question, r *report) error {
	for round := range peerRounds {
		if err := p.round(); err != nil {
			return err
		}
		for _, q := range list {
			for len(q.wall)*peerRounds < q.rounds*(round+1) {
				if err := q.ask(s); err != nil {
					r.fail(err)
					q.rounds = 0
				}
			}
		}
	}
	return nil
}

// askCold restarts the server before each answer, with its files out of the page cache.
func askCold(s *server, q *question) (starts []time.Duration, err error) {
	for range q.rounds {
		s.stop()
		start, err := q.askFirst(s, s.data)
		if err != nil {
			return nil, err
		}
		starts = append(starts, start)
	}
	return starts, nil
}

// askFirst starts the server with those folders out of the page cache, and asks. It tells how long the start took.
func (q *question) askFirst(s *server, folders ...string) (start time.Duration, err error) {
	for _, folder := range folders {
		if err := dropFromCache(folder); err != nil {
			return 0, err
		}
	}
	began := time.Now()
	if err := s.start(); err != nil {
		return 0, err
	}
	start = time.Since(began)
	return start, q.ask(s)
}

// askDuringIngest sends the profiles that follow the week as fast as they are taken, until all rounds are answered.
func askDuringIngest(s *server, q *question, w week, p *program) (sent flow, err error) {
	const mostUploads, pause = 500 * nodes, 100 * time.Millisecond
	var sources []source
	for range connections {
		sources = append(sources, newFleet(w, p).profile)
	}
	ctx, stop := context.WithCancel(context.Background())
	asked := make(chan error)
	go func() {
		var err error
		for err == nil && len(q.wall) < q.rounds && ctx.Err() == nil {
			time.Sleep(pause)
			err = q.ask(s)
		}
		stop()
		asked <- err
	}()
	sent, err = sendAll(ctx, []string{s.url}, postersOf(sources, true), w.uploads(), w.uploads()+mostUploads)
	stop()
	if askErr := <-asked; err == nil {
		err = askErr
	}
	q.cpu = nil // It holds that of the uploads too.
	return sent, err
}
