package main

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/google/pprof/profile"
)

const (
	idleConnections  = 500
	tricklingUploads = 50
	trickleBytes     = 64
	tricklePause     = 50 * time.Millisecond
	queryingTime     = 250 * time.Millisecond // Of each query in each round.
	settlingTime     = 100 * time.Millisecond
)

// A load is the connections of a fleet: most wait for their next upload, and some are on a slow network.
type load struct {
	idle, trickling []net.Conn
	rest            []byte // What each upload has still to send.
	stop            chan struct{}
	stopped         chan error
}

func expectAnswer(connection net.Conn, request []byte) {
	check(connection.SetDeadline(time.Now().Add(time.Minute)))
	must(connection.Write(request))
	bodyOf(must(http.ReadResponse(bufio.NewReader(connection), nil)))
}

func (s *server) expectReady(connection net.Conn) {
	expectAnswer(connection, []byte("GET /ready HTTP/1.1\r\nHost: "+s.address+"\r\n\r\n"))
}

func startLoad(s *server, body []byte) *load {
	l := &load{rest: body, stop: make(chan struct{}), stopped: make(chan error, 1)}
	for i := range idleConnections {
		l.idle = append(l.idle, must(net.Dial("tcp", s.address)))
		s.expectReady(l.idle[i])
	}
	for i := range tricklingUploads {
		l.trickling = append(l.trickling, must(net.Dial("tcp", s.address)))
		must(fmt.Fprintf(l.trickling[i], "POST %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n",
			ingestPath("slow", fmt.Sprint("n", i)), s.address, len(body)))
	}
	go func() { l.stopped <- l.trickle() }()
	return l
}

// trickle takes the uploads in turns, so that the server is never left alone for long. None of them ends.
func (l *load) trickle() error {
	ticker := time.NewTicker(tricklePause / tricklingUploads)
	defer ticker.Stop()
	for {
		piece := min(trickleBytes, len(l.rest)/20)
		for _, connection := range l.trickling {
			<-ticker.C
			if _, err := connection.Write(l.rest[:piece]); err != nil {
				return err
			}
		}
		l.rest = l.rest[piece:]
		select {
		case <-l.stop:
			return nil
		default:
		}
	}
}

// finish makes sure that the server has not shed the load: each upload is stored, and each connection answers.
func (l *load) finish(s *server) {
	close(l.stop)
	check(<-l.stopped)
	for _, connection := range l.trickling {
		expectAnswer(connection, l.rest)
		check(connection.Close())
	}
	for _, connection := range l.idle {
		s.expectReady(connection)
		check(connection.Close())
	}
}

// The small one shows most what a request costs beside its work.
var queries = []struct{ key, title, route, selector string }{
	{"small_query", "Top of one node", "top", `{service_name="pprof",node="n0"}`},
	{"large_query", "Flame graph of all nodes", "flamegraph", `{service_name="pprof"}`},
}

// timeQueries adds the median seconds of each query to its list.
func timeQueries(s *server, lists [][]float64) {
	time.Sleep(settlingTime)
	for i, query := range queries {
		var seconds []float64
		for began := time.Now(); time.Since(began) < queryingTime; {
			asked := time.Now()
			s.ask(query.route, query.selector, "cpu")
			seconds = append(seconds, time.Since(asked).Seconds())
		}
		lists[i] = append(lists[i], median(seconds))
	}
}

func measureLoad(s *server, trickled *profile.Profile, all figures) {
	body := prepare(trickled).gzip
	quiet, loaded := make([][]float64, len(queries)), make([][]float64, len(queries))
	for range *rounds {
		timeQueries(s, quiet)
		l := startLoad(s, body)
		timeQueries(s, loaded)
		l.finish(s)
	}

	fmt.Printf("\nWith %d idle connections and %d trickling uploads\n", idleConnections, tricklingUploads)
	fmt.Printf("%-34s %10s %7s %16s\n", "Time of a query", "ms", "ratio", "with none")
	for i, query := range queries {
		ratio := medianRatio(loaded[i], quiet[i])
		fmt.Printf("%-34s %10.3f %7.2f %13.3f ms\n", query.title, 1000*median(loaded[i]), ratio, 1000*median(quiet[i]))
		all[query.key+"_ms"], all[query.key+"_cost"] = 1000*median(quiet[i]), ratio
		all["loaded_query_cost"] = max(all["loaded_query_cost"], ratio)
	}
	fmt.Printf("%-34s %18.2f\n", "loaded_query_cost", all["loaded_query_cost"])
}
