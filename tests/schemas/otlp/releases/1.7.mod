module ingle/tests/schemas/otlp

go 1.26.0

require (
	go.opentelemetry.io/proto/slim/otlp/collector/profiles/v1development v0.0.1
	go.opentelemetry.io/proto/slim/otlp/profiles/v1development v0.0.1
	google.golang.org/genproto/googleapis/rpc v0.0.0-20260817212433-ac3dfec99bb1
	google.golang.org/protobuf v1.36.12
)

require go.opentelemetry.io/proto/slim/otlp v1.7.1 // indirect
