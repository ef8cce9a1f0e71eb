package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A program is a made-up C++ server, whose samples are random walks down its call graph. As in a real one, a few paths
// are hot and new stacks never stop appearing. It is the same on every run.
type program struct {
	random  *rand.Rand
	entries []*function // One for each of threadNames.
}

type function struct {
	name, file string
	module     *module
	address    uint64
	line       int64
	calls      []*function // The likeliest first.
	returns    float64     // The chance that a sample ends here.
}

type module struct {
	path  string
	start uint64
}

// A place is an instruction in a function: a call, or where the sample was taken.
type place struct {
	*function
	offset uint64
}

var (
	threadNames = []string{"storefront", "http-worker", "rpc-worker", "compaction"}
	modules     = []*module{
		{"/srv/storefront/bin/storefront", 0x55d0c4a00000},
		{"/usr/lib/x86_64-linux-gnu/libprotobuf.so.32.0.12", 0x7f3a11200000},
		{"/usr/lib/x86_64-linux-gnu/libc.so.6", 0x7f3a10c00000},
		{"[kernel.kallsyms]", 0xffffffff81000000},
	}
	words = strings.Fields(`read write parse flush lookup insert merge scan encode decode request buffer index cache page
		session order price block table queue socket header token batch range cursor filter`)
)

const (
	layers          = 52
	widestLayer     = 220
	functionBytes   = 0x400
	callsOfFunction = 5
)

// newProgram makes layers of functions, each of which calls into the next few. Deep layers are libraries and the kernel.
func newProgram() *program {
	p := &program{random: rand.New(rand.NewPCG(1, 2))}
	var below [][]*function
	for layer, made := layers-1, 0; layer >= 0; layer-- {
		functions := make([]*function, min(widestLayer, len(threadNames)+layer*layer))
		for i := range functions {
			made++
			functions[i] = p.newFunction(layer, made, below[:min(3, len(below))])
		}
		below = append([][]*function{functions}, below...)
	}
	p.entries = below[0]
	return p
}

func (p *program) newFunction(layer, number int, below [][]*function) *function {
	word := func() string { return words[p.random.IntN(len(words))] }
	f := &function{module: modules[max(0, (layer-28)/6)], line: 1 + p.random.Int64N(900)}
	f.address = f.module.start + uint64(number)*functionBytes
	f.file = fmt.Sprintf("/srv/storefront/src/%s/%s.cc", word(), word())
	f.name = fmt.Sprintf("%s_%s_%d", word(), word(), number)
	if layer < 40 && number%4 == 0 {
		f.name = fmt.Sprintf("store::%s_map<std::vector<store::%s, std::allocator<long> > >::%s", word(), word(), f.name)
	} else if layer < 40 {
		f.name = fmt.Sprintf("store::%s::%s", word(), f.name)
	}
	if layer >= 20 && p.random.IntN(3) == 0 {
		f.returns = 0.5 * p.random.Float64()
	}
	calls := 1 // Most functions spend their time in one callee.
	if p.random.IntN(3) == 0 {
		calls = callsOfFunction
	}
	for ; calls > 0 && len(below) > 0; calls-- {
		candidates := below[p.random.IntN(len(below))]
		f.calls = append(f.calls, candidates[p.random.IntN(len(candidates))])
	}
	return f
}

// skewed is 0 with the chance `first`, and each number after that is less likely in the same proportion.
func (p *program) skewed(limit int, first float64) int {
	n := 0
	for n < limit-1 && p.random.Float64() > first {
		n++
	}
	return n
}

// sample gives a thread and its stack, root first, which takes the room of `stack`.
func (p *program) sample(stack []place) (int, []place) {
	thread := p.skewed(len(p.entries), 0.5)
	stack = stack[:0]
	for f := p.entries[thread]; ; {
		if len(f.calls) == 0 || p.random.Float64() < f.returns {
			return thread, append(stack, place{f, 0x200 + 7*uint64(p.skewed(64, 0.5))})
		}
		call := p.skewed(len(f.calls), 0.69)
		stack = append(stack, place{f, 0x1b + 0x47*uint64(call)})
		f = f.calls[call]
	}
}
