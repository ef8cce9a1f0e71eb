package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"sync"
)

// A service checks and formats Go source. Parsers recurse, so random sources give many distinct stacks, and random
// chains of middleware do the same for the contended lock.
type service struct {
	size
	mutex  sync.Mutex
	counts map[string]int
}

func (s *service) load(seed uint64, requests int) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range requests {
		reply(compile(source(random, s.nesting)))
		for range 80 {
			s.route(random, 1+random.IntN(s.routeDepth))
		}
	}
}

func (s *service) route(random *rand.Rand, depth int) {
	if depth == 0 {
		s.count("handled")
		return
	}
	[]func(*rand.Rand, int){s.authorize, s.trace, s.limit}[random.IntN(3)](random, depth-1)
}

func (s *service) authorize(random *rand.Rand, depth int) { s.route(random, depth) }
func (s *service) trace(random *rand.Rand, depth int)     { s.route(random, depth) }
func (s *service) limit(random *rand.Rand, depth int)     { s.route(random, depth) }

func (s *service) count(event string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.counts[event]++
	runtime.Gosched() // Makes others wait, even on one processor.
}

func source(random *rand.Rand, nesting int) string {
	var text strings.Builder
	text.WriteString("package p\n")
	for i := range 30 {
		fmt.Fprintf(&text, "func f%d(a, b int) int { %s; return a }\n", i, statement(random, nesting, nesting))
	}
	return text.String()
}

func statement(random *rand.Rand, depth, nesting int) string {
	if depth == 0 {
		return "a += " + expression(random, nesting)
	}
	forms := []string{"if %s > b { %s }", "for range %s + b { %s }", "switch %s { default: %s }", "b = %s; %s"}
	return fmt.Sprintf(forms[random.IntN(len(forms))], expression(random, nesting), statement(random, depth-1, nesting))
}

func expression(random *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"a", "b"}[random.IntN(2)]
	}
	forms := []string{"(%s + %s)", "max(%s, %s)", "len([]int{%s, %s})", "map[int]int{0: %s}[%s]"}
	return fmt.Sprintf(forms[random.IntN(len(forms))], expression(random, depth-1), expression(random, depth-1))
}

func compile(text string) string {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", text, 0)
	check(err)
	_, err = new(types.Config).Check("p", files, []*ast.File{file}, &types.Info{Types: map[ast.Expr]types.TypeAndValue{}})
	check(err)
	var formatted strings.Builder
	check(format.Node(&formatted, files, file))
	return formatted.String()
}

func reply(text string) {
	body, err := json.Marshal(map[string]any{"source": text, "names": regexp.MustCompile(`f\d+`).FindAllString(text, -1)})
	check(err)
	check(json.Unmarshal(body, new(any)))
	writer := gzip.NewWriter(new(bytes.Buffer))
	_, err = writer.Write(body)
	check(err)
	check(writer.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
