package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The build ids of the files gcc and gcc-other in tests/data/native.
const (
	shopBuild      = "3155e33da679eac2967a2333a0a0a89a33740c13"
	otherShopBuild = "4c98601466d7e1c9d4e744d4ff1a6362d03dba47"
	shopSquare     = "shop::square(long)"
	shopSelector   = `{service_name="shop"}`
)

func nativeFile(name string) string {
	return must(filepath.Abs(filepath.Join("..", "data", "native", name)))
}

// bareShop is a pprof of tests/data/native/gcc with nothing but addresses: `square` in shop::square, which is inlined
// into shop::total, and 3 in shop::total itself.
func bareShop(square uint64) []byte {
	const start = 0x55d000001000
	parts := [][]byte{
		message(1, number(1, 1), number(2, 2)),
		message(2, number(1, 1), number(1, 3), number(2, square)),
		message(2, number(1, 2), number(1, 3), number(2, 3)),
		message(3, number(1, 1), number(2, start), number(3, start+0x1000), number(4, 0x1000), number(5, 3), number(6, 4)),
	}
	for i, offset := range []uint64{0x50, 0x67, 0xe8} {
		parts = append(parts, message(4, number(1, uint64(i+1)), number(2, 1), number(3, start+offset)))
	}
	for _, text := range []string{"", "cpu", "nanoseconds", "/opt/ingle-test/shop", shopBuild} {
		parts = append(parts, message(6, []byte(text)))
	}
	return bytes.Join(parts, nil)
}

type instructionListing struct {
	Functions []struct {
		Name         string
		Self, Total  float64
		Instructions []struct {
			Address, Text string
			Count         float64
		}
		InstructionLines []*int `json:"instruction_lines"`
		Lines            []struct {
			Function, Text string
			Line           int
			Inlined        bool
		}
	}
	Missing []struct{ Reason, Message string }
}

// heat gives "TEXT @ LINE" for each instruction of the first function that has a value.
func (l instructionListing) heat() map[string]float64 {
	heat := map[string]float64{}
	function := l.Functions[0]
	for i, instruction := range function.Instructions {
		if line := function.InstructionLines[i]; instruction.Count != 0 && line != nil {
			heat[fmt.Sprintf("%s @ %d", strings.Join(strings.Fields(instruction.Text), " "), function.Lines[*line].Line)] += instruction.Count
		}
	}
	return heat
}

func shopHeat(square, rest float64) map[string]float64 {
	return map[string]float64{"imulq %rcx, %rsi @ 6": square, "jne 0x1040 <+0x20> @ 14": rest}
}

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// expectNamedShop asks for every view of the 24 profiles that TestSymbolsThatArriveLate sends.
func expectNamedShop(t *testing.T, server *process, start int64) {
	t.Helper()
	const square, rest = 12*7 + 12*21, 24 * 3
	for _, rollups := range []string{"true", "false"} {
		ask := func(route string, more ...string) []byte {
			return server.get(t, api(route, append(more, "query", shopSelector, "from", fmt.Sprint(start), "rollups", rollups)...))
		}
		expectEqual(t, "top", decode[topReport](ask("top")).costs(), map[string]cost{
			shopSquare: {square, square}, "shop::taxed(long)": {0, square},
			"shop::total(long const*, long)": {rest, square + rest}, "checkout": {0, square + rest},
		})
		for _, route := range []string{"timeline", "breakdown"} {
			expectEqual(t, route, decode[topReport](ask(route, "function", "square")).Total, square)
		}
		heaviest := decode[struct{ Items []struct{ Total float64 } }](ask("profiles", "function", "square")).Items[0]
		expectEqual(t, "profiles", heaviest.Total, 21)
		lines := decode[struct{ Functions []listedFunction }](ask("lines", "function", "square")).Functions
		expectEqual(t, "lines", lines[0].Lines, []listedLine{{Line: 6, Self: square, Total: square}})
		expectEqual(t, "instructions", decode[instructionListing](ask("instructions", "function", "square")).heat(), shopHeat(square, rest))
		for _, answer := range [][]byte{ask("flamegraph"), ask("callgraph"), ask("calls", "function", "taxed"), ask("export", "format", "folded")} {
			if !bytes.Contains(answer, []byte(shopSquare)) || bytes.Contains(answer, []byte("shop+0x")) {
				t.Errorf("bare frames in %s", answer)
			}
		}
	}
	difference := decode[struct {
		Stacks []struct {
			Frames       []string
			Base, Target float64
		}
	}](ingle("diff", `{node="n0"}`, `{node="n1"}`, "--server", server.url, "--from", fmt.Sprint(start), "--scale", "raw", "--format", "json").succeeded(t))
	grown := difference.Stacks[0]
	if grown.Frames[len(grown.Frames)-1] != shopSquare || grown.Target != 3*grown.Base {
		t.Errorf("diff: got %+v", difference)
	}
}

func TestSymbolsThatArriveLate(t *testing.T) {
	t.Parallel()
	data, start := t.TempDir(), time.Now().Unix()/3600*3600-4*3600
	server := startServer(t, data)
	for i := int64(0); i < 24; i++ {
		address := fmt.Sprintf("%s/ingest?name=%s&from=%d", server.url, url.QueryEscape(fmt.Sprintf("shop{node=n%d}", i%2)), start+300*i)
		status, body := statusAndBody(http.Post(address, "", bytes.NewReader(bareShop(uint64(7+i%2*14)))))
		if status != http.StatusOK {
			t.Fatalf("status %d: %s", status, body)
		}
	}
	server.settle(t)
	expectBare := func() {
		t.Helper()
		expectEqual(t, "bare", server.top(t, shopSelector, "cpu", "from", fmt.Sprint(start)).Functions[0].Name, "shop+0x1050")
		answer := server.get(t, api("instructions", "function", "shop", "from", fmt.Sprint(start)))
		expectEqual(t, "reason", decode[instructionListing](answer).Missing[0].Reason, "no_binary")
	}
	ingle("binary", "upload", nativeFile("gcc-other"), "--server", server.url).succeeded(t)
	expectBare()
	ingle("binary", "upload", nativeFile("gcc.stripped"), nativeFile("gcc.debug"), "--server", server.url).succeeded(t)
	expectNamedShop(t, server, start)

	backup := filepath.Join(t.TempDir(), "backup")
	if copied := ingle("data", "backup", backup, "--data", data).succeeded(t); bytes.Contains(copied, []byte(" 0 roll-ups")) {
		t.Errorf("nothing was rolled up: %s", copied)
	}
	server.kill()
	server = startServer(t, data)
	expectNamedShop(t, server, start)
	ingle("binary", "delete", strings.ToUpper(shopBuild), "--server", server.url).succeeded(t)
	expectBare()
	expectMatch(t, ingle("binary", "list", "--server", server.url).succeeded(t), `^ *BUILD ID.*\n`+otherShopBuild+`.* gcc-other\n$`)
	expectNamedShop(t, startServer(t, backup), start)

	file := must(filepath.Glob(filepath.Join(backup, "binaries", "*.elf")))[0]
	check(os.WriteFile(file, bytes.ToUpper(must(os.ReadFile(file))), 0o644))
	if verdict := ingle("data", "verify", backup); verdict.status != 3 || !strings.Contains(verdict.errors, file+" is damaged") {
		t.Errorf("got %+v", verdict)
	}
}

func TestListSaysThatTheServersDebugFileHasNoCode(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	expectAnswer(t, http.StatusOK, "")(statusAndBody(http.Post(server.url+"/ingest?name=shop", "", bytes.NewReader(bareShop(7)))))
	ingle("binary", "upload", nativeFile("gcc.debug"), "--server", server.url).succeeded(t)
	ingle("list", "--asm", "square", shopSelector, "--server", server.url).refusedWith(t, 3, "cannot show instructions of")
}

func TestUploadsOfBinariesAreChecked(t *testing.T) {
	t.Parallel()
	server := startServer(t, t.TempDir())
	whole := must(os.ReadFile(nativeFile("gcc")))
	for words, body := range map[string][]byte{
		"no ELF file": bareShop(1), "cut off": whole[:9000], "it has no build id": must(os.ReadFile(nativeFile("gcc.anonymous"))),
	} {
		expectAnswer(t, http.StatusUnprocessableEntity, words)(statusAndBody(http.Post(server.url+api("binaries"), "", bytes.NewReader(body))))
	}
	if wrong := ingle("binary", "upload", nativeFile("gcc"), "--build-id", otherShopBuild, "--server", server.url); wrong.status == 0 ||
		!strings.Contains(wrong.errors, "its build id is "+shopBuild) {
		t.Errorf("got %+v", wrong)
	}
	expectMatch(t, server.get(t, api("binaries")), `^\{"binaries": ?\[\]\}`)
}

func TestStoredProfilesKeepAddressesOnlyOfBareFrames(t *testing.T) {
	t.Parallel()
	folder := filepath.Dir(writeFile(t, "any-name", must(os.ReadFile(nativeFile("gcc")))))
	server := startServer(t, t.TempDir(), "--debug-dir", folder)
	_, sent := statusAndBody(http.Post(server.url+api("convert", "format", "folded"), "", bytes.NewReader(bareShop(7))))
	expectMatch(t, sent, `;shop::square\(long\).* 7\n`)

	named := filepath.Join(t.TempDir(), "named.pb.gz")
	ingle("convert", writeFile(t, "bare.pb", bareShop(7)), "--binary", nativeFile("gcc.debug"), "-o", named).succeeded(t)
	ingle("push", named, "--service", "named", "--server", server.url).succeeded(t)
	ingle("push", named, "--service", "kept", "--keep-addresses", "--server", server.url).succeeded(t)

	list := func(service string) outcome {
		return ingle("list", "square", `{service_name="`+service+`"}`, "--asm", "--format", "json", "--server", server.url)
	}
	list("named").refusedWith(t, 3, "the store no longer has this function's addresses")
	expectEqual(t, "kept", decode[instructionListing](list("kept").succeeded(t)).heat(), shopHeat(7, 3))
	expectEqual(t, "top", server.top(t, `{service_name="kept"}`, "cpu").costs(), server.top(t, `{service_name="named"}`, "cpu").costs())
}

func TestDebugFoldersOfTheConfigurationAreReloaded(t *testing.T) {
	t.Parallel()
	w := workplace{t: t, folder: t.TempDir()}
	w.write("symbols/any-name", string(must(os.ReadFile(nativeFile("gcc.debug")))))
	w.write("ingle.yaml", "binaries: {memory: 64MiB}\n")
	server := startServer(t, t.TempDir(), "--config", filepath.Join(w.folder, "ingle.yaml"))
	statusAndBody(server.upload("shop", bytes.NewReader(bareShop(7))))
	hottest := func() string { return server.top(t, shopSelector, "cpu").Functions[0].Name }
	expectEqual(t, "before", hottest(), "shop+0x1050")
	w.write("ingle.yaml", "binaries: {debug_dirs: [symbols]}\n")
	check(server.Process.Signal(syscall.SIGHUP))
	eventually(t, "names", func() bool { return hottest() == shopSquare })
}
