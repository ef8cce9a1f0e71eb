package main

import (
	"fmt"
	"sync/atomic"
	"time"
)

const (
	targets       = 220
	services      = 11
	typesEach     = 5
	interval      = 10   // Seconds.
	podLifetime   = 1200 // Seconds.
	hourlyUploads = targets * typesEach * hour / interval
)

// A busyFleet has targets that each send every type at every interval.
type busyFleet struct {
	program  *program
	kinds    []*kind
	machines []machine // By target.
	start    int64

	// By service and type, CPU first: the sum of the second column.
	totals [services][typesEach]atomic.Int64
}

func serviceName(service int) string { return fmt.Sprintf("service-%02d", service) }

func (c *busyFleet) newSource() source {
	sampler, encoder := newSampler(c.program), newEncoder(c.program.code)
	var samples []sample
	return func(number int) upload {
		typeIndex, target, step := number%typesEach, number/typesEach%targets, number/typesEach/targets
		second := int64(step*interval + target*interval/targets)
		service, node := target%services, target%nodes
		generation := (second + int64(target)*podLifetime/targets) / podLifetime
		u := upload{start: c.start + second, name: fmt.Sprintf("%s{pod=pod-%03d-%d,node=%s,zone=%s,version=v1}",
			serviceName(service), target, generation, nodeName(node), zoneOf(node))}
		if typeIndex == 0 {
			b := &c.program.builds[0]
			sampler.draw(number, b, c.machines[target], second)
			u.body = encoder.encode(b.heading, time.Unix(u.start, 0), cpuDuration, sampler.samples)
			c.totals[service][0].Add(secondColumn(sampler.samples))
			return u
		}
		k := c.kinds[typeIndex-1]
		stamp, duration := time.Unix(u.start, 0), time.Duration(0)
		if k.counters > 0 { // A delta is stamped with its end.
			duration = interval * time.Second
		}
		samples = k.draw(number, samples)
		u.body, u.typeConfig = encoder.encode(k.heading, stamp.Add(duration), duration, samples), k.typeConfig
		c.totals[service][typeIndex].Add(secondColumn(samples))
		return u
	}
}

func (c *busyFleet) sources() (sources []source) {
	for range connections {
		sources = append(sources, c.newSource())
	}
	return sources
}

func secondColumn(samples []sample) (sum int64) {
	for i := range samples {
		sum += samples[i].values[1]
	}
	return sum
}

func newBusyFleet(seeds string, start int64) (c *busyFleet, err error) {
	c = &busyFleet{start: start}
	if c.program, err = loadProgram(newCode(), seeds); err != nil {
		return nil, err
	}
	if c.kinds, err = loadKinds(c.program.code, seeds); err != nil {
		return nil, err
	}
	for target := range targets {
		c.machines = append(c.machines, c.program.newMachine(target))
	}
	return c, nil
}

// runBusy sends the fleet's profiles as fast as they are taken, and tells what their real rate would cost.
func runBusy(o options, s *server, r *report) error {
	end := lastWholeHour()
	c, err := newBusyFleet(o.seeds, end-int64(o.minutes)*60)
	if err != nil {
		return err
	}
	hours, uploads := float64(o.minutes)/60, hourlyUploads*o.minutes/60
	in, _, err := measureIntake(s, postersOf(c.sources(), true), 0, uploads, nil)
	if err != nil {
		return err
	}
	disk, err := s.diskBytes()
	if err != nil {
		return err
	}
	if s.isIngle {
		r.fail(c.check(ingleAPI{s.url}, end, uploads/services/typesEach))
	}
	if o.minutes != 60 {
		fmt.Printf("The figures for an hour and a day are scaled from %d minutes.\n\n", o.minutes)
	}
	r.add("busy_core_share", "at most 1", in.ServerCPU.Seconds()/hours/hour)
	r.add("busy_cpu_seconds_per_hour", "", in.ServerCPU.Seconds()/hours)
	r.add("busy_mb_per_target_day", "", float64(disk)/1e6/targets/hours*24)
	r.add("peak_mb", "", s.peakMB())
	r.add("minutes", "", float64(o.minutes))
	r.add("uploads", "", float64(in.Uploads))
	r.add("disk_bytes", "", float64(disk))
	r.add("disk_bytes_per_profile", "", float64(disk)/float64(in.Uploads))
	r.addIntake(in)
	return nil
}

// check compares the number of profiles of each service and type, and the totals of the counters.
func (c *busyFleet) check(api ingleAPI, end int64, profiles int) error {
	for service := range services {
		for typeIndex := range typesEach {
			q := query{selector: fmt.Sprintf("{service_name=%q}", serviceName(service)), from: c.start, to: end, sampleType: "cpu"}
			if typeIndex > 0 {
				q.sampleType = c.kinds[typeIndex-1].sampleType
			}
			got, err := api.amount(q)
			if err != nil {
				return err
			}
			want := amount{c.totals[service][typeIndex].Load(), profiles}
			if got.Profiles != want.Profiles || want.Total != 0 && got.Total != want.Total {
				return fmt.Errorf("%s of %s: the server has %+v, and the plain sums are %+v", q.sampleType, q.selector, got, want)
			}
		}
	}
	fmt.Print("The profile counts, and the totals of the counters, equal the plain sums.\n\n")
	return nil
}
