// Command client sends an OTLP message through the code that is generated from one release of the schema. It reads the
// message as JSON, and prints the answer. With no -url it prints the request instead.
//
// Releases share their import paths, so each has a module file of its own: go run -modfile releases/1.9.mod ./client
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"

	collector "go.opentelemetry.io/proto/slim/otlp/collector/profiles/v1development"
	profiles "go.opentelemetry.io/proto/slim/otlp/profiles/v1development"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

var idField = regexp.MustCompile(`("(?:traceId|spanId)":\s*")([^"]*)`)

// recodeIDs converts between the hex of OTLP's JSON and the base64 of protobuf's.
func recodeIDs(text []byte, decode func(string) ([]byte, error), encode func([]byte) string) []byte {
	return idField.ReplaceAllFunc(text, func(field []byte) []byte {
		parts := idField.FindSubmatch(field)
		return []byte(string(parts[1]) + encode(must(decode(string(parts[2])))))
	})
}

func readRequest() *collector.ExportProfilesServiceRequest {
	text := recodeIDs(must(io.ReadAll(os.Stdin)), hex.DecodeString, base64.StdEncoding.EncodeToString)
	if new(profiles.Profile).ProtoReflect().Descriptor().Fields().ByName("samples") == nil { // Before 1.9.
		text = regexp.MustCompile(`"(sample|line)s":`).ReplaceAll(text, []byte(`"$1":`))
	}
	request := new(collector.ExportProfilesServiceRequest)
	check(protojson.Unmarshal(text, request))
	return request
}

func post(url, contentType string, body []byte) *http.Response {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(writer.Write(body))
	check(writer.Close())
	request := must(http.NewRequest("POST", url, &packed))
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Content-Encoding", "gzip")
	response := must(http.DefaultClient.Do(request))
	if got := response.Header.Get("Content-Type"); got != contentType {
		log.Fatalf("the answer to %s is %s", contentType, got)
	}
	return response
}

func main() {
	url := flag.String("url", "", "where to send it")
	asJSON := flag.Bool("json", false, "send JSON, not protobuf")
	flag.Parse()

	request := readRequest()
	contentType, body, unmarshal := "application/x-protobuf", must(proto.Marshal(request)), proto.Unmarshal
	if *asJSON {
		body = recodeIDs(must(protojson.Marshal(request)), base64.StdEncoding.DecodeString, hex.EncodeToString)
		contentType, unmarshal = "application/json", protojson.Unmarshal
	}
	if *url == "" {
		must(os.Stdout.Write(body))
		return
	}

	response := post(*url, contentType, body)
	answer := map[string]any{"Status": response.StatusCode}
	if response.StatusCode == http.StatusOK {
		var success collector.ExportProfilesServiceResponse
		check(unmarshal(must(io.ReadAll(response.Body)), &success))
		answer["Rejected"] = success.GetPartialSuccess().GetRejectedProfiles()
		answer["Message"] = success.GetPartialSuccess().GetErrorMessage()
	} else {
		var failure status.Status
		check(unmarshal(must(io.ReadAll(response.Body)), &failure))
		answer["Code"], answer["Message"] = failure.GetCode(), failure.GetMessage()
	}
	check(json.NewEncoder(os.Stdout).Encode(answer))
}
