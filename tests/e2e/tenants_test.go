package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// getAs takes a token and a tenant, either of which may be empty.
func (p *process) getAs(token, tenant, path string) string {
	request := must(http.NewRequest("GET", p.url+path, nil))
	if token != "" {
		request.SetBasicAuth("someone", token)
	}
	request.Header.Set("X-Scope-OrgID", tenant)
	_, body := statusAndBody(http.DefaultClient.Do(request))
	return string(body)
}

func TestCommandsWorkInATenant(t *testing.T) {
	t.Parallel()
	data, backup := t.TempDir(), t.TempDir()
	server := startServer(t, data)
	in := func(tenant string, arguments ...string) outcome {
		return ingleWith([]string{"INGLE_SERVER=" + server.url, "INGLE_TENANT=" + tenant}, arguments...)
	}
	hottest := func(tenant, source string) string {
		return decode[topReport](in(tenant, "top", source, "--format", "json").succeeded(t)).Functions[0].Name
	}
	profile := writeFile(t, "cpu.pb", bareShop(7))
	for _, tenant := range []string{"", "blue", "red"} {
		in(tenant, "push", profile, "--service", "shop").succeeded(t)
		in(tenant, "pin", "create", "kept", "shop").succeeded(t)
	}
	in("blue", "binary", "upload", nativeFile("gcc")).succeeded(t)
	in("red", "pin", "delete", "kept").succeeded(t)
	in("a|b", "services").refusedWith(t, 2, `INGLE_TENANT: "a|b" names several tenants`)

	ingle("data", "backup", backup, "--data", data).succeeded(t)
	ingle("data", "verify", "--data", backup).succeeded(t)
	server = startServer(t, backup)
	expectEqual(t, "blue's hottest", hottest("blue", "pin:kept"), shopSquare)
	if hottest("", "pin:kept") == shopSquare || hottest("red", "{}") == shopSquare {
		t.Error("the binary of one tenant named the frames of another")
	}
	in("red", "top", "pin:kept").refusedWith(t, 2, "there is no pin")
	expectEqual(t, "tenants", server.getAs("", "", api("tenants")), `{"tenants":["anonymous","blue","red"]}`+"\n")
}

func TestABoundAdminManagesOnlyItsTenantsTokens(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	createToken(t, data, "ci", "submit")
	blue := printedToken(t, ingle("token", "create", "lead", "--scope", "admin", "--tenant", "blue", "--data", data))
	server := startServer(t, data)
	as := func(arguments ...string) outcome {
		return ingleWithToken(blue, append(arguments, "--server", server.url)...)
	}
	as("token", "revoke", "ci").refusedWith(t, 2, `there is no token "ci"`)
	as("token", "create", "x", "--scope", "read", "--tenant", "red").refusedWith(t, 2, "manages only")
	key := strings.TrimSpace(string(as("token", "create", "ci", "--scope", "submit", "--short").succeeded(t)))
	expectEqual(t, "digits", len(key), 32)
	listed := as("token", "list", "--format", "json").succeeded(t)
	if bytes.Count(listed, []byte(`"name"`)) != 2 || bytes.Count(listed, []byte(`"tenant":"blue"`)) != 2 {
		t.Errorf("listed %s", listed)
	}

	request := must(http.NewRequest("POST", server.url+"/ingest?name=shop", bytes.NewReader(oneSample("cpu", "main", 7))))
	request.Header.Set("DD-API-KEY", key)
	statusAndBody(http.DefaultClient.Do(request))
	expectEqual(t, "blue's total", decode[topReport]([]byte(server.getAs(blue, "", api("top")))).Total, 7)
	expectEqual(t, "the default tenant's total", server.top(t, "{}", "cpu").Total, 0)
}

func TestScrapeJobsNameTenants(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	admin := createToken(t, data, "ana", "admin")
	blue := printedToken(t, ingle("token", "create", "team", "--scope", "submit", "--tenant", "blue", "--data", data))
	target := startCountingTarget(t)
	// Jobs come as name, tenant, name, tenant...
	config := func(jobs ...string) string {
		text := "global: {scrape_interval: 200ms}\nscrape_configs:\n"
		for i := 0; i < len(jobs); i += 2 {
			text += fmt.Sprintf("  - {job_name: %s, tenant: %s, static_configs: [{targets: [%q]}]}\n", jobs[i], jobs[i+1], target.url)
		}
		return writeFile(t, "ingle.yaml", []byte(text))
	}
	server := startServer(t, data, "--config", config("job_usual", "null", "job_blue", "blue"))
	agent := func(token, tenant, file string) *process {
		return start(t, "env", "INGLE_TOKEN="+token, "INGLE_TENANT="+tenant, ingleBinary(), "agent", "--server", server.url,
			"--spool", t.TempDir(), "--listen", "127.0.0.1:0", "--config", file)
	}
	agent(admin, "green", config("sent_green", "null", "sent_red", "red"))
	bound := agent(blue, "", config("sent_blue", "null", "stray", "red"))
	eventually(t, "a refusal", func() bool { return bound.measured(t, `ingle_forwarded_profiles_total{result="refused"}`) > 0 })
	for tenant, wanted := range map[string]string{"": "job_usual", "blue": "job_blue sent_blue", "green": "sent_green", "red": "sent_red"} {
		eventually(t, wanted, func() bool {
			var names []string
			for _, service := range decode[struct{ Services []struct{ Name string } }]([]byte(server.getAs(admin, tenant, api("services")))).Services {
				names = append(names, service.Name)
			}
			return strings.Join(names, " ") == wanted
		})
	}

	for _, path := range []string{"/metrics", api("targets")} {
		for token, own := range map[string]string{blue: "job_blue", "": "job_usual"} {
			if text := server.getAs(token, "", path); !strings.Contains(text, own) || strings.Count(text, `"job_`) != strings.Count(text, `"`+own) {
				t.Errorf("%s should name %s alone: %s", path, own, text)
			}
		}
	}
	if text := server.getAs(admin, "", "/metrics"); !strings.Contains(text, `{tenant="blue",scrape_job="job_blue"`) || !strings.Contains(text, `{scrape_job="job_usual"`) {
		t.Errorf("an unbound token should see all the jobs: %s", text)
	}
}
