# shellcheck shell=bash
# Pod discovery against a real kube-apiserver and etcd, both on loopback.

suite_kubernetes() {
  need_go
  need_conda kubernetes kubernetes-server etcd
  build_ingle
  (cd tests/e2e && INGLE_TEST_KUBERNETES=1 go test -count=1 -run '^TestKubernetes' ./...)
}
