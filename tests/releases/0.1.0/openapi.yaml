openapi: 3.0.3
info:
  title: Ingle
  version: "1"
  description: |
    A profile belongs to the time range that holds its start: from <= start < to. An empty selection is a 200 with
    a total of 0 and a warning. Integers are exact, and may need 64 bits.

    Each operation's x-scope is the scope that a token needs for it: open (none), read, submit, triage, manage or admin,
    each of which includes those before it. Unless it is switched off, read needs no token, and a server that never had
    a token asks for none. An unreadable Authorization header is a 400, a missing, unknown or revoked token a 401, and
    too low a scope a 403.

    The header X-Scope-OrgID names the tenant of any request that is not open. Without it that is the one that the token
    is bound to, or else anonymous. A bad name is a 400, and another tenant than a bound token's a 403.

    A default answer stands for the statuses that its description names. Later releases only add: routes, optional
    parameters, keys of answers, and values of enums.
servers: [{ url: . }]
security: [{}, { token: [] }, { password: [] }, { api_key: [] }]
paths:
  /: &page_file
    get:
      x-scope: open
      summary: A file of the web page, or this description
      responses:
        "200":
          description: The file.
          content: { text/html: {}, text/javascript: {}, text/css: {}, image/svg+xml: {}, text/plain: {} }
        "304": { description: The copy with that ETag is current. }
        default: { $ref: "#/components/responses/Error" }
  /app.js: *page_file
  /chunk.js: *page_file
  /benchmarks.js: *page_file
  /app.css: *page_file
  /favicon.svg: *page_file
  /openapi.yaml: *page_file
  /ready:
    get:
      x-scope: open
      summary: Whether the server takes requests
      parameters:
        - name: for
          in: query
          description: The kind of request. By default, all that the role of a cluster's node allows.
          schema: { type: string, enum: [all, ingest, query] }
      responses:
        "200": { description: It does., content: { text/plain: {} } }
        "503": { description: "A node of a cluster lacks a back end that they need, or has another role.", content: { text/plain: {} } }
        default: { $ref: "#/components/responses/Error" }
  /metrics:
    get:
      x-scope: read
      summary: The server's own measurements, in Prometheus's text format
      responses:
        "200": { description: The measurements., content: { text/plain: {} } }
        default: { $ref: "#/components/responses/Error" }
  /ingest: &ingest
    post:
      x-scope: submit
      summary: Store one profile
      parameters:
        - name: name
          in: query
          required: true
          description: The service, and the labels of the process. The label __name__ names the kind of profile.
          schema: { type: string }
          example: shop{node=n1,version=v2}
        - name: from
          in: query
          description: The start, for a profile with no time of its own. Unix time in s, ms, us or ns.
          schema: { type: string }
        - name: until
          in: query
          description: The end, likewise.
          schema: { type: string }
        - name: format
          in: query
          description: Needed for jfr, lines, trie and tree. With folded and speedscope, see docs/reference/protocols.md. Others are found by content.
          schema: { type: string }
        - { name: spyName, in: query, description: Any text marks the sender as an agent., schema: { type: string } }
        - { name: sampleRate, in: query, description: Of folded CPU or wall samples., schema: { type: number, default: 100 } }
        - { name: requests, in: query, description: Served in the profile's time., schema: { type: integer, minimum: 0 } }
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: { type: string, format: binary }
          multipart/form-data:
            schema:
              type: object
              description: Needs profile or jfr.
              properties:
                profile: { type: string, format: binary }
                prev_profile: { type: string, format: binary, description: The cumulative pprof before this one. }
                jfr: { type: string, format: binary }
                labels: { type: string, format: binary, description: What the ids in the recording's events stand for. }
                sample_type_config: { type: string, description: JSON with a display-name for each sample type. }
      responses:
        "200":
          description: It is on disk and visible, or it was there already. There is a body only if something was repaired.
          content:
            application/json:
              schema: { type: object, required: [warnings], properties: { warnings: { type: array, items: { type: string } } } }
        default: { $ref: "#/components/responses/UploadError" }
  /pyroscope/ingest: *ingest
  /push.v1.PusherService/Push:
    post:
      x-scope: submit
      summary: Store the pprof profiles of a push.v1.PushRequest, as a unary call of Connect
      requestBody:
        required: true
        content:
          application/proto:
            schema: { type: string, format: binary }
          application/json:
            schema: { type: object }
      responses:
        "200":
          description: An empty message. One profile at least is on disk, or there was none.
          content: { application/proto: {}, application/json: { schema: { type: object } } }
        default: { $ref: "#/components/responses/ConnectError" }
  /api/v1/ingest-problems:
    get:
      x-scope: read
      summary: What was refused or repaired in agents' uploads since the server started
      responses:
        "200":
          description: By service, protocol and reason, the latest first.
          content:
            application/json:
              schema:
                type: object
                required: [problems, forgotten]
                properties:
                  problems:
                    type: array
                    items:
                      type: object
                      required: [service, protocol, outcome, reason, count, first, last, detail]
                      properties:
                        service: { type: string, description: Empty if the request was refused before it was known. }
                        protocol: { type: string }
                        outcome: { type: string, enum: [refused, repaired] }
                        reason: { type: string }
                        count: { type: integer }
                        first: { type: integer, description: Unix seconds. }
                        last: { type: integer, description: Unix seconds. }
                        detail: { type: string, description: The message of the last. }
                  forgotten: { type: integer, description: Rows that made way for newer ones. }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/batch:
    post:
      x-scope: submit
      summary: Store the profiles that an agent forwards. docs/reference/agent.md has the two protobuf messages.
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: { type: string, format: binary }
      responses:
        "200":
          description: Each profile is on disk, or is refused for good.
          content:
            application/x-protobuf:
              schema: { type: string, format: binary }
        default: { $ref: "#/components/responses/Error" }
  /v1development/profiles:
    post:
      x-scope: submit
      summary: Store OpenTelemetry's profiles (OTLP/HTTP, releases 1.8 to 1.11)
      parameters:
        - { name: service, in: query, description: For the profiles that name no service., schema: { type: string } }
        - name: layout
          in: query
          description: The release of a protobuf body. Without it that is found out, or the request is refused.
          schema: { type: string, enum: ["1.8", "1.9", "1.10", "1.11"] }
      requestBody:
        description: An ExportProfilesServiceRequest.
        content:
          application/x-protobuf:
            schema: { type: string, format: binary }
          application/json:
            schema: { type: object }
      responses:
        "200":
          description: >-
            An ExportProfilesServiceResponse in the request's encoding. Its partial success counts the profiles that
            were not stored, and tells of repairs.
          content:
            application/x-protobuf: {}
            application/json:
              schema:
                type: object
                properties:
                  partialSuccess:
                    type: object
                    properties: { rejectedProfiles: { type: string, description: In decimal. }, errorMessage: { type: string } }
        default:
          description: >-
            A google.rpc.Status in the request's encoding. 400 unreadable, 401 and 403 not allowed, 408 a slow sender,
            413 over a limit, 421 a node that takes no uploads, 500 damaged data, 503 try again.
          content:
            application/x-protobuf: {}
            application/json:
              schema: { type: object, required: [code, message], properties: { code: { type: integer }, message: { type: string } } }
  /profiling/v1/input: &datadog
    post:
      x-scope: submit
      summary: Store the profiles of one period, as Datadog's profilers send them. docs/reference/protocols.md has the rules.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                event: { type: string, description: "JSON with tags_profiler, family, start, end and endpoint_counts." }
              additionalProperties:
                { type: string, format: binary, description: "pprof or JFR, plain or in gzip, zstd or LZ4." }
      responses:
        "200": { description: "What could be read is on disk and visible, or was there already." }
        default: { $ref: "#/components/responses/UploadError" }
  /api/v2/profile: *datadog
  /v1/input: *datadog
  /v0.4/traces: &datadog_traces
    post: &drop_traces
      x-scope: open
      summary: Take the traces that a Datadog tracer sends to its profiler's URL, and drop them unread
      responses:
        "200":
          description: Nothing is stored.
          content: { application/json: { schema: { type: object, properties: { rate_by_service: { type: object } } } } }
        default: { $ref: "#/components/responses/UploadError" }
    put: *drop_traces
  /v0.5/traces: *datadog_traces
  /info:
    get:
      x-scope: open
      summary: Which routes of Datadog's agent the server has
      responses:
        "200":
          description: Their paths.
          content: { application/json: { schema: { type: object, properties: { endpoints: { type: array, items: { type: string } } } } } }
        default: { $ref: "#/components/responses/UploadError" }
  /api/v1/services:
    get:
      x-scope: read
      summary: The services with profiles in the range
      parameters: &page
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/page_limit"
      responses:
        "200":
          description: Sorted by name.
          content:
            application/json:
              schema:
                type: object
                required: [services]
                properties:
                  count: { type: integer, nullable: true, description: Of all that fit the search. }
                  has_more: { type: boolean }
                  from: { type: number }
                  to: { type: number }
                  warnings: { type: array, items: { type: string } }
                  services:
                    type: array
                    items:
                      type: object
                      required: [name, processes]
                      properties:
                        name: { type: string }
                        processes: { type: integer }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/types:
    get:
      x-scope: read
      summary: The sample types of the selection
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: Sorted by the name of the profile.
          content:
            application/json:
              schema:
                type: object
                required: [types]
                properties:
                  types:
                    type: array
                    items:
                      allOf:
                        - $ref: "#/components/schemas/SampleType"
                        - type: object
                          required: [id, name]
                          properties:
                            id: { type: string, description: What to pass as type., example: "mutex:delay" }
                            name: { type: string, description: The kind of profile., example: mutex }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/labels:
    get:
      x-scope: read
      summary: The label names of the selection's processes and samples
      parameters: *page
      responses:
        "200":
          description: Sorted by name.
          content:
            application/json:
              schema:
                type: object
                required: [labels]
                properties:
                  count: { type: integer, nullable: true, description: Of all that fit the search. }
                  has_more: { type: boolean }
                  from: { type: number }
                  to: { type: number }
                  warnings: { type: array, items: { type: string } }
                  labels:
                    type: array
                    items:
                      type: object
                      required: [name, value_count]
                      properties:
                        name: { type: string }
                        value_count: { type: integer, nullable: true, description: Null for a label of samples only. }
                        on_samples: { type: boolean }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/label-values:
    get:
      x-scope: read
      summary: The values of one label
      parameters:
        - { name: name, in: query, required: true, schema: { type: string } }
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/page_limit"
      responses:
        "200":
          description: Sorted by value.
          content:
            application/json:
              schema:
                type: object
                required: [values]
                properties:
                  count: { type: integer, nullable: true, description: Of all that fit the search. }
                  has_more: { type: boolean }
                  from: { type: number }
                  to: { type: number }
                  warnings: { type: array, items: { type: string } }
                  values:
                    type: array
                    items:
                      type: object
                      required: [value, processes]
                      properties:
                        value: { type: string }
                        processes: { type: integer, nullable: true, description: Null for a value on samples. }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/top:
    get:
      x-scope: read
      summary: The hottest functions
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: limit, in: query, description: 0 is all., schema: { type: integer, minimum: 0, default: 100 } }
        - { name: sort, in: query, description: "The value that orders the rows.", schema: { type: string, enum: [self, total], default: self } }
        - { name: annotate, in: query, description: "Adds the categories, and each function's package and file.", schema: { type: boolean, default: false } }
        - { name: group_by, in: query, description: "function, line, file, package, or a label's name.", schema: { type: string } }
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/hide"
        - $ref: "#/components/parameters/show"
        - $ref: "#/components/parameters/show_from"
        - $ref: "#/components/parameters/prune_from"
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: Sorted by the magnitude of the chosen value. A recursive function counts once in its total.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    required: [sample_types, function_count, functions]
                    properties:
                      sample_types:
                        type: array
                        items:
                          type: object
                          required: [type, unit, total]
                          properties:
                            type: { type: string }
                            unit: { type: string }
                            total: { type: number }
                      group_by: { type: string, description: Absent for functions. }
                      function_count: { type: integer, description: Before the limit. }
                      functions:
                        type: array
                        items:
                          type: object
                          required: [name, self, total]
                          properties:
                            name: { type: string }
                            self: { type: number }
                            total: { type: number }
                            package: { type: string }
                            file: { type: string }
                      matches: { type: array, description: With match., items: { $ref: "#/components/schemas/Match" } }
                      categories:
                        type: array
                        items: { type: object, required: [name, total], properties: { name: { type: string }, total: { type: number } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/callgraph:
    get:
      x-scope: read
      summary: The functions in which most is spent or branches off, and the calls between them
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: limit, in: query, description: 0 is all., schema: { type: integer, minimum: 0, default: 40 } }
        - $ref: "#/components/parameters/fold_recursion"
        - $ref: "#/components/parameters/fold_frameworks"
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/hide"
        - $ref: "#/components/parameters/show"
        - $ref: "#/components/parameters/show_from"
        - $ref: "#/components/parameters/prune_from"
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: Functions by total. A call counts once in a stack.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    required: [function_count, functions, calls]
                    properties:
                      function_count: { type: integer, description: Before the limit. }
                      functions:
                        type: array
                        items:
                          type: object
                          required: [name, package, self, total]
                          properties:
                            name: { type: string }
                            package: { type: string }
                            self: { type: number }
                            total: { type: number }
                      calls:
                        type: array
                        items:
                          type: object
                          required: [caller, callee, total, indirect]
                          properties:
                            caller: { type: integer, description: An index into functions. }
                            callee: { type: integer }
                            total: { type: number }
                            indirect: { type: boolean, description: Always through functions that were left out. }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/flamegraph:
    get:
      x-scope: read
      summary: The call tree by function
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/max_nodes"
        - $ref: "#/components/parameters/zoom"
        - $ref: "#/components/parameters/around"
        - $ref: "#/components/parameters/invert"
        - $ref: "#/components/parameters/root"
        - $ref: "#/components/parameters/find"
        - $ref: "#/components/parameters/fold_recursion"
        - $ref: "#/components/parameters/fold_frameworks"
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/hide"
        - $ref: "#/components/parameters/show"
        - $ref: "#/components/parameters/show_from"
        - $ref: "#/components/parameters/prune_from"
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: Parallel arrays, depth first, with siblings by name. Node 0 is the root, whose parent is -1.
          content:
            application/json:
              schema:
                allOf: [{ $ref: "#/components/schemas/Summary" }, { $ref: "#/components/schemas/FlameGraph" }]
        default: { $ref: "#/components/responses/Error" }
  /api/v1/timeline:
    get:
      x-scope: read
      summary: The selection, or a function or category in it, over time
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - name: step
          in: query
          description: Seconds, or a length such as 5m. The default gives about 300 points at most.
          schema: { type: string }
        - { name: group_by, in: query, description: One series for each value of this label., schema: { type: string } }
        - { name: limit, in: query, description: "The highest series are kept. 0 is all.", schema: { type: integer, minimum: 0, default: 100 } }
        - $ref: "#/components/parameters/function"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/self"
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: A step with no data has no point.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    required: [step, series]
                    properties:
                      step: { type: number, description: Seconds. }
                      archived_until: { type: number, description: "Earlier points are daily, from the archive, and not in the summary." }
                      series:
                        type: array
                        items:
                          type: object
                          required: [labels, points]
                          properties:
                            labels: { $ref: "#/components/schemas/Labels" }
                            points:
                              type: array
                              items:
                                type: object
                                required: [time, value]
                                properties:
                                  time: { type: number, description: "The start of the step, in Unix seconds." }
                                  value: { type: number, description: "Units a second, or a gauge's level." }
                                  share: { type: number, description: "Of the selection, from 0 to 1. Only with a function, category or filter." }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/metrics:
    get:
      x-scope: read
      summary: The series that were scraped from the selection's processes
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: Sorted by name. Matchers that pick samples are left out, with a warning.
          content:
            application/json:
              schema:
                type: object
                required: [metrics, warnings]
                properties:
                  metrics: { type: array, items: { $ref: "#/components/schemas/Metric" } }
                  warnings: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/metric-timeline:
    get:
      x-scope: read
      summary: One of those series over time, for all the processes together
      parameters:
        - { name: name, in: query, required: true, schema: { type: string }, example: latency }
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: step, in: query, description: As for the timeline., schema: { type: string } }
      responses:
        "200":
          description: A step with no data has no point. An unknown name gives no points, and a warning.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Metric"
                  - type: object
                    required: [from, to, step, points, warnings]
                    properties:
                      from: { type: number }
                      to: { type: number }
                      step: { type: number, description: Seconds. }
                      warnings: { type: array, items: { type: string } }
                      points:
                        type: array
                        items:
                          type: object
                          required: [time, value]
                          properties:
                            time: { type: number, description: "The start of the step, in Unix seconds." }
                            value: { type: number }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/export:
    get:
      x-scope: read
      summary: The selection as one file
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: format, in: query, schema: { type: string, enum: [pprof, folded, speedscope, svg, html], default: pprof } }
        - $ref: "#/components/parameters/detail"
        - $ref: "#/components/parameters/labels"
        - $ref: "#/components/parameters/types"
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/hide"
        - $ref: "#/components/parameters/show"
        - $ref: "#/components/parameters/show_from"
        - $ref: "#/components/parameters/prune_from"
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: Gzipped pprof, or the format that was asked for with its own content type.
          content: &exported
            application/octet-stream:
              schema: { type: string, format: binary }
            application/json:
              schema: { type: object, additionalProperties: true }
            text/plain: {}
            image/svg+xml: {}
            text/html: {}
        default: { $ref: "#/components/responses/Error" }
  /api/v1/calls:
    get:
      x-scope: read
      summary: The callers and callees of functions
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: function, in: query, required: true, description: "A regular expression, or a name as it is.", schema: { type: string } }
        - { name: limit, in: query, description: "0 is all.", schema: { type: integer, minimum: 0, default: 10 } }
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/hide"
        - $ref: "#/components/parameters/show"
        - $ref: "#/components/parameters/show_from"
        - $ref: "#/components/parameters/prune_from"
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: By total. A call counts once in a stack.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    properties:
                      function_count: { type: integer }
                      functions:
                        type: array
                        items:
                          type: object
                          properties:
                            name: { type: string }
                            self: { type: number }
                            total: { type: number }
                            callers: { $ref: "#/components/schemas/Calls" }
                            callees: { $ref: "#/components/schemas/Calls" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/lines:
    get:
      x-scope: read
      summary: The cost of each line of functions
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: function, in: query, required: true, description: "A regular expression, or a name as it is.", schema: { type: string } }
        - { name: exact, in: query, description: "function is one whole name.", schema: { type: boolean, default: false } }
        - { name: source, in: query, description: "Lists one revision, with its source, and 100 functions at most.", schema: { type: boolean, default: false } }
        - { name: revision, in: query, description: "With source: one of revisions. By default the heaviest.", schema: { type: string } }
        - { name: limit, in: query, description: "0 is all.", schema: { type: integer, minimum: 0, default: 10 } }
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/hide"
        - $ref: "#/components/parameters/show"
        - $ref: "#/components/parameters/show_from"
        - $ref: "#/components/parameters/prune_from"
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: By total. docs/reference/list.md describes the keys, and docs/reference/source.md those that come with source=true.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    properties:
                      function_count: { type: integer }
                      near_names: { type: array, description: "If no function matches, those that are spelt most alike.", items: { type: string } }
                      source_configured: { type: boolean }
                      revision_label: { type: string, nullable: true }
                      revision: { type: string, nullable: true }
                      revisions:
                        type: array
                        items: { type: object, properties: { value: { type: string }, total: { type: number } } }
                      functions:
                        type: array
                        items:
                          type: object
                          properties:
                            name: { type: string }
                            file: { type: string }
                            start_line: { type: integer }
                            source: { $ref: "#/components/schemas/Source" }
                            searched: { type: array, items: { type: string } }
                            objects: &objects { type: number, description: "Beside alloc_space or inuse_space: the objects in total." }
                            self: { type: number }
                            total: { type: number }
                            lines:
                              type: array
                              items:
                                type: object
                                properties:
                                  line: { type: integer }
                                  self: { type: number }
                                  total: { type: number }
                                  objects: *objects
                                  calls: { $ref: "#/components/schemas/Calls" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/instructions:
    get:
      x-scope: read
      summary: The cost of each machine instruction of functions
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: function, in: query, required: true, description: "A regular expression, or a name as it is.", schema: { type: string } }
        - { name: exact, in: query, description: "function is one whole name.", schema: { type: boolean, default: false } }
        - { name: limit, in: query, description: "0 is the most, which is 100.", schema: { type: integer, minimum: 0, default: 10 } }
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/hide"
        - $ref: "#/components/parameters/show"
        - $ref: "#/components/parameters/show_from"
        - $ref: "#/components/parameters/prune_from"
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: The functions of binaries that hold a match, inlined or not, by what the match costs in each.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    properties:
                      native: { type: boolean, description: Whether a match seems to be machine code. }
                      function_count: { type: integer }
                      functions: { type: array, items: { $ref: "#/components/schemas/MachineFunction" } }
                      missing:
                        description: Why matches have no instructions.
                        type: array
                        items:
                          type: object
                          properties:
                            reason: { type: string, enum: [no_addresses, no_binary, no_code, no_disassembler] }
                            binary: { type: string, nullable: true }
                            build_id: { type: string, nullable: true }
                            message: { type: string }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/binaries:
    get:
      x-scope: read
      summary: The uploaded binaries
      responses:
        "200":
          description: The newest first.
          content:
            application/json:
              schema:
                type: object
                properties:
                  binaries: { type: array, items: { $ref: "#/components/schemas/Binary" } }
        default: { $ref: "#/components/responses/Error" }
    post:
      x-scope: submit
      summary: Store an ELF program, library or debug file, which names the frames that have its build id
      parameters:
        - { name: name, in: query, description: "For listings only.", schema: { type: string } }
        - { name: build_id, in: query, description: "A file with another is refused.", schema: { type: string } }
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: { type: string, format: binary }
      responses:
        "200":
          description: This file, or one of its build that has all its contents already.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Binary" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      x-scope: manage
      summary: Drop the files of one build
      parameters:
        - { name: build_id, in: query, required: true, description: "In hexadecimal.", schema: { type: string } }
      responses:
        "200": { description: They are gone., content: &nothing { application/json: { schema: { type: object } } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/source:
    get:
      x-scope: read
      summary: The source of a function that is not stored
      parameters:
        - { name: function, in: query, required: true, description: "Its whole name.", schema: { type: string } }
        - { name: file, in: query, description: "As the profile spells it.", schema: { type: string } }
        - { name: start_line, in: query, schema: { type: integer, minimum: 0 } }
        - { name: lines, in: query, description: "Those that have a value, with commas between.", schema: { type: string } }
      responses:
        "200":
          description: From the folders as they are now. Without start_line or lines there is no source.
          content:
            application/json:
              schema:
                type: object
                required: [source_configured, source, searched]
                properties:
                  source_configured: { type: boolean }
                  source: { $ref: "#/components/schemas/Source" }
                  searched: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/convert:
    post:
      x-scope: read
      summary: Adds files up and writes them in another format, with nothing stored
      parameters:
        - { name: format, in: query, schema: { type: string, enum: [pprof, folded, speedscope, svg, html, viewer], default: pprof } }
        - { name: title, in: query, description: "By default the first file's name.", schema: { type: string } }
        - { name: type, in: query, description: "The sample type to open on, or the only one of folded and svg.", schema: { type: string } }
        - { name: query, in: query, description: "A selector on the labels of samples.", schema: { type: string } }
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/hide"
        - $ref: "#/components/parameters/show"
        - $ref: "#/components/parameters/show_from"
        - $ref: "#/components/parameters/prune_from"
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: { type: string, format: binary }
          multipart/form-data:
            schema: { type: object, maxProperties: 1000, additionalProperties: { type: string, format: binary } }
      responses:
        "200":
          description: The file, as from export. viewer is the page's own JSON, which may change with the page.
          content: *exported
        default: { $ref: "#/components/responses/Error" }
  /api/v1/changes:
    get:
      x-scope: read
      summary: The steps in the history of each function
      description: With no `from`, the seven days before `to` are searched.
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: limit, in: query, description: "0 is all.", schema: { type: integer, minimum: 0, default: 100 } }
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: The largest first.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    properties:
                      history:
                        type: object
                        description: Of the service that has the most.
                        properties:
                          enough: { type: boolean }
                          have: { type: integer, description: "Seconds, of the hours that have profiles." }
                          need: { type: integer }
                          message: { type: string }
                      change_count: { type: integer }
                      changes: { type: array, items: { $ref: "#/components/schemas/FoundChange" } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/leaks:
    get:
      x-scope: read
      summary: The functions whose memory or goroutines grow with the age of the process
      description: With no `type`, the heap in use and the goroutines are searched. With no `from`, the day before `to` is.
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: limit, in: query, description: "0 is all.", schema: { type: integer, minimum: 0, default: 100 } }
      responses:
        "200":
          description: The active ones first, and then the fastest and surest.
          content:
            application/json:
              schema:
                type: object
                properties:
                  leaks: { type: array, items: { $ref: "#/components/schemas/Leak" } }
                  leak_count: { type: integer }
                  types:
                    type: array
                    description: Those that were searched.
                    items: { type: object, properties: { type: { type: string }, unit: { type: string }, kind: { type: string } } }
                  from: { type: number }
                  to: { type: number }
                  profiles: { type: integer }
                  processes: { type: integer }
                  history:
                    type: object
                    description: Of the service that has the most. With too little, only fast growth is listed.
                    properties:
                      enough: { type: boolean }
                      have: { type: number, description: "Seconds." }
                      need: { type: number }
                      message: { type: string, description: "Empty if it is enough." }
                  warnings: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/breakdown:
    get:
      x-scope: read
      summary: A function, a category or everything by the values of a label
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/function"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/self"
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - { name: label, in: query, description: "By default the one that tells the processes apart.", schema: { type: string } }
        - { name: limit, in: query, description: "0 is all.", schema: { type: integer, minimum: 0, default: 100 } }
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: The unusual values first, and then by total.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    properties:
                      label: { type: string }
                      value_count: { type: integer }
                      values:
                        type: array
                        items:
                          type: object
                          properties:
                            value: { type: string }
                            total: { type: number }
                            share: { type: number, description: "Of all that has this value, from 0 to 1." }
                            level: { type: number, description: "Units a second, or a gauge's level." }
                            processes: { type: integer }
                            profiles: { type: integer }
                            score: { type: number, description: "Robust standard deviations from the median." }
                            unusual: { type: boolean }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/profiles:
    get:
      x-scope: read
      summary: The single profiles behind a selection
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/function"
        - $ref: "#/components/parameters/category"
        - $ref: "#/components/parameters/self"
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - { name: sort, in: query, description: "Which come first.", schema: { type: string, enum: [heaviest, newest, oldest], default: heaviest } }
        - { name: limit, in: query, description: "0 is all. With the offset, 100,000 at most.", schema: { type: integer, minimum: 0, default: 100 } }
        - { name: offset, in: query, description: "How many to pass over.", schema: { type: integer, minimum: 0 } }
        - $ref: "#/components/parameters/at"
      responses:
        "200":
          description: The summary is of the whole selection.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    properties:
                      items:
                        type: array
                        items:
                          type: object
                          properties:
                            id: { type: string, description: "For query=profile:ID." }
                            labels: { $ref: "#/components/schemas/Labels" }
                            from: { type: number }
                            to: { type: number }
                            total: { type: number }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/transfer:
    get:
      x-scope: read
      summary: The merged selection with its summary, in the form that the commands read
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/detail"
        - $ref: "#/components/parameters/labels"
        - $ref: "#/components/parameters/types"
        - $ref: "#/components/parameters/focus"
        - $ref: "#/components/parameters/ignore"
        - $ref: "#/components/parameters/hide"
        - $ref: "#/components/parameters/show"
        - $ref: "#/components/parameters/show_from"
        - $ref: "#/components/parameters/prune_from"
        - $ref: "#/components/parameters/at"
        - $ref: "#/components/parameters/match"
        - { name: runs, in: query, description: "The samples are labelled with the runs that a comparison needs.", schema: { type: boolean, default: false } }
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: A transfer.
          content:
            application/octet-stream:
              schema: { type: string, format: binary }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/diff:
    parameters:
      - $ref: "#/components/parameters/query"
      - $ref: "#/components/parameters/type"
      - $ref: "#/components/parameters/from"
      - $ref: "#/components/parameters/to"
      - $ref: "#/components/parameters/base"
      - $ref: "#/components/parameters/base_from"
      - $ref: "#/components/parameters/base_to"
      - $ref: "#/components/parameters/base_offset"
      - $ref: "#/components/parameters/scale"
      - $ref: "#/components/parameters/work"
      - $ref: "#/components/parameters/diff_match"
      - $ref: "#/components/parameters/same"
      - $ref: "#/components/parameters/apart"
      - $ref: "#/components/parameters/diff_group_by"
      - $ref: "#/components/parameters/focus"
      - $ref: "#/components/parameters/ignore"
      - $ref: "#/components/parameters/hide"
      - $ref: "#/components/parameters/show"
      - $ref: "#/components/parameters/show_from"
      - $ref: "#/components/parameters/prune_from"
      - $ref: "#/components/parameters/at"
      - $ref: "#/components/parameters/rollups"
      - { name: limit, in: query, description: "Of stacks, and of findings that are not significant. 0 is all.", schema: { type: integer, minimum: 0, default: 20 } }
      - { name: format, in: query, schema: { type: string, enum: [json, markdown, svg, html], default: json } }
    get:
      x-scope: read
      summary: What changed between two sides
      responses:
        "200": { $ref: "#/components/responses/Comparison" }
        default: { $ref: "#/components/responses/Error" }
    post:
      x-scope: read
      summary: The same, with files for either side
      requestBody: { $ref: "#/components/requestBodies/Sides" }
      responses:
        "200": { $ref: "#/components/responses/Comparison" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/diff/flamegraph:
    parameters:
      - $ref: "#/components/parameters/query"
      - $ref: "#/components/parameters/type"
      - $ref: "#/components/parameters/from"
      - $ref: "#/components/parameters/to"
      - $ref: "#/components/parameters/base"
      - $ref: "#/components/parameters/base_from"
      - $ref: "#/components/parameters/base_to"
      - $ref: "#/components/parameters/base_offset"
      - $ref: "#/components/parameters/scale"
      - $ref: "#/components/parameters/work"
      - $ref: "#/components/parameters/diff_match"
      - $ref: "#/components/parameters/same"
      - $ref: "#/components/parameters/apart"
      - $ref: "#/components/parameters/diff_group_by"
      - $ref: "#/components/parameters/focus"
      - $ref: "#/components/parameters/ignore"
      - $ref: "#/components/parameters/hide"
      - $ref: "#/components/parameters/show"
      - $ref: "#/components/parameters/show_from"
      - $ref: "#/components/parameters/prune_from"
      - $ref: "#/components/parameters/at"
      - $ref: "#/components/parameters/rollups"
      - $ref: "#/components/parameters/max_nodes"
      - $ref: "#/components/parameters/zoom"
      - $ref: "#/components/parameters/around"
      - $ref: "#/components/parameters/invert"
      - $ref: "#/components/parameters/root"
      - $ref: "#/components/parameters/find"
      - $ref: "#/components/parameters/fold_recursion"
      - $ref: "#/components/parameters/fold_frameworks"
    get:
      x-scope: read
      summary: Both sides in one flame graph
      responses:
        "200": { $ref: "#/components/responses/DifferenceGraph" }
        default: { $ref: "#/components/responses/Error" }
    post:
      x-scope: read
      summary: The same, with files for either side
      requestBody: { $ref: "#/components/requestBodies/Sides" }
      responses:
        "200": { $ref: "#/components/responses/DifferenceGraph" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/diff/lines:
    parameters:
      - $ref: "#/components/parameters/query"
      - $ref: "#/components/parameters/type"
      - $ref: "#/components/parameters/from"
      - $ref: "#/components/parameters/to"
      - $ref: "#/components/parameters/base"
      - $ref: "#/components/parameters/base_from"
      - $ref: "#/components/parameters/base_to"
      - $ref: "#/components/parameters/base_offset"
      - $ref: "#/components/parameters/scale"
      - $ref: "#/components/parameters/work"
      - $ref: "#/components/parameters/diff_match"
      - $ref: "#/components/parameters/same"
      - $ref: "#/components/parameters/apart"
      - $ref: "#/components/parameters/diff_group_by"
      - $ref: "#/components/parameters/focus"
      - $ref: "#/components/parameters/ignore"
      - $ref: "#/components/parameters/hide"
      - $ref: "#/components/parameters/show"
      - $ref: "#/components/parameters/show_from"
      - $ref: "#/components/parameters/prune_from"
      - $ref: "#/components/parameters/at"
      - $ref: "#/components/parameters/rollups"
      - { name: function, in: query, required: true, description: "A regular expression, or a name as it is.", schema: { type: string } }
      - { name: exact, in: query, description: "It is one whole name.", schema: { type: boolean, default: false } }
      - { name: limit, in: query, description: "Of functions; 20 at most.", schema: { type: integer, minimum: 0, default: 20 } }
    get:
      x-scope: read
      summary: The lines of functions on both sides, in listings. It has no findings and no stacks.
      responses:
        "200": { $ref: "#/components/responses/Comparison" }
        default: { $ref: "#/components/responses/Error" }
    post:
      x-scope: read
      summary: The same, with files for either side
      requestBody: { $ref: "#/components/requestBodies/Sides" }
      responses:
        "200": { $ref: "#/components/responses/Comparison" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/lnt/runs:
    get:
      x-scope: read
      summary: Benchmark runs, by machine and commit
      parameters:
        - { name: suite, in: query, description: "By default every suite.", schema: { type: string } }
        - { name: machine, in: query, schema: { type: string } }
        - { name: commit, in: query, schema: { type: string } }
        - { name: limit, in: query, description: "0 is all.", schema: { type: integer, minimum: 0, default: 200 } }
      responses:
        "200":
          description: Newest first.
          content:
            application/json:
              schema:
                type: object
                properties:
                  suites: { type: array, description: All that there are., items: { type: string } }
                  machines: { type: array, description: All those of the chosen suites., items: { type: string } }
                  run_count: { type: integer, description: Without the limit. }
                  runs: { type: array, items: { $ref: "#/components/schemas/BenchmarkRun" } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/lnt/tests:
    get:
      x-scope: read
      summary: The metrics and counters of every test of a run, or of two
      parameters:
        - $ref: "#/components/parameters/run_suite"
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/base_run"
      responses:
        "200":
          description: By name. One run alone is the target.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TestTable" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/lnt/functions:
    get:
      x-scope: read
      summary: The functions of a test's profile by one counter, or matched with those of the base
      parameters:
        - $ref: "#/components/parameters/run_suite"
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/base_run"
        - $ref: "#/components/parameters/run_test"
        - $ref: "#/components/parameters/counter"
        - $ref: "#/components/parameters/values"
        - $ref: "#/components/parameters/page_limit"
      responses:
        "200":
          description: Hottest first or, with base, the largest change first.
          content:
            application/json:
              schema:
                oneOf: [{ $ref: "#/components/schemas/CountedFunctions" }, { $ref: "#/components/schemas/FunctionChanges" }]
        default: { $ref: "#/components/responses/Error" }
    post:
      x-scope: read
      summary: The same for files that are sent, with nothing stored
      parameters:
        - $ref: "#/components/parameters/counter"
        - $ref: "#/components/parameters/values"
        - $ref: "#/components/parameters/page_limit"
      requestBody: &lnt_files
        required: true
        content:
          application/octet-stream:
            schema: { type: string, format: binary }
          multipart/form-data:
            schema:
              type: object
              required: [run]
              properties: { run: { type: string, format: binary }, base: { type: string, format: binary } }
      responses:
        "200":
          description: As for a stored profile, or two.
          content:
            application/json:
              schema:
                oneOf: [{ $ref: "#/components/schemas/CountedFunctions" }, { $ref: "#/components/schemas/FunctionChanges" }]
        default: { $ref: "#/components/responses/Error" }
  /api/v1/lnt/code:
    get:
      x-scope: read
      summary: A function's instructions, blocks and loops, or those aligned with the base's
      parameters:
        - $ref: "#/components/parameters/run_suite"
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/base_run"
        - $ref: "#/components/parameters/run_test"
        - $ref: "#/components/parameters/counter"
        - $ref: "#/components/parameters/values"
        - { name: function, in: query, description: "Its whole name on either side, which may be empty. By default the hottest, or the one that changed most.", schema: { type: string } }
        - { name: base_function, in: query, description: "The base's function, in place of the one that was matched.", schema: { type: string } }
      responses:
        "200":
          description: With base it is the second form.
          content:
            application/json:
              schema:
                oneOf: [{ $ref: "#/components/schemas/Disassembly" }, { $ref: "#/components/schemas/AlignedCode" }]
        default: { $ref: "#/components/responses/Error" }
    post:
      x-scope: read
      summary: The same for files that are sent, with nothing stored
      parameters:
        - $ref: "#/components/parameters/counter"
        - $ref: "#/components/parameters/values"
        - { name: function, in: query, schema: { type: string } }
        - { name: base_function, in: query, schema: { type: string } }
      requestBody: *lnt_files
      responses:
        "200":
          description: As for a stored profile, or two.
          content:
            application/json:
              schema:
                oneOf: [{ $ref: "#/components/schemas/Disassembly" }, { $ref: "#/components/schemas/AlignedCode" }]
        default: { $ref: "#/components/responses/Error" }
  /api/v1/lnt/file:
    get:
      x-scope: read
      summary: A test's profile, as it was submitted
      parameters:
        - $ref: "#/components/parameters/run_suite"
        - $ref: "#/components/parameters/run"
        - $ref: "#/components/parameters/run_test"
      responses:
        "200":
          description: Version 2, or gzipped JSON.
          content:
            application/octet-stream:
              schema: { type: string, format: binary }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/whoami:
    get:
      x-scope: read
      summary: Whom the server takes the caller for
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema:
                type: object
                required: [name, scope, open, tenant, bound]
                properties:
                  name: { type: string, nullable: true, description: "The token's, if one was sent and looked at." }
                  scope: &scope { type: string, enum: [read, submit, triage, manage, admin] }
                  open: { type: boolean, description: Whether the server asks nobody for a token. }
                  tenant: { type: string, description: That of this request. }
                  bound: { type: boolean, description: Whether the caller may name no other. }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/tenants:
    get:
      x-scope: read
      summary: The tenants that have profiles, runs or targets, and anonymous; or only its own for a bound caller
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                required: [tenants]
                properties:
                  tenants: { type: array, items: { type: string } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/tokens:
    get:
      x-scope: admin
      summary: Every token that was ever made
      parameters:
        - &token_tenant
          name: tenant
          in: query
          description: The tenant that the tokens are bound to. For a bound caller it is always its own.
          schema: { type: string }
      responses:
        "200":
          description: Oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties:
                  tokens:
                    type: array
                    items: &token
                      type: object
                      required: [name, scope, tenant, created, revoked]
                      properties:
                        name: { type: string }
                        scope: *scope
                        tenant: { type: string, nullable: true, description: The one that it is bound to. }
                        created: { type: number }
                        revoked: { type: number, nullable: true }
        default: { $ref: "#/components/responses/Error" }
    post:
      x-scope: admin
      summary: Make a token. A server's first is made with `ingle token create --data DIR`.
      parameters:
        - { name: name, in: query, required: true, description: Up to 100 bytes of printable text., schema: { type: string } }
        - { name: scope, in: query, required: true, schema: *scope }
        - *token_tenant
        - { name: short, in: query, description: 32 digits in place of 64., schema: { type: boolean } }
      responses:
        "200":
          description: It works from now on. Its secret is never shown again.
          content:
            application/json:
              schema:
                allOf:
                  - *token
                  - { type: object, required: [token], properties: { token: { type: string, pattern: "^([0-9a-f]{32}){1,2}$" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      x-scope: admin
      summary: Revoke a token
      parameters:
        - { name: name, in: query, required: true, description: The token's name., schema: { type: string } }
        - *token_tenant
      responses:
        "200": { description: It no longer works., content: *nothing }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/findings:
    get:
      x-scope: read
      summary: The changes and leaks that the search in the background has found
      parameters:
        - { name: service, in: query, description: "Only those of this service.", schema: { type: string } }
        - { name: dismissed, in: query, description: "The dismissed ones, in place of the others.", schema: { type: boolean, default: false } }
        - { name: limit, in: query, description: "0 is all.", schema: { type: integer, minimum: 0, default: 50 } }
      responses:
        "200":
          description: Leaks first, then rises, then falls. Times are Unix seconds, and lengths seconds.
          content:
            application/json:
              schema:
                type: object
                properties:
                  enabled: { type: boolean, description: "Without the search, both lists are empty." }
                  window: { type: number, description: How far back it looks. }
                  count: { type: integer, description: Before the limit. }
                  findings:
                    type: array
                    items:
                      type: object
                      properties:
                        id: { type: string }
                        kind: { type: string, enum: [change, leak] }
                        service: { type: string }
                        found: { type: number, description: When a search first found it. }
                        dismissed: { type: number, nullable: true }
                        dismissed_by: { type: string, nullable: true, description: The name of a token. }
                        change: { $ref: "#/components/schemas/FoundChange" }
                        leak:
                          description: With charts for three processes.
                          allOf:
                            - $ref: "#/components/schemas/Leak"
                            - type: object
                              properties: { searched: { type: object, properties: { from: { type: number }, to: { type: number } } } }
                  services:
                    type: array
                    description: All of the tenant's, by name.
                    items:
                      type: object
                      properties:
                        name: { type: string }
                        open: { type: integer }
                        dismissed: { type: integer }
                        changes: &last_search
                          type: object
                          nullable: true
                          description: The last search, or null before the first.
                          properties:
                            time: { type: number }
                            error: { type: string, nullable: true }
                            history:
                              type: object
                              properties:
                                enough: { type: boolean }
                                have: { type: number }
                                need: { type: number }
                                message: { type: string, description: Empty if it is enough. }
                        leaks: *last_search
        default: { $ref: "#/components/responses/Error" }
  /api/v1/findings/{id}/dismissal:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    put:
      x-scope: triage
      summary: Take a finding off the page and out of /metrics
      responses: &dismissal_answers
        "200": { description: "It is done, or was already.", content: *nothing }
        default: { $ref: "#/components/responses/Error" }
    delete: { x-scope: triage, summary: Bring it back, responses: *dismissal_answers }
  /api/v1/pins:
    get:
      x-scope: read
      summary: The pins
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema:
                type: object
                properties:
                  pins: { type: array, items: { $ref: "#/components/schemas/Pin" } }
        default: { $ref: "#/components/responses/Error" }
    post:
      x-scope: triage
      summary: Copy a selection, with every kind of profile, so that it never expires
      parameters:
        - { name: name, in: query, required: true, description: "Up to 100 letters, digits, dots, - and _.", schema: { type: string } }
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: The new pin.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Pin" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      x-scope: manage
      summary: Drop a pin
      parameters:
        - { name: name, in: query, required: true, description: "The pin.", schema: { type: string } }
      responses:
        "200": { description: It is gone., content: *nothing }
        default: { $ref: "#/components/responses/Error" }
  /querier.v1.QuerierService/ProfileTypes:
    post:
      x-scope: read
      summary: For Grafana. The ids of the profile types. docs/reference/protocols.md describes this call and the next ones.
      requestBody: &connect_query
        content: &connect_message
          application/proto:
            schema: { type: string, format: binary }
          application/json:
            schema: { type: object, additionalProperties: true }
      responses: &connect_answers
        "200": { description: "The reply of Pyroscope's schema, in the encoding of the request.", content: *connect_message }
        default: { $ref: "#/components/responses/ConnectError" }
  /querier.v1.QuerierService/LabelNames:
    post: { x-scope: read, summary: "The names of labels", requestBody: *connect_query, responses: *connect_answers }
  /querier.v1.QuerierService/LabelValues:
    post: { x-scope: read, summary: "A label's values", requestBody: *connect_query, responses: *connect_answers }
  /querier.v1.QuerierService/Series:
    post: { x-scope: read, summary: "The sets of values that some labels have", requestBody: *connect_query, responses: *connect_answers }
  /querier.v1.QuerierService/GetProfileStats:
    post: { x-scope: read, summary: "The times of the first and last profile", requestBody: *connect_query, responses: *connect_answers }
  /querier.v1.QuerierService/SelectMergeStacktraces:
    post: { x-scope: read, summary: "Merged stacks, as a flame graph, a tree, DOT or pprof", requestBody: *connect_query, responses: *connect_answers }
  /querier.v1.QuerierService/SelectMergeSpanProfile:
    post: { x-scope: read, summary: "The merged stacks of some spans", requestBody: *connect_query, responses: *connect_answers }
  /querier.v1.QuerierService/SelectMergeProfile:
    post: { x-scope: read, summary: "Merged stacks as pprof", requestBody: *connect_query, responses: *connect_answers }
  /querier.v1.QuerierService/Diff:
    post: { x-scope: read, summary: "Two selections as one flame graph", requestBody: *connect_query, responses: *connect_answers }
  /querier.v1.QuerierService/SelectSeries:
    post: { x-scope: read, summary: "A selection over time", requestBody: *connect_query, responses: *connect_answers }
  /querier.v1.QuerierService/SelectHeatmap:
    post: { x-scope: read, summary: "Profiles or spans, counted by time and value", requestBody: *connect_query, responses: *connect_answers }
  /settings.v1.SettingsService/Get:
    post: { x-scope: read, summary: "The Drilldown app's settings, of which there are none", requestBody: *connect_query, responses: *connect_answers }
  /capabilities.v1.FeatureFlagsService/GetFeatureFlags:
    post: { x-scope: read, summary: "The optional features that the Drilldown app may use", requestBody: *connect_query, responses: *connect_answers }
  /pyroscope/render:
    get:
      x-scope: read
      summary: A flame graph and a timeline, in Pyroscope's older form
      parameters:
        - { name: query, in: query, required: true, description: A type's id and then a selector., schema: { type: string } }
        - { name: from, in: query, description: "Unix time in s, ms, us or ns, or as now-1h.", schema: { type: string, default: now-1h } }
        - { name: until, in: query, schema: { type: string, default: now } }
        - &render_nodes { name: maxNodes, in: query, description: Also spelled max-nodes., schema: { type: integer, default: 8192 } }
        - { name: groupBy, in: query, description: A label with a timeline for each value., schema: { type: string } }
        - { name: aggregation, in: query, description: "avg is the mean, and any other the sum.", schema: { type: string } }
        - { name: format, in: query, description: "dot is DOT, and any other JSON.", schema: { type: string } }
      responses:
        "200":
          description: JSON, or DOT as text.
          content:
            text/plain: {}
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Flamebearer"
                  - type: object
                    required: [timeline, groups]
                    properties:
                      timeline: &steps
                        type: object
                        properties:
                          startTime: { type: integer, description: Unix seconds. }
                          samples: { type: array, items: { type: number } }
                          durationDelta: { type: integer, description: Seconds. }
                      groups: { type: object, additionalProperties: *steps }
        default: { $ref: "#/components/responses/ConnectError" }
  /pyroscope/render-diff:
    get:
      x-scope: read
      summary: The same as Diff, in Pyroscope's older form
      parameters:
        - { name: leftQuery, in: query, required: true, schema: { type: string } }
        - { name: leftFrom, in: query, schema: { type: string, default: now-1h } }
        - { name: leftUntil, in: query, schema: { type: string, default: now } }
        - { name: rightQuery, in: query, required: true, schema: { type: string } }
        - { name: rightFrom, in: query, schema: { type: string, default: now-1h } }
        - { name: rightUntil, in: query, schema: { type: string, default: now } }
        - *render_nodes
      responses:
        "200":
          description: Both sides in one graph.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Flamebearer"
                  - { type: object, required: [leftTicks, rightTicks], properties: { leftTicks: { type: integer }, rightTicks: { type: integer } } }
        default: { $ref: "#/components/responses/ConnectError" }
  /api/suites:
    get:
      x-scope: read
      summary: The suites of LNT's API, which docs/reference/lnt-api.md describes
      responses:
        "200":
          description: By name.
          content:
            application/json:
              schema: { type: object, properties: { items: { type: array, items: { $ref: "#/components/schemas/Suite" } } } }
        default: &lnt_error { $ref: "#/components/responses/LntError" }
  /api/suites/{suite}:
    parameters: [&in_suite { name: suite, in: path, required: true, schema: { type: string }, example: nts }]
    get:
      x-scope: read
      summary: The metrics and fields that a suite's runs have used
      responses:
        "200": { description: The suite., content: { application/json: { schema: { $ref: "#/components/schemas/Suite" } } } }
        default: *lnt_error
  /api/suites/{suite}/machines:
    parameters: [*in_suite]
    get:
      x-scope: read
      summary: The machines
      parameters:
        - &lnt_search { name: search, in: query, description: "A part of a name, tag or field, in either case.", schema: { type: string } }
        - { name: tracked, in: query, schema: { type: boolean } }
        - { name: sort, in: query, schema: { type: string, enum: [name, -name, last_run_at, -last_run_at], default: name } }
      responses:
        "200":
          description: All that pass.
          content:
            application/json:
              schema: { type: object, properties: { items: { type: array, items: { $ref: "#/components/schemas/Machine" } } } }
        default: *lnt_error
  /api/suites/{suite}/machines/{name}:
    parameters: [*in_suite, { name: name, in: path, required: true, schema: { type: string } }]
    get:
      x-scope: read
      summary: One machine
      responses: &machine_responses
        "200": { description: The machine., content: { application/json: { schema: { $ref: "#/components/schemas/Machine" } } } }
        default: *lnt_error
    patch:
      x-scope: manage
      summary: Change tracked or fields. What is left out stays, and a null removes a field.
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Machine" } } } }
      responses: *machine_responses
  /api/suites/{suite}/commits:
    parameters: [*in_suite]
    get:
      x-scope: read
      summary: The commits
      parameters:
        - &on_machine { name: machine, in: query, description: Only what was run on it., schema: { type: string } }
        - &has_profiles { name: has_profiles, in: query, schema: { type: boolean } }
        - *lnt_search
        - { name: sort, in: query, description: By ordinal leaves out those with none., schema: { type: string, enum: [first_seen, -first_seen, ordinal, -ordinal], default: first_seen } }
        - &lnt_limit { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 25 } }
        - &lnt_cursor { name: cursor, in: query, description: The cursor.next of the page before., schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Commit" } }
                  cursor: &next_page
                    type: object
                    properties:
                      next: { type: string, nullable: true, description: Null on the last page. }
                      previous: { type: string, nullable: true, description: Always null. }
        default: *lnt_error
  /api/suites/{suite}/commits/{value}:
    parameters: [*in_suite, { name: value, in: path, required: true, schema: { type: string } }]
    get:
      x-scope: read
      summary: One commit
      responses: &commit_responses
        "200":
          description: The commit, and its neighbours by ordinal.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Commit"
                  - type: object
                    properties:
                      previous: &neighbour { type: object, nullable: true, allOf: [{ $ref: "#/components/schemas/Commit" }] }
                      next: *neighbour
        default: *lnt_error
    patch:
      x-scope: manage
      summary: Change ordinal, tag or fields. What is left out stays, and a null clears.
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Commit" } } } }
      responses: *commit_responses
  /api/suites/{suite}/runs:
    parameters: [*in_suite]
    get:
      x-scope: read
      summary: The runs, without their parameters
      parameters:
        - *on_machine
        - { name: commit, in: query, schema: { type: string } }
        - *has_profiles
        - { name: search, in: query, description: "A part of the machine or the commit, or the start of the UUID.", schema: { type: string } }
        - { name: after, in: query, description: Submitted later than this time., schema: { type: string } }
        - { name: before, in: query, description: Submitted earlier., schema: { type: string } }
        - { name: sort, in: query, schema: { type: string, enum: [submitted_at, -submitted_at], default: submitted_at } }
        - *lnt_limit
        - *lnt_cursor
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema: { type: object, properties: { items: { type: array, items: { $ref: "#/components/schemas/Run" } }, cursor: *next_page } }
        default: *lnt_error
    post:
      x-scope: submit
      summary: Store a run, whole or not at all. Whatever it names is made on first use.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [format_version, machine, commit, tests]
              additionalProperties: false
              properties:
                format_version: { type: string, enum: ["5"] }
                uuid: { type: string, format: uuid, description: Made if it is absent. }
                machine: { required: [name], allOf: [{ $ref: "#/components/schemas/Machine" }] }
                commit: { required: [value], allOf: [{ $ref: "#/components/schemas/Commit" }] }
                run_parameters: { type: object }
                tests:
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: { type: string }
                      profile: { type: string, format: byte, nullable: true, description: Version 2 or gzipped JSON. }
                    additionalProperties: { description: "A metric: one value, or a list with one for each repetition." }
      responses:
        "201":
          description: It is on disk.
          headers: { Location: { description: The path of the run., schema: { type: string } } }
          content: &one_run { application/json: { schema: { $ref: "#/components/schemas/Run" } } }
        default: *lnt_error
  /api/suites/{suite}/runs/{uuid}:
    parameters: &by_uuid [*in_suite, &in_uuid { name: uuid, in: path, required: true, schema: { type: string, format: uuid } }]
    get:
      x-scope: read
      summary: One run
      responses:
        "200": { description: The run., content: *one_run }
        default: *lnt_error
    delete:
      x-scope: manage
      summary: Remove a run, with its samples and profiles
      responses:
        "204": { description: It is gone. }
        default: *lnt_error
  /api/suites/{suite}/runs/{uuid}/samples:
    parameters: *by_uuid
    get:
      x-scope: read
      summary: The metrics of each repetition of each test
      parameters: [{ name: test, in: query, description: Only this one., schema: { type: string } }, *lnt_limit, *lnt_cursor]
      responses:
        "200":
          description: One page, by test.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: { type: array, items: { type: object, properties: { test: { type: string }, metrics: { type: object, additionalProperties: true } } } }
                  cursor: *next_page
        default: *lnt_error
  /api/suites/{suite}/runs/{uuid}/profiles:
    parameters: *by_uuid
    get:
      x-scope: read
      summary: The tests that have a profile
      responses:
        "200":
          description: By test.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: { type: array, items: { type: object, properties: { test: { type: string }, uuid: { type: string } } } }
        default: *lnt_error
  /api/suites/{suite}/profiles/{uuid}:
    parameters: *by_uuid
    get:
      x-scope: read
      summary: A profile's totals
      responses:
        "200":
          description: The profile.
          content:
            application/json:
              schema:
                type: object
                properties:
                  uuid: { type: string }
                  test: { type: string }
                  run_uuid: { type: string }
                  counters: &lnt_totals { type: object, additionalProperties: { type: integer, description: "Unsigned, of 64 bits." } }
                  disassembly_format: { type: string }
        default: *lnt_error
  /api/suites/{suite}/profiles/{uuid}/functions:
    parameters: *by_uuid
    get:
      x-scope: read
      summary: A profile's functions
      responses:
        "200":
          description: By the sum of their counters, descending, and then by name.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        name: { type: string }
                        counters: &raw_counters { type: object, description: "As stored: percentages or counts.", additionalProperties: { type: number } }
                        length: { type: integer, description: In instructions. }
        default: *lnt_error
  /api/suites/{suite}/profiles/{uuid}/functions/{name}:
    parameters:
      - *in_suite
      - *in_uuid
      - { name: name, in: path, required: true, description: "The whole rest of the path, so it may hold /.", schema: { type: string } }
    get:
      x-scope: read
      summary: One function's instructions
      responses: &lnt_function
        "200":
          description: The function.
          content:
            application/json:
              schema:
                type: object
                properties:
                  name: { type: string }
                  counters: *raw_counters
                  disassembly_format: { type: string }
                  instructions: &raw_instructions
                    type: array
                    items:
                      type: object
                      properties:
                        address: { type: integer, description: "Unsigned, of 64 bits." }
                        counters: *raw_counters
                        text: { type: string }
        default: *lnt_error
  /api/suites/{suite}/profiles/{uuid}/disassembly:
    parameters: *by_uuid
    get:
      x-scope: read
      summary: The same for any name, the empty one too
      parameters: [{ name: function, in: query, required: true, allowEmptyValue: true, schema: { type: string } }]
      responses: *lnt_function
  /api/suites/{suite}/profiles/{uuid}/document:
    parameters: *by_uuid
    get:
      x-scope: read
      summary: The whole profile
      responses:
        "200":
          description: Its functions are by name.
          content:
            application/json:
              schema:
                type: object
                properties:
                  disassembly_format: { type: string }
                  counters: *lnt_totals
                  functions: { type: array, items: { type: object, properties: { name: { type: string }, instructions: *raw_instructions } } }
        default: *lnt_error
  /api/suites/{suite}/profiles/{uuid}/blob:
    parameters: *by_uuid
    get:
      x-scope: read
      summary: The profile as it was submitted
      responses:
        "200": { description: Its bytes., content: { application/octet-stream: { schema: { type: string, format: binary } } } }
        default: *lnt_error
  /api/v1/cluster:
    get:
      x-scope: read
      summary: The nodes of the cluster, who holds which lease, and how this node finds the back ends
      responses:
        "200":
          description: The lists are empty for a server on its own.
          content:
            application/json:
              schema:
                type: object
                required: [nodes, leases, backends]
                properties:
                  nodes:
                    type: array
                    items:
                      type: object
                      required: [name, role, url, self, joined, last_heard]
                      properties:
                        name: { type: string }
                        role: { type: string, enum: [all, ingest, query] }
                        url: { type: string, description: Where it listens. }
                        self: { type: boolean, description: Whether it is the one that answers. }
                        joined: { type: number, description: Unix seconds by the database's clock. }
                        last_heard: { type: number, description: Likewise. }
                  leases:
                    type: array
                    items:
                      type: object
                      required: [name, node, epoch]
                      properties:
                        name: { type: string, enum: [findings, upkeep] }
                        node: { type: string, nullable: true }
                        epoch: { type: integer, description: Grows each time that the lease changes hands. }
                  backends:
                    type: array
                    items:
                      type: object
                      required: [name, health, last_error]
                      properties:
                        name: { type: string, enum: [PostgreSQL, S3] }
                        health: { type: string, enum: [up, down] }
                        last_error: { type: string }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/targets:
    get:
      x-scope: read
      summary: What is being scraped, and how the last scrapes went
      responses:
        "200":
          description: In the order of the configuration. In a cluster, those of all nodes, by job and URL.
          content:
            application/json:
              schema:
                type: object
                required: [targets, discovery]
                properties:
                  discovery:
                    type: array
                    items:
                      type: object
                      required: [job, mechanism, last_error]
                      properties:
                        job: { type: string }
                        mechanism: { type: string }
                        last_error: { type: string }
                        node: { type: string, description: "In a cluster, a node that has that error." }
                  forwarding:
                    type: object
                    description: From an agent only.
                    required: [server, last_error, waiting_profiles, spool_bytes]
                    properties:
                      server: { type: string }
                      last_error: { type: string }
                      waiting_profiles: { type: integer }
                      spool_bytes: { type: integer }
                  targets:
                    type: array
                    items:
                      type: object
                      required: [job, url, labels, profiles]
                      properties:
                        job: { type: string }
                        url: { type: string }
                        node: { type: string, description: "In a cluster, the node that scrapes it. Absent while it is handed over." }
                        labels: { $ref: "#/components/schemas/Labels" }
                        profiles:
                          type: array
                          items:
                            type: object
                            required: [name, url, health, last_scrape, last_error]
                            properties:
                              name: { type: string }
                              url: { type: string }
                              health: { type: string, enum: [unknown, up, down] }
                              last_scrape: { type: number, nullable: true, description: Unix seconds. }
                              last_error: { type: string }
        default: { $ref: "#/components/responses/Error" }
components:
  securitySchemes:
    token: { type: http, scheme: bearer, description: Lower-case hex digits from `ingle token create`. }
    password: { type: http, scheme: basic, description: The token as the password of any user. Not under /api/suites. }
    api_key: { type: apiKey, in: header, name: DD-API-KEY, description: The token. }
  parameters:
    query:
      name: query
      in: query
      description: "A selector, with =, !=, =~ and !~; or pin:NAME or profile:ID. Empty selects everything."
      schema: { type: string }
      example: '{service_name="shop",node=~"n[0-4]"}'
    type:
      name: type
      in: query
      description: A sample type or, where that is ambiguous, NAME:TYPE or NAME:TYPE:UNIT. The default is cpu, if any.
      schema: { type: string }
      example: "mutex:delay"
    from:
      name: from
      in: query
      description: Unix seconds, RFC 3339, or a form such as now-7d. The default is an hour before to.
      schema: { type: string }
    to:
      name: to
      in: query
      description: Likewise. The default is now.
      schema: { type: string }
    at: { name: at, in: query, description: "last, peak or a time: one snapshot of a gauge for each process.", schema: { type: string } }
    rollups: { name: rollups, in: query, description: "false reads every profile.", schema: { type: boolean, default: true } }
    focus: { name: focus, in: query, description: "Keeps the samples with a frame that matches.", schema: { type: string } }
    ignore: { name: ignore, in: query, description: "Drops them.", schema: { type: string } }
    hide: { name: hide, in: query, description: "Takes frames that match out of the stacks.", schema: { type: string } }
    show: { name: show, in: query, description: "Takes all other frames out.", schema: { type: string } }
    show_from: { name: show_from, in: query, description: "Starts each stack at its first match.", schema: { type: string } }
    prune_from: { name: prune_from, in: query, description: "Ends each stack at its last match.", schema: { type: string } }
    fold_recursion: { name: fold_recursion, in: query, description: "A function that is on its stack already goes back to that frame.", schema: { type: boolean, default: false } }
    fold_frameworks: { name: fold_frameworks, in: query, description: "Of several frames of libraries in a row, only the first stays.", schema: { type: boolean, default: false } }
    function: { name: function, in: query, description: "Counts the samples with a function that matches.", schema: { type: string } }
    category: { name: category, in: query, description: "In place of function.", schema: { type: string, enum: [gc, allocation, locks, syscalls] } }
    self: { name: self, in: query, description: "The function must be the leaf.", schema: { type: boolean, default: false } }
    detail: { name: detail, in: query, description: "Functions come from roll-ups. With addresses, the frames that a binary names keep theirs.", schema: { type: string, enum: [lines, functions, addresses], default: lines } }
    labels: { name: labels, in: query, description: "none, or a JSON array of the labels to keep. By default all those of samples.", schema: { type: string } }
    types: { name: types, in: query, description: "All those of the kind of profile, or the chosen one.", schema: { type: string, enum: [all, one], default: all } }
    max_nodes: { name: max_nodes, in: query, description: "The widest nodes are kept, with their exact totals. 0 is all.", schema: { type: integer, minimum: 0, default: 8192 } }
    zoom: { name: zoom, in: query, description: "A JSON array of the functions from the root to the node to look below.", schema: { type: string } }
    around: { name: around, in: query, description: "With zoom, this many of the whole graph's widest nodes are kept too.", schema: { type: integer, minimum: 0, default: 0 } }
    invert: { name: invert, in: query, description: "Stacks start at their leaves.", schema: { type: boolean, default: false } }
    root: { name: root, in: query, description: "A function's whole name. Gives its callees, or with invert its callers.", schema: { type: string } }
    find: { name: find, in: query, description: "A regular expression for functions. Adds matched.", schema: { type: string } }
    match: { name: match, in: query, description: "Earlier versions take the spelling of the last.", schema: { type: boolean, default: false } }
    base: { name: base, in: query, description: "The base's selector, if it is not query, which is the target's. Next to a selector, a pin on either side keeps its own time.", schema: { type: string } }
    run_suite: { name: suite, in: query, required: true, schema: { type: string } }
    run: { name: run, in: query, required: true, description: "A UUID or its start, a commit, or MACHINE@COMMIT. What is not there is a 404.", schema: { type: string } }
    base_run: { name: base, in: query, description: "A run of the same suite to compare with.", schema: { type: string } }
    run_test: { name: test, in: query, required: true, schema: { type: string } }
    counter: { name: counter, in: query, description: "cycles will do for cycles:u. By default the one nearest to time.", schema: { type: string } }
    values: { name: values, in: query, description: "With base: what changes are of. Shares take the place of counts that are unknown.", schema: { type: string, enum: [count, share], default: count } }
    base_from: { name: base_from, in: query, description: "Where the base's range starts, if not at from. A pin has its own.", schema: { type: string } }
    base_to: { name: base_to, in: query, description: "Where it ends.", schema: { type: string } }
    base_offset: { name: base_offset, in: query, description: "The base's range is the target's, this much earlier, as in 7d.", schema: { type: string } }
    scale: { name: scale, in: query, description: "By default work with work, rate if both sides are stored, and otherwise share.", schema: { type: string, enum: [raw, share, rate, work] } }
    work: { name: work, in: query, description: "BASE,TARGET: the units of work in a run of each side.", schema: { type: string } }
    diff_match: { name: match, in: query, description: "false takes only frames that are spelt alike for the same.", schema: { type: boolean, default: true } }
    same: { name: same, in: query, description: "A JSON array of BASE=TARGET: frames or functions that are the same.", schema: { type: string } }
    apart: { name: apart, in: query, description: "A JSON array of frames or functions of which nothing is inferred.", schema: { type: string } }
    diff_group_by: { name: group_by, in: query, description: "What a frame is. Stored lines have no roll-ups.", schema: { type: string, enum: [function, line] } }
    search: { name: search, in: query, description: "Only what holds this text, in any case.", schema: { type: string } }
    after: { name: after, in: query, description: "The last item of the page before.", schema: { type: string } }
    page_limit: { name: limit, in: query, description: 0 is all., schema: { type: integer, minimum: 0, default: 0 } }
  requestBodies:
    Sides:
      required: true
      description: Each part is one run, and nothing is stored. A side with no part is a selection.
      content:
        multipart/form-data:
          schema:
            type: object
            properties:
              base: { type: array, items: { type: string, format: binary } }
              target: { type: array, items: { type: string, format: binary } }
  responses:
    Comparison:
      description: Every value is on the base's scale. Divide it by the base's exposure for a share, a rate, or the cost of a run or a unit of work.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Comparison" }
        text/markdown: {}
        image/svg+xml: {}
        text/html: {}
    DifferenceGraph:
      description: As from flamegraph, with the target's values on the base's scale.
      content:
        application/json:
          schema:
            allOf: [{ $ref: "#/components/schemas/Total" }, { $ref: "#/components/schemas/FlameGraph" }]
    Error:
      description: >-
        400 a bad parameter, 401 and 403 not allowed, 404 no such thing, 408 a slow sender, 413 over a limit,
        421 a node with another role, 422 an unreadable file, 500 damaged data, 503 try again.
      content: &nested_error
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: { $ref: "#/components/schemas/Error" }
    LntError:
      description: >-
        400 invalid_request, 401 unauthorized, 403 forbidden, 404 not_found, 408 too_slow, 409 duplicate,
        ordinal_conflict or conflict, 413 too_large, 421 wrong_role, 500 internal_error, 503 unavailable.
      content: *nested_error
    UploadError:
      description: >-
        400 a bad request, 401 and 403 not allowed, 408 a slow sender, 413 over a limit, 421 a node that takes no
        uploads, 422 unreadable or out of the retention period, 500 damaged data, 503 try again.
      content: &flat_error
        application/json:
          schema: { $ref: "#/components/schemas/Error" }
    ConnectError:
      description: >-
        400 invalid_argument for all that no retry mends, 401 unauthenticated, 403 permission_denied, 500 internal,
        503 unavailable to try again.
      content: *flat_error
  schemas:
    Flamebearer:
      type: object
      required: [version, flamebearer, metadata]
      properties:
        version: { type: integer }
        flamebearer:
          type: object
          properties:
            names: { type: array, items: { type: string } }
            levels: { type: array, items: { type: array, items: { type: integer } } }
            numTicks: { type: integer }
            maxSelf: { type: integer }
        metadata:
          type: object
          properties:
            format: { type: string, enum: [single, double] }
            name: { type: string }
            units: { type: string }
            sampleRate: { type: integer }
            spyName: { type: string }
    Suite:
      type: object
      properties:
        name: { type: string }
        metrics: &used_names { type: array, items: { type: object, properties: { name: { type: string } } } }
        machine_fields: *used_names
        commit_fields: *used_names
    Machine:
      type: object
      properties:
        name: { type: string }
        tracked: { type: boolean, default: true }
        fields: &lnt_fields { type: object, additionalProperties: true, description: "Strings, numbers, true or false." }
        last_run_at: { type: string, format: date-time, nullable: true, readOnly: true }
    Commit:
      type: object
      properties:
        value: { type: string }
        ordinal: { type: integer, nullable: true, description: "Its place in the suite's order, which no other commit has." }
        tag: { type: string, nullable: true }
        fields: *lnt_fields
    Run:
      type: object
      required: [uuid, machine, commit, submitted_at]
      properties:
        uuid: { type: string, format: uuid }
        machine: { type: string }
        commit: { type: string }
        submitted_at: { type: string, format: date-time }
        run_parameters: { type: object, additionalProperties: true, description: Absent from lists. }
    Error:
      type: object
      required: [code, message]
      properties:
        code: { type: string }
        message: { type: string }
    FlameGraph:
      type: object
      required: [omitted_nodes, names, nodes]
      properties:
        omitted_nodes: { type: integer, description: "With invert, only the children of nodes that were kept. In a tree of over 65,000 nodes it may err high." }
        matched: { type: number, description: "The value of the stacks that hold a match, left out or not." }
        scale: { type: string, description: Of a comparison. }
        exposure: { type: number, description: "Of a comparison: what its values are divided by to be shown." }
        names: { type: array, items: { type: string } }
        packages: { type: array, description: Of each name., items: { type: string } }
        nodes:
          type: object
          required: [parent, name, self, total, inlined]
          properties:
            parent: { type: array, items: { type: integer } }
            name: { type: array, description: Indexes into names., items: { type: integer } }
            self: { type: array, items: { type: number } }
            total: { type: array, items: { type: number } }
            inlined: { type: array, items: { type: integer, enum: [0, 1] } }
            folded: { type: array, description: Absent if none is., items: { type: integer, enum: [0, 1] } }
            base_self: { type: array, description: "In a comparison self and total are of both sides together, and these two are the base's part.", items: { type: number } }
            base_total: { type: array, items: { type: number } }
            change: { type: array, description: "In a comparison: -4 is gone, 0 may be chance, and 4 is new.", items: { type: integer } }
    Match:
      type: object
      required: [base, target, kind, confidence, evidence]
      properties:
        base: { type: string, nullable: true, description: Null if only the other side has it. }
        target: { type: string, nullable: true }
        kind: { type: string, enum: [respelt, moved, renumbered, renamed, inserted, removed, inlined, stated] }
        confidence: { type: number, description: "A score from 0 to 1, and no probability. Below 0.6 it is a guess." }
        evidence: { type: string }
    Change:
      type: object
      required: [base, target, delta, interval, least_detectable, p, significant]
      properties:
        base: { type: number }
        target: { type: number }
        delta: { type: number }
        interval: { type: array, description: "95%, of delta.", items: { type: number } }
        least_detectable: { type: number, description: The true change that four in five such comparisons would find. }
        p: { type: number }
        significant: { type: boolean }
        split:
          type: object
          description: The two parts of the change on split_scale, to be divided by the base's split_exposure.
          properties: { calls: { type: number }, per_call: { type: number } }
    FoundChange:
      type: object
      description: Levels are a counter's units a second, or a gauge's height, summed over the processes.
      properties:
        function: { type: string }
        whole_service:
          type: boolean
          description: All of the service moved alike, and the figures are its own. `function` then has the most stacks.
        time: { type: integer, description: "Unix seconds: the start of its roll-out, or else of its hour." }
        direction: { type: string, enum: [up, down] }
        delta: { type: number, description: "`after` less `before`." }
        service: { type: string }
        type: { type: string }
        unit: { type: string }
        kind: { type: string, enum: [counter, gauge] }
        before: { type: number, description: "The level, at the same traffic as `after`." }
        after: { type: number }
        cores: { type: number, description: "Of `cpu` only: `delta` in cores." }
        percent: { type: number, nullable: true, description: "Null for a new function." }
        share: { type: number, description: "`delta` over the level of the service." }
        through: { type: array, items: { type: string }, description: "Of a caller: the callees in which it shows." }
        deploy:
          type: object
          nullable: true
          properties:
            label: { type: string, description: "That tells the builds apart, or `build_id` for a binary's own." }
            from: { type: string }
            to: { type: string }
            start: { type: integer, description: "Of the roll-out, in Unix seconds." }
            end: { type: integer }
        evidence:
          type: object
          description: The `base` and `target` of a comparison that shows it, on the scale `share`.
          additionalProperties:
            type: object
            properties:
              query: { type: string }
              from: { type: number }
              to: { type: number }
        chart:
          type: object
          properties:
            step: { type: integer }
            points:
              type: array
              description: Up to 168 hours around it.
              items:
                type: object
                properties:
                  time: { type: integer }
                  value: { type: number }
                  share: { type: number }
    BenchmarkRun:
      type: object
      nullable: true
      properties:
        suite: { type: string }
        uuid: { type: string }
        machine: { type: string }
        commit: { type: string }
        ordinal: { type: integer, nullable: true, description: "The commit's place in the suite's order." }
        submitted_at: { type: string, format: date-time }
        tests: { type: integer }
        profiles: { type: integer }
    TestTable:
      type: object
      properties:
        base: { $ref: "#/components/schemas/BenchmarkRun" }
        target: { $ref: "#/components/schemas/BenchmarkRun" }
        metrics: { type: array, items: { type: string } }
        counters: { type: array, items: { type: object, properties: { name: { type: string }, unit: &counter_unit { type: string, enum: [nanoseconds, count] } } } }
        tests:
          type: array
          items:
            type: object
            properties:
              name: { type: string }
              base: &test_result
                type: object
                nullable: true
                properties:
                  profile: { type: string, nullable: true, description: Its UUID. }
                  metrics: { type: object, additionalProperties: { type: object, properties: { value: { type: number, description: The median. }, samples: { type: integer } } } }
                  counters: { type: object, additionalProperties: &counter_total { type: string, nullable: true, description: "A total in decimal, which may pass 2^53." } }
                  error: { type: string, description: Why the profile cannot be read. }
              target: *test_result
        overall:
          type: object
          description: The geometric mean of target over base, of the tests that have both above zero.
          properties:
            metrics: { type: object, additionalProperties: { type: number } }
            counters: { type: object, additionalProperties: { type: number } }
    CountedFunctions:
      type: object
      required: [counter, total, functions]
      properties:
        counter: { type: string }
        unit: *counter_unit
        total: *counter_total
        counters: { type: array, items: { type: object, properties: { name: { type: string }, unit: *counter_unit, total: *counter_total } } }
        function_count: { type: integer }
        functions:
          type: array
          items: &counted_function
            type: object
            nullable: true
            properties:
              name: { type: string }
              length: { type: integer, description: In instructions. }
              share: &share { type: number, description: "From 0 to 1. A function's is of the profile, and a part's of its function." }
              count: &count { type: number, nullable: true, description: Null for percentages of a counter with no total. }
    FunctionChanges:
      type: object
      required: [counter, values, functions]
      properties:
        counter: { type: string }
        unit: *counter_unit
        values: &values { type: string, enum: [count, share], description: "What each delta is: a count, or a share of the whole profile." }
        counters: { type: array, items: { type: object, properties: { name: { type: string }, unit: *counter_unit, base: *counter_total, target: *counter_total } } }
        function_count: { type: integer }
        functions:
          type: array
          items:
            type: object
            properties:
              name: { type: string, description: "The target's, if it has the function." }
              base: *counted_function
              target: *counted_function
              delta: { type: number }
              match: { type: string, nullable: true, enum: [same, respelt, renamed, null] }
    Disassembly:
      type: object
      nullable: true
      required: [name, instructions, blocks, edges, loops]
      description: Instructions, blocks and loops refer to each other by their positions in these lists.
      properties:
        name: { type: string }
        counter: { type: string }
        unit: { type: string }
        share: *share
        count: *count
        architecture: { type: string, nullable: true, enum: [x86-64, aarch64, riscv, null] }
        instructions:
          type: array
          items:
            type: object
            properties:
              address: { type: string, description: In hex. }
              text: { type: string }
              share: *share
              count: *count
              block: { type: integer }
              target: { type: integer, description: "The instruction that it branches to, if any." }
        blocks:
          type: array
          items:
            type: object
            properties:
              first: { type: integer }
              length: { type: integer }
              share: *share
              count: *count
              loop: { type: integer, nullable: true, description: The innermost. }
              padding: { type: boolean }
        edges:
          type: array
          items:
            type: object
            properties:
              from: { type: integer }
              to: { type: integer, nullable: true, description: "Null if it leaves the function, or is not known." }
              kind: { type: string, enum: [next, taken, jump, indirect, return, tail-call, outside], description: Where an indirect one leads is a guess. }
              back: { type: boolean }
              label: { type: string, description: Where it leaves to. }
        loops:
          type: array
          description: Parents first. The figures include nested loops, except in self.
          items:
            type: object
            properties:
              header: { type: integer, description: A block. }
              parent: { type: integer, nullable: true }
              depth: { type: integer }
              first: { type: integer }
              last: { type: integer }
              length: { type: integer }
              share: *share
              count: *count
              self: { type: object, properties: { share: *share, count: *count } }
              irreducible: { type: boolean, description: It has several entries. }
        hottest_loop: { type: integer, nullable: true }
    AlignedCode:
      type: object
      required: [base, target, rows]
      properties:
        counter: { type: string }
        unit: { type: string }
        values: *values
        base: { $ref: "#/components/schemas/Disassembly" }
        target: { $ref: "#/components/schemas/Disassembly" }
        delta: { type: number }
        rows:
          type: array
          description: Every instruction once, in the order of both sides.
          items:
            type: object
            properties:
              base: &position { type: integer, nullable: true, description: "A position in that side's list." }
              target: *position
              kind: { type: string, enum: [same, changed, added, removed] }
        summary: { type: object, description: "The rows of each kind, without padding.", additionalProperties: { type: integer } }
        blocks: { type: array, items: { type: object, properties: { base: *position, target: *position, delta: { type: number } } } }
        loops:
          type: array
          description: The largest change first. Nested loops do not count in delta and code_changed.
          items:
            type: object
            properties:
              base: *position
              target: *position
              delta: { type: number }
              code_changed: { type: boolean }
              first_row: { type: integer }
              last_row: { type: integer }
        changed_loop: { type: integer, nullable: true, description: A position in loops. }
    Bill:
      type: object
      description: Only of two stored times. Its figures are of the whole fleet, in units a second or as a gauge's height, whatever the scale.
      required: [headline, base, target, delta, traffic_source, traffic_ratio, parts, printed, printed_percent, printed_unit]
      properties:
        headline: { type: string }
        base: &bill_side
          type: object
          properties:
            from: { type: number }
            to: { type: number }
            level: { type: number }
            replicas: { type: number, description: On average. }
            requests: { type: number, nullable: true, description: A second. }
            printed: { type: string }
        target: *bill_side
        empty_side: { type: string, enum: [base, target], description: "It has no samples. The comparison then has no findings, matches or stacks." }
        delta: { type: number, description: "The target's level less the base's, and exactly the sum of the parts." }
        traffic_source: { type: string, enum: [counted, estimated, unknown] }
        traffic_ratio: { type: number, description: The target's over the base's. }
        parts:
          type: array
          items:
            type: object
            required: [kind, delta, title, note, printed, printed_percent]
            properties:
              kind: { type: string, enum: [replicas, traffic, function, other_functions, gc, unexplained] }
              delta: { type: number }
              function: { type: string }
              expected: { type: number, description: "Of a function: its level in the base, carried over to the target's replicas and traffic." }
              through: { type: array, description: As in a finding., items: { type: string } }
              title: { type: string }
              note: { type: string }
              printed: { type: string, description: Rounded so that the parts add up. }
              printed_percent: { type: string, description: "Likewise, of the base. Empty if a side is." }
        printed: { type: string }
        printed_percent: { type: string }
        printed_unit: { type: string, example: cores }
    ComparedSide:
      type: object
      required: [runs, kind_of_run, profiles, total, samples, exposure, odd_runs]
      properties:
        runs: { type: integer }
        kind_of_run: { type: string, example: node }
        profiles: { type: integer }
        total: { type: number, description: As it was recorded. }
        samples: { type: integer, description: About how many were taken. }
        exposure: { type: number, description: "Its runs, total, process seconds or work, by the scale." }
        work: { type: number }
        split_exposure: { type: number }
        odd_runs: { type: array, description: Those that the findings leave out., items: { type: string } }
    ListedSide:
      type: object
      nullable: true
      properties:
        function: { type: string }
        file: { type: string }
        total: { type: number }
        path: { type: string, nullable: true, description: Null if no source was found. }
        revision: { type: string, nullable: true }
        doubt: { type: string, nullable: true }
    ListedLine:
      type: object
      nullable: true
      properties: { line: { type: integer }, text: { type: string, nullable: true }, total: { type: number } }
    Comparison:
      type: object
      required: [type, unit, kind, scale, types, base, target, provisional, total, findings, match_count, matches, listings, warnings, stack_count, stacks]
      properties:
        type: { type: string }
        unit: { type: string }
        kind: { type: string, enum: [counter, gauge] }
        bill: { $ref: "#/components/schemas/Bill" }
        scale: { type: string, enum: [raw, share, rate, work] }
        split_scale: { type: string, enum: [raw, rate], description: It is there if the work of both sides is known. }
        types: { type: array, description: Those that both sides have., items: { type: string } }
        base: { $ref: "#/components/schemas/ComparedSide" }
        target: { $ref: "#/components/schemas/ComparedSide" }
        provisional: { type: boolean, description: A side has fewer than three runs. }
        total: { $ref: "#/components/schemas/Change" }
        usual_total: { allOf: [{ $ref: "#/components/schemas/Change" }], description: "Without the odd runs, if there are any." }
        findings:
          type: array
          description: The significant ones first, each kind by the size of its change.
          items:
            allOf:
              - $ref: "#/components/schemas/Change"
              - type: object
                required: [function, direction, through]
                properties:
                  function: { type: string }
                  direction: { type: string, enum: [up, down] }
                  through: { type: array, description: The functions below it in which the change showed., items: { type: string } }
        match_count: { type: integer }
        matches: { type: array, description: "Heaviest first. Of those that are only moved or respelt there are 1,000, or limit if that is more, or with 0 all.", items: { $ref: "#/components/schemas/Match" } }
        listings:
          type: array
          items:
            type: object
            properties:
              frames: { type: array, description: The names that the comparison has for it., items: { type: string } }
              base: { $ref: "#/components/schemas/ListedSide" }
              target: { $ref: "#/components/schemas/ListedSide" }
              rows:
                type: array
                items:
                  type: object
                  properties:
                    base: { $ref: "#/components/schemas/ListedLine" }
                    target: { $ref: "#/components/schemas/ListedLine" }
                    paired: { type: boolean, description: They are the same line. }
        warnings: { type: array, items: { type: string } }
        stack_count: { type: integer, description: Before the limit. }
        stacks:
          type: array
          description: The self value of each whole stack after matching, by the size of its change.
          items:
            type: object
            properties:
              frames: { type: array, description: Root first., items: { type: string } }
              base: { type: number }
              target: { type: number }
              delta: { type: number }
    Calls:
      type: array
      items: { type: object, properties: { name: { type: string }, total: { type: number }, inlined: { type: boolean } } }
    Source:
      type: object
      nullable: true
      properties:
        path: { type: string, description: Within its folder. }
        revision: { type: string, nullable: true, description: Null if it is from the disk. }
        mismatch: { type: string, nullable: true, description: Why the text seems not to be what was profiled. }
        doubt: { type: string, nullable: true, description: Why it may be another file or revision. }
        first_line: { type: integer }
        lines: { type: array, items: { type: string } }
    Metric:
      type: object
      required: [name, unit, kind]
      properties:
        name: { type: string }
        unit: { type: string, enum: [seconds, bytes, count] }
        kind: { type: string, enum: [rate, level, average], description: "Units a second, a gauge's height, or a mean or quantile." }
    Binary:
      type: object
      properties:
        build_id: { type: string }
        name: { type: string }
        machine: { type: string, enum: [x86, x86-64, aarch64, riscv, other] }
        bytes: { type: integer }
        uploaded: { type: number, description: Unix seconds. }
        code: { type: boolean }
        symbols: { type: boolean }
        dwarf: { type: boolean }
    MachineFunction:
      allOf:
        - $ref: "#/components/schemas/Disassembly"
        - type: object
          properties:
            binary: { type: string, description: As the profile spells it. }
            build_id: { type: string }
            self: { type: number }
            total: { type: number }
            instruction_self: { type: array, description: "For each instruction, its count less what it calls.", items: { type: number } }
            instruction_lines: { type: array, description: "For each instruction, its index in lines.", items: { type: integer, nullable: true } }
            lines:
              type: array
              items:
                type: object
                properties:
                  function: { type: string, description: The innermost. }
                  inlined: { type: boolean }
                  matches: { type: boolean, description: "It is, or is inlined into, one that was asked for." }
                  file: { type: string }
                  line: { type: integer }
                  text: { type: string, nullable: true }
    Pin:
      type: object
      properties:
        name: { type: string }
        selector: { type: string }
        from: { type: number }
        to: { type: number }
        created: { type: number }
        profiles: { type: integer }
        bytes: { type: integer }
    Leak:
      type: object
      description: Amounts are in `unit`, and of one process. Times are Unix seconds.
      properties:
        function: { type: string }
        growth_per_hour: { type: number }
        percent_per_hour: { type: number, description: "Of all that the process holds." }
        held: { type: number, description: "When it was last seen." }
        service: { type: string }
        type: { type: string }
        unit: { type: string }
        kind: { type: string }
        file: { type: string, nullable: true }
        line: { type: integer, nullable: true }
        stack: { type: array, items: { type: string }, description: "The one that grows most, root first." }
        from: { type: number, description: "When it was first seen to grow." }
        to: { type: number }
        active: { type: boolean, description: "No process has run for long since without it." }
        version_label: { type: string, nullable: true }
        first_version: { type: string, nullable: true }
        new_in_version: { type: boolean, description: "An earlier version ran for long enough without it." }
        fixed_version: { type: string, nullable: true }
        processes_affected: { type: integer }
        processes_seen: { type: integer }
        processes:
          type: array
          description: At most 50, with the best evidence first.
          items:
            type: object
            properties:
              labels: { $ref: "#/components/schemas/Labels" }
              from: { type: number }
              to: { type: number }
              growth_per_hour: { type: number }
              held: { type: number }
              restarts: { type: array, items: { type: number } }
              points:
                type: array
                description: The floor over time. Only the first eight processes have any.
                items: { type: object, properties: { time: { type: number }, value: { type: number } } }
        evidence:
          type: object
          description: Early and late in one life of the first process.
          properties:
            query: { type: string }
            base: { type: object, properties: { from: { type: number }, to: { type: number } } }
            target: { type: object, properties: { from: { type: number }, to: { type: number } } }
    Labels:
      type: object
      additionalProperties: { type: string }
    SampleType:
      type: object
      required: [type, unit, kind]
      properties:
        type: { type: string }
        unit: { type: string }
        kind: { type: string, enum: [counter, gauge] }
    Total:
      allOf:
        - $ref: "#/components/schemas/SampleType"
        - type: object
          required: [total, profiles, warnings]
          properties:
            total: { type: number, description: Counters are summed. Gauges are averaged over time. }
            profiles: { type: integer }
            warnings: { type: array, items: { type: string } }
    Summary:
      allOf:
        - $ref: "#/components/schemas/Total"
        - type: object
          required: [processes, from, to, covered_seconds, rate, gaps]
          properties:
            processes: { type: integer }
            from: { type: number, description: Unix seconds. }
            to: { type: number, description: Unix seconds. }
            covered_seconds: { type: number, description: "The time that was profiled, summed over the processes." }
            rate: { type: number, nullable: true, description: Units a second over covered time. Null for a gauge. }
            gaps:
              type: array
              description: Each minute or more for which no process has data.
              items: { type: object, properties: { from: { type: number }, to: { type: number } } }
            snapshots: { type: boolean, description: "With at: the total is of one snapshot for each process." }
            unfiltered_total: { type: number, description: If a filter changed the total. }
