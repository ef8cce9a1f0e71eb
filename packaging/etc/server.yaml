# The settings of ingle.service. /usr/share/doc/ingle/docs/reference/configuration.md has all the keys.
# `systemctl reload ingle` takes up most changes, and logs a warning of those that need `systemctl restart ingle`.

storage:
  retention: 30d
  memory: 2GiB
#  retention_size: 50GiB

# Any Go process that imports net/http/pprof.
#scrape_configs:
#  - job_name: shop
#    static_configs:
#      - targets: ["localhost:6060"]
#        labels: {version: v1}

# It listens on 127.0.0.1:4040 by default, and elsewhere only once it has a token. This makes the first one:
# sudo -u ingle ingle token create admin --scope admin --data /var/lib/ingle
#server:
#  listen: ":4040"

# Ask for a token for reading too.
#access:
#  anonymous_read: false
