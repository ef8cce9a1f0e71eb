openapi: 3.0.3
info:
  title: Ingle
  version: "1"
  description: |
    A profile belongs to the time range that holds its start: from <= start < to. An empty selection is a 200 with
    a total of 0 and a warning. Integers are exact, and may need 64 bits.
paths:
  /ready:
    get:
      summary: Whether the server takes requests
      responses:
        "200": { description: It does. }
  /metrics:
    get:
      summary: The server's own measurements, in Prometheus's text format
      responses:
        "200": { description: The measurements. }
  /ingest:
    post:
      summary: Store one profile. Also at /pyroscope/ingest.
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
        - { name: sampleRate, in: query, description: Of folded CPU or wall samples., schema: { type: number, default: 100 } }
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: { type: string, format: binary }
          multipart/form-data:
            schema:
              type: object
              required: [profile]
              properties:
                profile: { type: string, format: binary }
                sample_type_config: { type: string, description: JSON with a display-name for each sample type. }
      responses:
        "200": { description: "It is on disk and visible, or it was there already." }
        default:
          description: 400 a bad parameter, 413 over a limit, 422 unreadable, 503 try again.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Error" }
  /api/v1/batch:
    post:
      summary: Store the profiles that an agent forwards. agent.md has the two protobuf messages.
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
  /api/v1/services:
    get:
      summary: The services with profiles in the range
      parameters: &selection
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: Sorted by name.
          content:
            application/json:
              schema:
                type: object
                required: [services]
                properties:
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
      summary: The sample types of the selection
      parameters: *selection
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
      summary: The label names of the selection's processes
      parameters: *selection
      responses:
        "200":
          description: Sorted by name.
          content:
            application/json:
              schema:
                type: object
                required: [labels]
                properties:
                  labels:
                    type: array
                    items:
                      type: object
                      required: [name, value_count]
                      properties:
                        name: { type: string }
                        value_count: { type: integer }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/label-values:
    get:
      summary: The values of one label
      parameters:
        - { name: name, in: query, required: true, schema: { type: string } }
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: Sorted by value.
          content:
            application/json:
              schema:
                type: object
                required: [values]
                properties:
                  values:
                    type: array
                    items:
                      type: object
                      required: [value, processes]
                      properties:
                        value: { type: string }
                        processes: { type: integer }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/top:
    get:
      summary: The hottest functions
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: limit, in: query, description: 0 is all., schema: { type: integer, minimum: 0, default: 100 } }
      responses:
        "200":
          description: Sorted by the magnitude of self. A recursive function counts once in its total.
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
        default: { $ref: "#/components/responses/Error" }
  /api/v1/flamegraph:
    get:
      summary: The call tree by function
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - name: max_nodes
          in: query
          description: The widest nodes are kept, with their exact totals. 0 is all.
          schema: { type: integer, minimum: 0, default: 8192 }
      responses:
        "200":
          description: Parallel arrays, depth first, with siblings by name. Node 0 is the root, whose parent is -1.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    required: [omitted_nodes, names, nodes]
                    properties:
                      omitted_nodes: { type: integer }
                      names: { type: array, items: { type: string } }
                      nodes:
                        type: object
                        required: [parent, name, self, total, inlined]
                        properties:
                          parent: { type: array, items: { type: integer } }
                          name: { type: array, description: Indexes into names., items: { type: integer } }
                          self: { type: array, items: { type: number } }
                          total: { type: array, items: { type: number } }
                          inlined: { type: array, items: { type: integer, enum: [0, 1] } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/timeline:
    get:
      summary: The selection over time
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
        default: { $ref: "#/components/responses/Error" }
  /api/v1/export:
    get:
      summary: The selection as one file, with lines, sample labels, and all the types of its kind of profile
      parameters:
        - $ref: "#/components/parameters/query"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - { name: format, in: query, schema: { type: string, enum: [pprof, folded, speedscope, svg, html], default: pprof } }
      responses:
        "200":
          description: Gzipped pprof, or the format that was asked for with its own content type.
          content:
            application/octet-stream:
              schema: { type: string, format: binary }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/targets:
    get:
      summary: What is being scraped, and how the last scrapes went
      responses:
        "200":
          description: In the order of the configuration.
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
components:
  parameters:
    query:
      name: query
      in: query
      description: A selector on the labels of processes, with =, !=, =~ and !~. Empty selects everything.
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
  responses:
    Error:
      description: 400 a bad parameter, 500 damaged data, 503 try again.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: { $ref: "#/components/schemas/Error" }
  schemas:
    Error:
      type: object
      required: [code, message]
      properties:
        code: { type: string }
        message: { type: string }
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
    Summary:
      allOf:
        - $ref: "#/components/schemas/SampleType"
        - type: object
          required: [total, profiles, processes, from, to, covered_seconds, rate, warnings]
          properties:
            total: { type: number, description: Counters are summed. Gauges are averaged over time. }
            profiles: { type: integer }
            processes: { type: integer }
            from: { type: number, description: Unix seconds. }
            to: { type: number, description: Unix seconds. }
            covered_seconds: { type: number, description: "The time that was profiled, summed over the processes." }
            rate: { type: number, nullable: true, description: Units a second over covered time. Null for a gauge. }
            warnings: { type: array, items: { type: string } }
