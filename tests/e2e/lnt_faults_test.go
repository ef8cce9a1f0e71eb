package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// submitUntilKilled returns the runs that were acknowledged.
func submitUntilKilled(server *process, body []byte) (runs []string) {
	for {
		response, err := http.Post(server.url+nts+"/runs", "application/json", bytes.NewReader(body))
		if err != nil {
			return runs
		}
		response.Body.Close()
		runs = append(runs, response.Header.Get("Location"))
	}
}

func TestKillsLeaveNoHalfRunAndNoStrayFile(t *testing.T) {
	t.Parallel()
	data, random := t.TempDir(), rand.New(rand.NewSource(1))
	// The second is re-packed as it arrives, so the kills land in that too.
	blobs := [][]byte{version2Blob(9, smallFunction), gzippedJSON(documentOf(9, smallFunction))}
	body := must(json.Marshal(runBody("m", "c", dict{"name": "a", "profile": blobs[0]}, dict{"name": "b", "profile": blobs[1]})))
	var acknowledged []string
	for kill := 0; kill < 6; kill++ {
		server := startServer(t, data)
		acknowledged = append(acknowledged, server.addRun(t, decode[dict](body)))
		var clients sync.WaitGroup
		results := make([][]string, 3)
		for i := range results {
			clients.Add(1)
			go func(i int) {
				defer clients.Done()
				results[i] = submitUntilKilled(server, body)
			}(i)
		}
		time.Sleep(time.Duration(random.Intn(40000)) * time.Microsecond)
		server.kill()
		clients.Wait()
		for _, runs := range results {
			acknowledged = append(acknowledged, runs...)
		}
	}
	for _, name := range []string{"stray.blobs", "stray.packed", "notes.txt"} {
		check(os.WriteFile(filepath.Join(data, "blobs", name), nil, 0o644))
	}

	server := startServer(t, data)
	for _, run := range acknowledged {
		server.lntGet(run).has(t, 200)
	}
	runs := strings.Fields(server.lntGet(nts + "/runs?limit=10000").column("uuid"))
	for _, run := range runs {
		profiles := strings.Fields(server.lntGet(nts + "/runs/" + run + "/profiles").column("uuid"))
		if tests := server.lntGet(nts + "/runs/" + run + "/samples").column("test"); tests != "a b" || len(profiles) != 2 {
			t.Fatalf("run %s has the tests %s and the profiles %v", run, tests, profiles)
		}
		server.checkCode(t, nts+"/profiles/"+profiles[1], smallFunction)
	}
	eventually(t, "the sweep", func() bool {
		return len(blobFiles(data, "*.blobs")) == len(runs) && len(blobFiles(data, "*.packed")) == len(runs)
	})
	if len(blobFiles(data, "notes.txt")) != 1 {
		t.Error("it removed a file that is not its own")
	}
	ingle("data", "verify", data).succeeded(t)
}

func TestAFailingDiskRefusesRunsAndServesProfiles(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := startServer(t, data)
	long := longFunction(5000)
	blob := version2Blob(9, long)
	_, profile := server.addBlob(t, blob)
	limit := func(bytes string) {
		check(exec.Command("prlimit", "--pid", fmt.Sprint(server.Process.Pid), "--fsize="+bytes+":").Run())
	}
	limit("50000")
	// The first cannot write its file, and the second cannot commit.
	for _, sent := range [][]byte{blob, {2}} {
		refused := server.lnt("POST", nts+"/runs", runBody("new", "c", dict{"name": "t", "profile": sent}))
		if refused.fails(t, 503, "unavailable"); refused.header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
	}
	server.checkCode(t, profile, long)
	server.checkCode(t, profile, long)
	server.checkExpansions(t, 1)
	eventually(t, "the refused files to go", func() bool { return len(blobFiles(data, "*")) == 1 })
	server.lntGet(nts+"/machines/new").has(t, 404)

	limit("unlimited")
	server.addBlob(t, blob)
	eventually(t, "the copy to be saved", func() bool {
		server.lntGet(profile+"/functions/long").has(t, 200)
		return len(blobFiles(data, "*.packed")) == 1
	})
	server.checkExpansions(t, 1)
}

func TestBackupsHoldRunsAndNoticeDamagedBlobs(t *testing.T) {
	t.Parallel()
	data, backup, restored := t.TempDir(), t.TempDir(), t.TempDir()
	server := startServer(t, data)
	_, profile := server.addBlob(t, version2Blob(9, smallFunction))
	_, later := server.addBlob(t, gzippedJSON(documentOf(9, smallFunction)))
	server.checkCode(t, profile, smallFunction)
	server.addBlob(t, []byte{2})

	if line := string(ingle("data", "backup", backup, "--data", data).succeeded(t)); !strings.HasSuffix(line, "; 3 LNT runs with 3 profiles\n") {
		t.Errorf("got %q", line)
	}
	ingle("data", "restore", backup, "--data", restored).succeeded(t)
	server = startServer(t, restored)
	server.checkCode(t, profile, smallFunction)
	server.lntGet(later+"/document").is(t, documentOf(9, smallFunction))

	files := blobFiles(backup, "*")
	content := must(os.ReadFile(files[0]))
	content[0] ^= 1
	check(os.WriteFile(files[0], content, 0o644))
	check(os.Remove(files[1]))
	if got := ingle("data", "verify", backup); got.status != 3 || !strings.Contains(got.errors, files[0]) ||
		!strings.Contains(got.errors, files[1]) || !strings.Contains(got.errors, "2 faults") {
		t.Errorf("got %+v", got)
	}

	check(os.Remove(filepath.Join(backup, "head.db")))
	ingle("serve", "--data", backup, "--listen", "127.0.0.1:0").refusedWith(t, 3, "restore a backup")
}

func TestTheFilesOfADeletedRunOutlastABackupThatReadsThem(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	server := startServer(t, data)
	run, profile := server.addBlob(t, []byte{2})
	hold := must(os.Open(filepath.Join(data, "blobs")))
	check(syscall.Flock(int(hold.Fd()), syscall.LOCK_SH))
	server.lnt("DELETE", run, nil).has(t, 204)
	server.lntGet(profile+"/blob").has(t, 404)
	if len(blobFiles(data, "*")) != 1 {
		t.Error("the file is gone")
	}
	check(hold.Close())
	eventually(t, "the sweep", func() bool { return len(blobFiles(data, "*")) == 0 })
}
