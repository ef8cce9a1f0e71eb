# shellcheck shell=bash disable=SC2154 # backends.sh sets the folder, ports and secrets.
# The S3 server of backends.sh: SeaweedFS, with one key and a bucket named ingle.

need_seaweedfs() { has weed || need_conda seaweedfs 'seaweedfs=4.18'; }

s3_home() { echo "$folder/s3"; }
s3_pid_file() { echo "$folder/s3/pid"; }

# s3_request METHOD PATH [CURL_FLAG...]
s3_request() {
  curl --disable --silent --fail --noproxy '*' --max-time 5 --output /dev/null --config - \
    --aws-sigv4 aws:amz:us-east-1:s3 --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' \
    --request "$1" "http://127.0.0.1:$s3_port/$2" "${@:3}" <<<"user = $s3_key:$s3_secret"
}

# The gateway answers before the volume server behind it does, so only an object that was stored is proof. After a
# restart that takes 15 seconds, for which SeaweedFS waits for its volumes.
s3_answers() {
  is_listened_on "$s3_port" && is_running s3 || return 1
  [[ -e bucket-made ]] || { s3_request PUT ingle && touch bucket-made; } || return 1
  s3_request PUT ingle/ready --header 'Content-Type: text/plain' --data-binary ready && s3_request DELETE ingle/ready
}

# Without an identity, SeaweedFS would take any signature and none.
write_s3_identity() {
  cat >identities.json <<END
{"identities": [{
  "name": "ingle",
  "credentials": [{"accessKey": "$s3_key", "secretKey": "$s3_secret"}],
  "actions": ["Admin", "Read", "List", "Tagging", "Write"]
}]}
END
}

# SeaweedFS is four servers in one process, each with a port for HTTP and one for gRPC. A ninth, for Iceberg, is off.
start_s3() {
  local port=$s3_port part ports=()
  ! is_running s3 || return 0
  for part in s3.port s3.port.grpc {master,volume,filer}.port{,.grpc}; do
    ! is_listened_on "$port" || die "another program has taken one of SeaweedFS's ports, $port"
    ports+=("-$part=$((port++))")
  done
  umask 077
  mkdir -p "$folder/s3"
  cd "$folder/s3" || exit
  write_s3_identity
  setsid env -i "HOME=$PWD" "$(command -v weed)" -logtostderr server -dir=. \
    -ip=127.0.0.1 -ip.bind=127.0.0.1 "${ports[@]}" \
    -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=1024 \
    -volume.max=500 -volume.minFreeSpace=16MiB -volume.preStopSeconds=0 \
    -filer -filer.localSocket=filer.sock -filer.allowedOrigins=http://127.0.0.1 \
    -s3 -s3.config=identities.json -s3.localSocket=s3.sock -s3.port.iceberg=0 \
    </dev/null >>"$folder/s3.log" 2>&1 &
  echo $! >pid
  await_server s3 $! "$folder/s3.log"
}

# Each gRPC port has a twin in /tmp, which no flag moves or turns off.
end_s3() {
  local part port=$((s3_port + 1))
  is_running s3 || return 0
  end_server s3 "$1"
  for part in s3 master volume filer; do
    rm -f "/tmp/seaweedfs-$part-grpc-$port.sock"
    ((port += 2))
  done
}

stop_s3() { end_s3 TERM; }
kill_s3() { end_s3 KILL; }
