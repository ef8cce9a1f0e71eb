package e2e

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

type listedLine struct {
	Line                 int
	Self, Total, Objects float64
}

type listedFunction struct {
	Name, File string
	Lines      []listedLine
	Searched   []string
	Source     *struct {
		Path, Revision, Mismatch, Doubt string
		FirstLine                       int `json:"first_line"`
		Lines                           []string
	}
}

// workplace runs programs in one folder.
type workplace struct {
	t           *testing.T
	folder      string
	environment []string
}

// run has no deadline, since the Go command may have to compile its standard library.
func (w workplace) run(program string, arguments ...string) string {
	w.t.Helper()
	output, err := w.command(program, arguments...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s %v: %v\n%s", program, arguments, err, output)
	}
	return string(output)
}

func (w workplace) command(program string, arguments ...string) *exec.Cmd {
	command := exec.Command(program, arguments...)
	command.Dir = w.folder
	command.Env = append(command.Environ(), w.environment...)
	return command
}

func (w workplace) in(folder string) workplace { return workplace{w.t, folder, w.environment} }

func (w workplace) write(name, text string) {
	path := filepath.Join(w.folder, name)
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(text), 0o644))
}

func (w workplace) list(arguments ...string) outcome {
	return runCommand(w.command(ingleBinary(), append([]string{"list"}, arguments...)...))
}

// hottest is the first function of a listing.
func (w workplace) hottest(arguments ...string) listedFunction {
	w.t.Helper()
	output := w.list(append(arguments, "--format", "json")...).succeeded(w.t)
	return decode[struct{ Functions []listedFunction }](output).Functions[0]
}

// expectSource checks that a function's first line with a value holds `code`, in a file that is not in doubt.
func (w workplace) expectSource(function listedFunction, pathEnd, code string) {
	w.t.Helper()
	source := function.Source
	if source == nil {
		w.t.Fatalf("no source for %s in %v", function.File, function.Searched)
	}
	line := source.Lines[function.Lines[0].Line-source.FirstLine]
	if !strings.HasSuffix(source.Path, pathEnd) || !strings.Contains(line, code) || source.Mismatch+source.Doubt != "" {
		w.t.Errorf("got %q in %+v, want %q in %s", line, source, code, pathEnd)
	}
}

const listedProgram = `package main

import (
	"bytes"
	"os"
	"runtime"
	"runtime/pprof"

	"lib.example/Big"
)

type store struct{ kept [][]byte }

func (s *store) fill() {
	s.kept = append(s.kept, make([]byte, 4096))
	s.kept = append(s.kept, big.Block())
	s.kept = append(s.kept, bytes.Split([]byte("a b c"), []byte(" "))...)
}

func main() {
	runtime.MemProfileRate = 1
	var s store
	for i := 0; i < 10; i++ {
		s.fill()
	}
	runtime.GC()
	runtime.GC()
	pprof.Lookup("allocs").WriteTo(os.Stdout, 0)
}
`

// publishModule puts the program's dependency in a module proxy on disk, and returns the proxy's address.
func publishModule(t *testing.T) string {
	const goMod = "module lib.example/Big\n"
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	for name, text := range map[string]string{
		"go.mod": goMod,
		"big.go": "package big\n\nfunc Block() []byte {\n\treturn make([]byte, 8192)\n}\n",
	} {
		must(must(files.Create("lib.example/Big@v1.0.0/" + name)).Write([]byte(text)))
	}
	check(files.Close())
	proxy := workplace{t: t, folder: t.TempDir()}
	proxy.write("lib.example/!big/@v/v1.0.0.mod", goMod)
	proxy.write("lib.example/!big/@v/v1.0.0.info", `{"Version": "v1.0.0"}`)
	proxy.write("lib.example/!big/@v/v1.0.0.zip", archive.String())
	return "file://" + proxy.folder
}

// profileProgram builds the program with -trimpath, and returns its folder and its heap profile.
func profileProgram(t *testing.T) (workplace, string) {
	project := workplace{t, t.TempDir(), []string{
		"GOMODCACHE=" + t.TempDir(), "GOPROXY=" + publishModule(t), "GOSUMDB=off", "GOFLAGS=-mod=mod -modcacherw",
	}}
	project.write("go.mod", "module shop.example/app\n\ngo 1.19\n\nrequire lib.example/Big v1.0.0\n")
	project.write("cmd/main.go", listedProgram)
	program := filepath.Join(t.TempDir(), "program")
	project.run("go", "build", "-trimpath", "-o", program, "./cmd")
	return project, writeFile(t, "heap.pb.gz", []byte(project.run(program)))
}

func TestList(t *testing.T) {
	t.Parallel()
	built, profile := profileProgram(t)
	const fill = "main.(*store).fill"
	step := func(name string, test func(t *testing.T, project, elsewhere workplace)) {
		t.Run(name, func(t *testing.T) {
			project := workplace{t, built.folder, built.environment}
			test(t, project, project.in(t.TempDir()))
		})
	}

	step("finds a trimpath build", func(t *testing.T, project, elsewhere workplace) {
		project.expectSource(project.hottest(fill, profile), "cmd/main.go", "4096")
		project.expectSource(project.in(filepath.Join(project.folder, "cmd")).hottest(fill, profile), "main.go", "4096")
		project.expectSource(elsewhere.hottest(fill, profile, "--source-dir", project.folder), "/cmd/main.go", "4096")
	})

	step("finds GOROOT and the module cache", func(t *testing.T, _, elsewhere workplace) {
		elsewhere.expectSource(elsewhere.hottest("bytes.genSplit", profile), "/src/bytes/bytes.go", "make(")
		elsewhere.expectSource(elsewhere.hottest("Big.Block", profile), "/lib.example/!big@v1.0.0/big.go", "8192")
	})

	step("agrees with pprof on every line", func(t *testing.T, project, _ workplace) {
		text := goToolPprof(t, "-list", "fill$", "-unit=B", "-source_path", project.folder, "-trim_path", "shop.example/app", profile)
		rows := regexp.MustCompile(`(?m)^ *(?:(\d+)B|\.) +(\d+)B +(\d+):`).FindAllStringSubmatch(text, -1)
		lines := project.hottest(fill, profile).Lines
		if len(rows) != len(lines) {
			t.Fatalf("we list %v, and pprof:\n%s", lines, text)
		}
		number := func(digits string) float64 { return must(strconv.ParseFloat("0"+digits, 64)) }
		for i, row := range rows {
			if ours := lines[i]; ours.Self != number(row[1]) || ours.Total != number(row[2]) || float64(ours.Line) != number(row[3]) {
				t.Errorf("we say %+v, and pprof %q", ours, row[0])
			}
		}
	})

	step("gives line numbers without source", func(t *testing.T, _, elsewhere workplace) {
		result := elsewhere.list(fill, profile)
		if !regexp.MustCompile(`(?m)KiB .* 15$`).Match(result.succeeded(t)) ||
			!strings.Contains(result.errors, "cannot find shop.example/app/cmd/main.go; looked in "+elsewhere.folder) {
			t.Errorf("got %+v", result)
		}
	})

	step("refuses what it cannot list", func(t *testing.T, project, elsewhere workplace) {
		project.list("main.store.Fill", profile).refusedWith(t, 2, "did you mean "+fill+"?")
		project.list(fill, profile, "--source-dir", "nowhere").refusedWith(t, 2, `no source folder "nowhere"`)
		elsewhere.list(fill, profile, "--revision", "HEAD").refusedWith(t, 2, `no revision "HEAD"`)
	})

	step("reads a Git revision", func(t *testing.T, project, elsewhere workplace) {
		project.environment = append(project.environment, "GIT_CONFIG_GLOBAL="+os.DevNull)
		project.run("git", "init")
		project.run("git", "add", ".")
		project.run("git", "-c", "user.name=A", "-c", "user.email=a@shop.example", "commit", "-m", "Start")
		project.write("cmd/main.go", strings.Repeat("\n", 6)+listedProgram)

		if result := project.list(fill, profile); !strings.Contains(result.errors, "cmd/main.go seems not to match") {
			t.Errorf("got %+v, want a warning", result)
		}
		project.expectSource(project.hottest(fill, profile, "--revision", "HEAD"), "cmd/main.go", "4096")
		project.expectSource(elsewhere.hottest(fill, profile, "--revision", "HEAD", "--source-dir", project.folder+"/cmd"), "/cmd/main.go", "4096")
		project.expectSource(project.hottest("Big.Block", profile, "--revision", "HEAD"), "big.go", "8192")
		project.list(fill, profile, "--revision=--all").refusedWith(t, 2, `no revision "--all"`)
	})
}
