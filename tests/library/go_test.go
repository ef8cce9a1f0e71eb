package library

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestGoOutsideTheRepository(t *testing.T) {
	p := newProject(t, "main.go")
	p.run("go mod init shop\n" + p.snippet("build-go"))
	shop := p.startServer("./shop", "127.0.0.1:0")
	p.write("heap", p.get(shop+"/debug/delta/heap"))
	p.expectMatch(p.run("go tool pprof -symbolize=none -raw heap"), `alloc_objects/count alloc_space/bytes`)

	p.write("ingle.yaml", strings.Replace(p.snippet("ingle.yaml"), "localhost:6060", shop, 1))
	ingle := p.startServer(filepath.Join(checkout, "build/ingle"), "serve",
		"--listen", "127.0.0.1:0", "--data", "data", "--config", "ingle.yaml", "--scrape-interval", "2s")
	for _, kind := range []string{"memory", "mutex", "block"} {
		p.await(ingle+"/metrics", `profile="`+kind+`",result="ok"`)
	}
	p.await(ingle+"/api/v1/types", "alloc_space")
	subtracted := regexp.MustCompile(`ingle_delta_profiles_total{.*} [1-9]`)
	if metrics := p.get(ingle + "/metrics"); subtracted.MatchString(metrics) {
		t.Errorf("the server subtracted a second time:\n%s", metrics)
	}

	metrics := p.get(shop + "/metrics")
	p.expectMatch(metrics, `\ningle_delta_mismatches_total 0\n`)
	p.expectMatch(metrics, `\ningle_delta_profiles_total{method="reference"} [1-9]`)
}

// startServer uses the compare method, and returns the address that the program prints.
func (p project) startServer(program string, arguments ...string) string {
	command := exec.Command(program, arguments...)
	command.Dir = p.folder
	command.Env = append(os.Environ(), "INGLE_DELTA_METHOD=compare", "TMPDIR="+p.folder)
	output, err := command.StdoutPipe()
	p.check(err)
	command.Stderr = command.Stdout
	p.check(command.Start())
	p.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	var printed []string
	for lines := bufio.NewScanner(output); lines.Scan(); printed = append(printed, lines.Text()) {
		if _, address, found := strings.Cut(lines.Text(), "istening on "); found {
			return address
		}
	}
	p.Fatalf("%s did not start: %q", program, printed)
	return ""
}

func (p project) await(url, text string) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(p.get(url), text); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("%s never came at %s:\n%s", text, url, p.get(url))
		}
	}
}

func (p project) get(url string) string {
	p.Helper()
	answer, err := http.Get(url)
	p.check(err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	p.check(err)
	if answer.StatusCode != http.StatusOK {
		p.Fatalf("%s: %s: %s", url, answer.Status, body)
	}
	return string(body)
}
