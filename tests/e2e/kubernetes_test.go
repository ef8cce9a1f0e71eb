package e2e

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// morePodsThanAPage makes the list of pods take two requests.
const morePodsThanAPage = 501

func (c *realCluster) kubeconfig(t *testing.T) string {
	encode := base64.StdEncoding.EncodeToString
	return writeFile(t, "kubeconfig", []byte(fmt.Sprintf(`
current-context: test
contexts: [{name: test, context: {cluster: test, user: reader}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority-data: %[2]s}}]
users: [{name: reader, user: {client-certificate-data: %[2]s, client-key-data: %s}}]
`, c.url, encode(c.certificate), encode(c.key))))
}

func TestKubernetesAPIServer(t *testing.T) {
	shop, plain, other := startCountingTarget(t), startCountingTarget(t), startCountingTarget(t)
	cluster := startRealCluster(t)
	cluster.change(t, "POST", "/api/v1/namespaces", jsonMap{"metadata": jsonMap{"name": "prod"}})
	for i := 0; i < morePodsThanAPage; i++ {
		cluster.change(t, "POST", prodPods, runningPod(fmt.Sprint("pending-", i), other))
	}
	cluster.run(t, runningPod("shop", shop))
	unannotated := runningPod("plain", plain)
	unannotated["metadata"] = jsonMap{"name": "plain", "labels": jsonMap{"tier": "batch"}}
	cluster.run(t, unannotated)

	t.Log("a server with a token goes by the annotations, once it may")
	server := startDiscoverer(t, "serve", fmt.Sprintf(`
scrape_configs:
  - job_name: pods
    kubernetes_sd_configs: [{role: pod, api_server: %q, bearer_token: reader-token, tls_config: {ca_file: %q}}]
`, cluster.url, cluster.certificateFile))
	server.awaitSourceError(t, `HTTP status 403: pods is forbidden: User "reader" cannot list resource "pods"`)
	cluster.letReaderSeePods(t)
	server.awaitServices(t, "shop")
	server.awaitSourceError(t, "")
	labels := map[string]string{"service_name": "shop", "namespace": "prod", "pod": "shop", "container": "app",
		"instance": strings.TrimPrefix(shop.url, "http://")}
	if got := server.report(t).Targets[0].Labels; !reflect.DeepEqual(got, labels) {
		t.Errorf("the labels are %v", got)
	}

	t.Log("an agent with a kubeconfig goes by a namespace, selectors and rules")
	agent := startDiscoverer(t, "agent", fmt.Sprintf(`
scrape_configs:
  - job_name: pods
    kubernetes_sd_configs:
      - role: pod
        kubeconfig_file: %q
        namespaces: {names: [prod]}
        selectors: [{role: pod, label: "tier in (batch, cron)", field: "metadata.name!=late"}]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: debug, action: keep}
`, cluster.kubeconfig(t)))
	agent.awaitServices(t, "prod/app")

	t.Log("pods come, change and end")
	cluster.run(t, runningPod("late", other))
	cluster.run(t, runningPod("moved", other))
	server.awaitServices(t, "late", "moved", "shop")
	for _, name := range []string{"late", "moved"} {
		cluster.change(t, "PATCH", prodPods+"/"+name, jsonMap{"metadata": jsonMap{"labels": jsonMap{"tier": "cron"}}})
	}
	agent.awaitServices(t, "moved", "prod/app")
	cluster.change(t, "PATCH", prodPods+"/late/status", jsonMap{"status": jsonMap{"phase": "Succeeded"}})
	server.awaitServices(t, "moved", "shop")

	t.Log("the API server is killed, and returns")
	cluster.apiServer.kill()
	server.awaitSourceError(t, cluster.url)
	shop.awaitScrapes(t, 2)
	cluster.startAPIServer(t)
	cluster.change(t, "DELETE", prodPods+"/moved", nil)
	server.awaitServices(t, "shop")
	agent.awaitServices(t, "prod/app")
	server.expectOneBaseline(t, "shop", shop)
	agent.expectOneBaseline(t, "prod/app", plain)
}
