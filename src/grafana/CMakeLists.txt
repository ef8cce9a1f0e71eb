ingle_folder(grafana USES query TEST_USES jobs)
