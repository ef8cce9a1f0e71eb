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
        - { name: requests, in: query, description: Served in the profile's time., schema: { type: integer, minimum: 0 } }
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
                      categories:
                        type: array
                        items: { type: object, required: [name, total], properties: { name: { type: string }, total: { type: number } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/callgraph:
    get:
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
        - { name: zoom, in: query, description: "A JSON array of the functions from the root to the node to look below.", schema: { type: string } }
        - { name: around, in: query, description: "With zoom, this many of the whole graph's widest nodes are kept too.", schema: { type: integer, minimum: 0, default: 0 } }
        - { name: invert, in: query, description: "Stacks start at their leaves.", schema: { type: boolean, default: false } }
        - { name: root, in: query, description: "A function's whole name. Gives its callees, or with invert its callers.", schema: { type: string } }
        - { name: find, in: query, description: "A regular expression for functions. Adds matched.", schema: { type: string } }
        - $ref: "#/components/parameters/fold_recursion"
        - $ref: "#/components/parameters/fold_frameworks"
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
          description: Parallel arrays, depth first, with siblings by name. Node 0 is the root, whose parent is -1.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    required: [omitted_nodes, names, nodes]
                    properties:
                      omitted_nodes: { type: integer, description: "With invert, only the children of nodes that were kept." }
                      matched: { type: number, description: "The value of the stacks that hold a match, left out or not." }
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
        default: { $ref: "#/components/responses/Error" }
  /api/v1/timeline:
    get:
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
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: Gzipped pprof, or the format that was asked for with its own content type.
          content:
            application/octet-stream:
              schema: { type: string, format: binary }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/calls:
    get:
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
          description: By total. list.md describes the keys, and source.md those that come with source=true.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Summary"
                  - type: object
                    properties:
                      function_count: { type: integer }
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
                                  calls: { $ref: "#/components/schemas/Calls" }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/source:
    get:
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
          content:
            application/octet-stream:
              schema: { type: string, format: binary }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/breakdown:
    get:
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
        - $ref: "#/components/parameters/rollups"
      responses:
        "200":
          description: A transfer.
          content:
            application/octet-stream:
              schema: { type: string, format: binary }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/pins:
    get:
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
      summary: Drop a pin
      parameters:
        - { name: name, in: query, required: true, description: "The pin.", schema: { type: string } }
      responses:
        "200": { description: It is gone. }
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
    detail: { name: detail, in: query, description: "Functions come from roll-ups.", schema: { type: string, enum: [lines, functions], default: lines } }
    labels: { name: labels, in: query, description: "none, or a JSON array of the labels to keep. By default all those of samples.", schema: { type: string } }
    types: { name: types, in: query, description: "All those of the kind of profile, or the chosen one.", schema: { type: string, enum: [all, one], default: all } }
    search: { name: search, in: query, description: "Only what holds this text, in any case.", schema: { type: string } }
    after: { name: after, in: query, description: "The last item of the page before.", schema: { type: string } }
    page_limit: { name: limit, in: query, description: 0 is all., schema: { type: integer, minimum: 0, default: 0 } }
  responses:
    Error:
      description: 400 a bad parameter, 413 too much for the memory, 500 damaged data, 503 try again.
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
          required: [total, profiles, processes, from, to, covered_seconds, rate, gaps, warnings]
          properties:
            total: { type: number, description: Counters are summed. Gauges are averaged over time. }
            profiles: { type: integer }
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
            warnings: { type: array, items: { type: string } }
