package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"
)

// runCluster gives the same work to the embedded store and to a cluster, in turns.
func runCluster(o options, folder string) error {
	g := &rig{options: o, folder: folder}
	defer g.stop()
	if err := g.start(); err != nil {
		return err
	}
	compare, r := g.compareWeek, &report{}
	if o.busy {
		compare = g.compareBusy
	}
	if err := compare(r); err != nil {
		return err
	}
	return r.finish(o.asJSON)
}

func (g *rig) compareWeek(r *report) error {
	p, err := loadProgram(newCode(), g.seeds)
	if err != nil {
		return err
	}
	w := lastWeek(p, g.profiles)
	sources, tallies := countedSources(w, p, newCensus(p))
	if err := g.compareIntake(postersOf(sources, true), w.uploads(), r); err != nil {
		return err
	}
	right := addUp(tallies, w.Endpoint)
	for _, s := range append(g.nodes, g.embedded) {
		if err := right.check(ingleAPI{s.url}, w); err != nil {
			return err
		}
	}
	if err := errors.Join(g.compareWarm(w, right.hottest(), r), g.compareCold(w, right, r)); err != nil {
		return err
	}
	fmt.Printf("On the embedded store and on every node, old or new, all %d functions equal the plain sums.\n\n", len(right.Functions))
	return nil
}

func (g *rig) compareBusy(r *report) error {
	end, uploads := lastWholeHour(), hourlyUploads*g.minutes/60
	fleet, err := newBusyFleet(g.seeds, end-int64(g.minutes)*60)
	if err != nil {
		return err
	}
	if err := g.compareIntake(postersOf(fleet.sources(), true), uploads, r); err != nil {
		return err
	}
	for _, s := range append(g.nodes, g.embedded) {
		r.fail(fleet.check(ingleAPI{s.url}, end, uploads/services/typesEach))
	}
	return nil
}

// A side is the embedded server or the nodes, and what they were sent.
type side struct {
	servers []*server
	sent    flow
	wall    time.Duration
}

func (s *side) send(posters []poster, from, to int) error {
	var addresses []string
	for _, each := range s.servers {
		addresses = append(addresses, each.url)
	}
	began := time.Now()
	part, err := sendAll(context.Background(), addresses, posters, from, to)
	s.wall += time.Since(began)
	s.sent.add(part)
	return err
}

// compareIntake counts all CPU time from the first upload until both sides have settled, idle time included.
func (g *rig) compareIntake(posters []poster, uploads int, r *report) error {
	walBefore, err := g.catchUp()
	if err != nil {
		return err
	}
	embedded, cluster := &side{servers: []*server{g.embedded}}, &side{servers: g.nodes}
	before, turns := g.spent(), []*side{embedded, cluster}
	for from := 0; from < uploads; from += burst {
		to := min(from+burst, uploads)
		prepared := prepare(posters, from, to)
		if err := errors.Join(turns[0].send(prepared, from, to), turns[1].send(prepared, from, to)); err != nil {
			return err
		}
		slices.Reverse(turns)
		fmt.Fprintf(os.Stderr, "%d of %d uploads\n", to, uploads)
	}
	holder, err := g.holder()
	if err != nil {
		return err
	}
	if err := errors.Join(holder.settle(), g.embedded.settle()); err != nil {
		return err
	}
	walAfter, err := g.catchUp()
	if err != nil {
		return err
	}
	spent, count := g.spent().since(before), float64(uploads)

	r.add("ingest_cost", "at most 2.5", float64(spent.cluster())/float64(spent.embedded))
	r.add("embedded_cpu_ms", "", milliseconds(spent.embedded)/count)
	r.add("nodes_cpu_ms", "", milliseconds(spent.nodes)/count)
	r.add("upkeep_cpu_ms", "", milliseconds(backgroundCPU(holder.pid))/count)
	r.add("postgres_cpu_ms", "", milliseconds(spent.postgres)/count)
	r.add("s3_cpu_ms", "", milliseconds(spent.s3)/count)
	r.add("wal_bytes_per_upload", "", (walAfter-walBefore)/count)
	embedded.report("embedded_", r)
	cluster.report("cluster_", r)
	r.add("uploads", "", count)
	r.add("nodes", "", float64(len(g.nodes)))
	return g.addSizes(holder, count, r)
}

func (s *side) report(prefix string, r *report) {
	r.add(prefix+"uploads_per_second", "", float64(s.sent.uploads)/s.wall.Seconds())
	r.add(prefix+"upload_ms", "", median(s.sent.waits))
	r.add(prefix+"upload_p99_ms", "", quantile(s.sent.waits, 0.99))
	r.add(prefix+"upload_retries", "", float64(s.sent.retries))
}

func (g *rig) addSizes(holder *server, uploads float64, r *report) error {
	packs, packsErr := g.sql("SELECT sum(bytes) FROM packs")
	trees, treesErr := g.sql("SELECT sum(length(content)) FROM segments")
	memory, memoryErr := ingleAPI{holder.url}.metric("ingle_store_cache_bytes")
	upkeep, upkeepErr := ingleAPI{holder.url}.metric("ingle_store_upkeep_seconds_total")
	r.add("upkeep_ms", "", upkeep*1000/uploads)
	r.add("pack_bytes_per_upload", "", packs/uploads)
	r.add("stored_trees_mb", "", trees/1e6)
	r.add("node_trees_mb", "", memory/1e6)
	r.add("node_peak_mb", "", holder.peakMB())
	return errors.Join(packsErr, treesErr, memoryErr, upkeepErr)
}

// compareWarm asks each question of the embedded server and of one of the nodes in turn, for the same ranges.
func (g *rig) compareWarm(w week, hottest string, r *report) error {
	ofEmbedded, ofCluster := questions(w, hottest, true), questions(w, hottest, true)
	ofEmbedded[0].rounds *= 4
	fmt.Printf("%-34s %12s %12s %8s\n", "median of a warm query", "embedded ms", "cluster ms", "ratio")
	for i, embedded := range ofEmbedded {
		cluster := ofCluster[i]
		for round := range embedded.rounds {
			if err := errors.Join(embedded.ask(g.embedded), cluster.ask(g.nodes[round%len(g.nodes)])); err != nil {
				return err
			}
		}
		base, cost := median(embedded.wall), median(cluster.wall)
		fmt.Printf("%-34s %12.1f %12.1f %8.2f\n", embedded.title, base, cost, cost/base)
	}
	fmt.Println()
	r.addPair("query_cost", "at most 2", "week_ms", ofEmbedded[0], ofCluster[0])
	return nil
}

func (r *report) addPair(ratioKey, target, timeKey string, embedded, cluster *question) {
	r.add(ratioKey, target, median(cluster.wall)/median(embedded.wall))
	r.add("embedded_"+timeKey, "", median(embedded.wall))
	r.add("cluster_"+timeKey, "", median(cluster.wall))
}

// compareCold lets a restarted embedded server and a new node take turns.
func (g *rig) compareCold(w week, right sums, r *report) error {
	const rounds = 7
	embedded, cluster := flameGraph("cold", "", w.midHour(""), rounds), flameGraph("cold", "", w.midHour(""), rounds)
	for round := range rounds {
		g.embedded.stop()
		if _, err := embedded.askFirst(g.embedded, g.embedded.data); err != nil {
			return err
		}
		node, err := g.newNode()
		if err != nil {
			return err
		}
		if _, err = cluster.askFirst(node, g.backends+"/postgres/data", g.backends+"/s3"); err == nil && round == rounds-1 {
			err = errors.Join(addFetches(node, r), right.check(ingleAPI{node.url}, w))
		}
		if node.stop(); err != nil {
			return err
		}
	}
	r.addPair("cold_cost", "at most 10", "cold_ms", embedded, cluster)
	return nil
}

func addFetches(node *server, r *report) error {
	requests, requestsErr := ingleAPI{node.url}.metric(regexp.QuoteMeta(`ingle_s3_requests_total{action="read"}`))
	bytes, bytesErr := ingleAPI{node.url}.metric(regexp.QuoteMeta(`ingle_s3_bytes_total{direction="received"}`))
	r.add("cold_s3_requests", "", requests)
	r.add("cold_s3_mb", "", bytes/1e6)
	return errors.Join(requestsErr, bytesErr)
}
