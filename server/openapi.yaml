openapi: 3.1.0
info:
  title: wick serve
  version: "1"
  description: >
    Benchmark results by project. Fields may be added to any object. Times of day are seconds since
    1970. Every GET also answers HEAD.
servers:
  - url: ../..
security:
  - token: []
  - {}

paths:
  /api/v1/projects/{project}/runs:
    parameters:
      - $ref: "#/components/parameters/project"
    get:
      operationId: listRuns
      summary: The runs without their measurements, in the order of their arrival
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - name: commit
          in: query
          description: A SHA, or at least four digits of its start.
          schema: {type: string, pattern: "^[0-9a-f]{4,64}$"}
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                required: [runs]
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/RunHeading"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/StaleCursor"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}
    post:
      operationId: addRuns
      summary: Store a run, or a whole export
      description: All of it is on disk before the answer, or none of it. Repeating it is harmless.
      security:
        - token: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Run"
                - $ref: "#/components/schemas/Export"
          application/gzip: {}
          application/x-wick-runs: {} # run files, each after a line with its size in bytes
      responses: &upload
        "200": {$ref: "#/components/responses/AlreadyThere"}
        "201": {$ref: "#/components/responses/Added"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/NoToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/WrongType"}
        "429": {$ref: "#/components/responses/TooOften"}
        "507": {$ref: "#/components/responses/Full"}
        5XX: {$ref: "#/components/responses/Failed"}

  /api/v1/projects/{project}/runs/{id}:
    parameters:
      - $ref: "#/components/parameters/project"
      - $ref: "#/components/parameters/id"
    get:
      operationId: getRun
      summary: One run with its samples
      responses:
        "200":
          description: JSON, or with "Accept application/gzip" the run file of the data branch.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
            application/gzip: {}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}

  /api/v1/projects/{project}/benchmarks:
    parameters:
      - $ref: "#/components/parameters/project"
    get:
      operationId: listBenchmarks
      summary: Each name and metric once, in the order in which they were first seen
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page. The unit and direction are those last introduced.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                required: [benchmarks]
                properties:
                  benchmarks: {type: array, items: {$ref: "#/components/schemas/Benchmark"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/StaleCursor"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}

  /api/v1/projects/{project}/history:
    parameters:
      - $ref: "#/components/parameters/project"
    get:
      operationId: getHistory
      summary: The trends of the main branch, as `wick history --format json` writes them
      description: >
        The first page has the newest commits. Within a page, points and changes are oldest first,
        and all benchmarks cover the same commits.
      parameters:
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - name: limit
          in: query
          description: Points for each entry of `benchmarks`; fewer where that would pass 20,000 in all.
          schema: {type: integer, minimum: 1, maximum: 20000, default: 100}
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/fresh"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/HistoryPage"
                required: [branch, testbeds, releases, benchmarks, failures]
                properties:
                  branch: {type: "null"}
                  testbeds: {type: array, items: {$ref: "#/components/schemas/Testbed"}}
                  releases:
                    type: array
                    items:
                      type: object
                      required: [tag, commit]
                      properties:
                        tag: {type: string}
                        commit: {$ref: "#/components/schemas/Sha"}
                  benchmarks: {type: array, items: {$ref: "#/components/schemas/Trend"}}
                  failures:
                    type: array
                    description: What fails now, among the chosen benchmarks. Every page has the same.
                    items:
                      type: object
                      required: [name, verdict, since, reason]
                      properties:
                        name: {type: string}
                        verdict: {const: failed}
                        since: {$ref: "#/components/schemas/Sha"}
                        reason: {type: string}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/StaleCursor"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}

  /api/v1/projects/{project}/changes:
    parameters:
      - $ref: "#/components/parameters/project"
    get:
      operationId: listChanges
      summary: The change points of the main branch, newest first
      parameters:
        - $ref: "#/components/parameters/benchmark"
        - $ref: "#/components/parameters/metric"
        - name: kind
          in: query
          schema: {enum: [step, drift], default: step}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/fresh"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/HistoryPage"
                required: [changes]
                properties:
                  changes: {type: array, items: {$ref: "#/components/schemas/BenchmarkChange"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/StaleCursor"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}

  /api/v1/projects/{project}/comparisons:
    parameters:
      - $ref: "#/components/parameters/project"
    get:
      operationId: listComparisons
      summary: The comparisons without their benchmarks, in the order of their arrival
      parameters:
        - name: search
          in: query
          description: >
            Words that must all occur in the pull request's "#NUMBER", title, branch or author, or in
            the head's subject, or start its SHA. The case of ASCII letters does not matter.
          schema: {type: string, maxLength: 200}
        - {name: order, in: query, schema: {enum: [oldest, newest], default: oldest}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                required: [comparisons]
                properties:
                  comparisons: {type: array, items: {$ref: "#/components/schemas/ComparisonHeading"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/StaleCursor"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}
    post:
      operationId: addComparison
      summary: Store the output of `wick compare --format json`
      description: One without an id is given a hash of its contents. Its two sides are sent as runs.
      security:
        - token: []
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Comparison"}
      responses: *upload

  /api/v1/projects/{project}/comparisons/{id}:
    parameters:
      - $ref: "#/components/parameters/project"
      - $ref: "#/components/parameters/id"
    get:
      operationId: getComparison
      summary: One comparison, as `wick compare --format json` writes it
      responses:
        "200":
          description: The comparison.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Comparison"}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}

  /api/v1/projects/{project}/records:
    parameters:
      - $ref: "#/components/parameters/project"
    get:
      operationId: listRecords
      summary: The ids of the records, in the order of their arrival
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Page"
                required: [records]
                properties:
                  records: {type: array, items: {type: object, required: [id], properties: {id: {type: string}}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/StaleCursor"}
        5XX: {$ref: "#/components/responses/Failed"}
    post:
      operationId: addRecord
      summary: Store a record, of at most 64 KiB
      description: >-
        Its id is a hash of its bytes, and the receipt has it under `records`. One of the kind `removal`
        deletes the run or comparison whose id is its subject, and a later upload of that adds nothing.
      security:
        - token: []
      requestBody:
        required: true
        content:
          application/json:
            schema: &record
              type: object
              required: [kind, subject, made_at]
              properties:
                kind: {type: string}
                subject: {type: string}
                made_at: {type: integer}
      responses: *upload

  /api/v1/projects/{project}/records/{id}:
    parameters:
      - $ref: "#/components/parameters/project"
      - $ref: "#/components/parameters/id"
    get:
      operationId: getRecord
      summary: One record, byte for byte
      responses:
        "200":
          description: The record.
          content:
            application/json:
              schema: *record
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        5XX: {$ref: "#/components/responses/Failed"}

  /api/v1/projects/{project}/alerts:
    parameters:
      - $ref: "#/components/parameters/project"
    get:
      operationId: listAlerts
      summary: All that moved at each commit of the main branch, newest first
      parameters:
        - {name: state, in: query, schema: {$ref: "#/components/schemas/AlertState"}}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/fresh"
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/HistoryPage"
                required: [alerts]
                properties:
                  alerts: {type: array, items: {$ref: "#/components/schemas/Alert"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/StaleCursor"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}

  /api/v1/projects/{project}/alerts/{id}:
    parameters: &alertParameters
      - $ref: "#/components/parameters/project"
      - {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Sha"}}
    get:
      operationId: getAlert
      summary: The alert at one commit
      responses:
        "200": {$ref: "#/components/responses/OneAlert"}
        "401": {$ref: "#/components/responses/NoToken"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}
    post: &triage
      operationId: triageAlert
      summary: Add to an alert's history
      security:
        - token: []
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Remark"}
      responses:
        "201": {$ref: "#/components/responses/OneAlert"}
        "400": {$ref: "#/components/responses/Invalid"}
        "401": {$ref: "#/components/responses/NoToken"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/WrongType"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}

  /api/v1/openapi.yaml:
    get:
      operationId: getDescription
      summary: This file
      security: []
      responses:
        "200": {description: The description., content: {application/yaml: {}}}
        "429": {$ref: "#/components/responses/TooOften"}

  /healthz:
    get:
      operationId: getHealth
      summary: Whether the server can read its database
      security: []
      responses:
        "200":
          description: It can.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {const: ok}
        5XX: {$ref: "#/components/responses/Failed"}

  /metrics:
    get:
      operationId: getMetrics
      summary: Counters for Prometheus, none of which names a project
      security: []
      responses:
        "200": {description: The text format., content: {text/plain: {}}}

  /:
    get:
      operationId: getFrontPage
      summary: The projects that are public or signed in to, and a form that signs in
      security: []
      responses:
        "200": {$ref: "#/components/responses/Html"}
        "429": {$ref: "#/components/responses/TooOften"}

  /sign-in:
    post:
      operationId: signInToServer
      summary: Add a token's project to the cookie, which opens the pages and nothing else
      security: []
      requestBody: &signInForm
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [token]
              properties:
                token: {type: string}
                project: {type: string, description: Go on to this project's dashboard.}
                file: {type: string, description: And to this file of it.}
      responses:
        "303": {$ref: "#/components/responses/Onward"}
        "401": {$ref: "#/components/responses/Html"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooOften"}

  /sign-out:
    post:
      operationId: signOutOfServer
      summary: End the cookie, for all its projects and all its copies
      security: []
      responses:
        "303": {$ref: "#/components/responses/Onward"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "429": {$ref: "#/components/responses/TooOften"}

  /server.css:
    get:
      operationId: getStyle
      summary: The style of the front page and the sign-in form
      security: []
      responses:
        "200": {description: The style sheet., content: {text/css: {}}}
        "429": {$ref: "#/components/responses/TooOften"}

  /projects/{project}:
    parameters:
      - $ref: "#/components/parameters/project"
    get:
      operationId: findDashboard
      summary: Adds the closing slash
      security: []
      responses:
        "303": {$ref: "#/components/responses/Onward"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooOften"}

  /projects/{project}/sign-in:
    parameters:
      - $ref: "#/components/parameters/project"
    get:
      operationId: getSignIn
      summary: The form that signs in, or out
      security: []
      responses:
        "200": {$ref: "#/components/responses/Html"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooOften"}
    post: &signIn
      operationId: signIn
      summary: Trade a token for a cookie that opens this dashboard and nothing else
      security: []
      requestBody: *signInForm
      responses:
        "307": {description: "With `project`, on to /sign-in."}
        "303": {$ref: "#/components/responses/Onward"}
        "401": {$ref: "#/components/responses/Html"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/TooOften"}

  /projects/{project}/:
    parameters:
      - $ref: "#/components/parameters/project"
    post:
      <<: *signIn
      operationId: signInInPlace
      summary: The same, from the dashboard's own address, so that a link keeps its fragment

  /projects/{project}/index.html:
    parameters:
      - $ref: "#/components/parameters/project"
    post:
      <<: *signIn
      operationId: signInAtIndex
      summary: The same

  /projects/{project}/comparisons/{id}:
    parameters:
      - $ref: "#/components/parameters/project"
      - $ref: "#/components/parameters/id"
    get:
      operationId: findComparisonPage
      summary: The address of a comparison's page, for comments and statuses
      security: []
      responses:
        "303": {$ref: "#/components/responses/Onward"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooOften"}

  /projects/{project}/alerts/{id}:
    parameters: *alertParameters
    post:
      <<: *triage
      operationId: triageAlertFromPage
      summary: The same as in the API, for a browser that has signed in with a write token
      security:
        - signedIn: []

  /projects/{project}/sign-out:
    parameters:
      - $ref: "#/components/parameters/project"
    post:
      operationId: signOut
      summary: The same as /sign-out
      security: []
      responses:
        "303": {$ref: "#/components/responses/Onward"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooOften"}

  /projects/{project}/{path}:
    parameters:
      - $ref: "#/components/parameters/project"
      - name: path
        in: path
        required: true
        description: Empty for the page itself, or a file such as `badges/status.svg`.
        schema: {type: string}
    get:
      operationId: getDashboardFile
      summary: The dashboard, with its badges and charts
      security:
        - signedIn: []
        - token: []
        - {}
      parameters:
        - $ref: "#/components/parameters/fresh"
      responses:
        "200":
          description: The file.
          content: {text/html: {}, text/css: {}, text/javascript: {}, image/svg+xml: {}}
        "400": {$ref: "#/components/responses/Invalid"}
        "401":
          description: The sign-in form, or an error if a token was sent and is unknown.
          content:
            text/html: {}
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/TooOften"}
        5XX: {$ref: "#/components/responses/Failed"}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: From `wick token create`. A public project is read without one.
    signedIn:
      type: apiKey
      in: cookie
      name: wick_session

  parameters:
    project:
      name: project
      in: path
      required: true
      schema: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"}
    id:
      name: id
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Id"}
    limit:
      name: limit
      in: query
      description: A page of very large items may hold fewer. Go by `more`.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
    cursor:
      name: cursor
      in: query
      description: The `cursor` of an earlier page. Without it, the list starts at its beginning.
      schema: {type: string}
    benchmark:
      name: benchmark
      in: query
      description: A name or, if no benchmark has that name, a pattern as for `--filter`.
      schema: {type: string}
    metric:
      name: metric
      in: query
      description: A name or a pattern.
      schema: {type: string}
    fresh:
      name: fresh
      in: query
      description: Wait for every acknowledged upload, also in a project of over 100,000 results.
      schema: {type: boolean, default: false}

  responses:
    Added:
      description: Something was new.
      content: &receipt
        application/json:
          schema: {$ref: "#/components/schemas/Receipt"}
    AlreadyThere: {description: Nothing was new., content: *receipt}
    Invalid:
      description: A parameter or the body is malformed, or nested too deeply.
      content: &error
        application/json:
          schema: {$ref: "#/components/schemas/Error"}
    NoToken:
      description: The token is missing, unknown or revoked. The project may or may not exist.
      content: *error
    Forbidden: {description: "The token may not write, or another site sent the form.", content: *error}
    NotFound: {description: "There is no such thing, or the token is another project's.", content: *error}
    TooSlow: {description: The request did not arrive in time., content: *error}
    Conflict: {description: An id is already stored with other contents., content: *error}
    StaleCursor:
      description: The cursor is not from this store, as after a restore. Start again without it.
      content: *error
    TooLarge: {description: "The body, or a part of it, is too large.", content: *error}
    WrongType: {description: The Content-Type or Content-Encoding is not understood., content: *error}
    Failed: {description: The server is full or has failed. Try again later., content: *error}
    OneAlert:
      description: The alert as it is now.
      content:
        application/json:
          schema:
            type: object
            required: [schema, alert]
            properties:
              schema: {const: 1}
              alert: {$ref: "#/components/schemas/Alert"}
    Html: {description: A page., content: {text/html: {}}}
    Onward: {description: On to a page.}
    TooOften: {description: The client is over its rate. Wait as Retry-After says., content: *error}
    Full: {description: The project has reached its limit of size., content: *error}

  schemas:
    Id: {type: string, pattern: "^[0-9a-f]{32}$"}
    Sha: {type: string, pattern: "^[0-9a-f]{40}([0-9a-f]{24})?$"}
    ShaOrNull: {oneOf: [{$ref: "#/components/schemas/Sha"}, {type: "null"}]}
    Outcome: {enum: [pass, regression, inconclusive, error]}
    Error:
      type: object
      required: [schema, error]
      properties:
        schema: {const: 1}
        error: {type: string, minLength: 1}
    Page:
      type: object
      required: [schema, cursor, more]
      properties:
        schema: {const: 1}
        cursor:
          type: [string, "null"]
          description: >
            Where this page ends; null at the start of an empty list. That of the last page gives,
            at any later time, what has arrived since.
        more: {type: boolean}
    HistoryPage:
      type: object
      required: [schema, runs, stale, cursor, more]
      properties:
        schema: {const: 1}
        runs: {type: integer, description: How many of the project's runs the page was made from.}
        stale: {type: boolean, description: "Whether an acknowledged upload, or a change point that it shows, may be missing."}
        cursor: {type: [string, "null"], description: For the next older page; null on the last.}
        more: {type: boolean}
    Trend:
      $ref: "#/components/schemas/Benchmark"
      required: [points, changes, drifts]
      properties:
        points:
          type: array
          items:
            type: object
            required: [commit, value, raw, testbed, group]
            properties:
              commit: {$ref: "#/components/schemas/Sha"}
              value: {type: [number, "null"]}
              ratio: {type: [number, "null"]}
              raw: {type: number}
              testbed: {type: integer}
              group: {type: integer}
              library: {type: string}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        drifts: {type: array, items: {$ref: "#/components/schemas/Change"}}
    Change:
      type: object
      required: [commit, change, verdict, from, exact, subject, before, after]
      properties:
        commit: {$ref: "#/components/schemas/Sha"}
        change: {type: [number, "null"], description: A fraction; null from zero.}
        verdict: {enum: [regressed, improved, inconclusive]}
        from: {$ref: "#/components/schemas/Sha"}
        exact: {type: boolean}
        subject: {type: [string, "null"]}
        before: {type: [number, "null"]}
        after: {type: [number, "null"]}
    BenchmarkChange:
      $ref: "#/components/schemas/Change"
      required: [name, metric, unit, higher_is_better]
      properties:
        name: {type: string}
        metric: {type: string}
        unit: {type: string}
        higher_is_better: {type: [boolean, "null"]}
    AlertState: {enum: [open, expected, bug, noise, recovered]}
    Remark:
      description: It needs a state, a note, a link or `bisect`. Blank text counts as absent.
      type: object
      properties:
        state: {enum: [open, expected, bug, noise, null]}
        note: {type: [string, "null"], maxLength: 2000}
        link: {type: [string, "null"], maxLength: 1000, pattern: "^https?://"}
        author: {type: [string, "null"], maxLength: 200, description: By default the token's label.}
        bisect: {type: boolean, description: Ask `wick watch` to find the commit.}
    Alert:
      type: object
      required: [commit, subject, date, verdict, state, note, link, awaits_bisect, culprit, changes,
                 history]
      properties:
        commit: {$ref: "#/components/schemas/Sha"}
        subject: {type: [string, "null"]}
        date: {type: integer}
        verdict: {enum: [regressed, improved, inconclusive], description: Of its worst change.}
        state: {$ref: "#/components/schemas/AlertState"}
        note: {type: [string, "null"]}
        link: {type: [string, "null"]}
        awaits_bisect: {type: boolean}
        culprit: {$ref: "#/components/schemas/ShaOrNull"}
        changes:
          description: Worst first.
          type: array
          items:
            $ref: "#/components/schemas/BenchmarkChange"
            required: [state, drift]
            properties:
              state: {$ref: "#/components/schemas/AlertState"}
              drift: {type: boolean}
        history:
          description: Oldest first.
          type: array
          items:
            $ref: "#/components/schemas/Remark"
            required: [made_at]
            properties:
              made_at: {type: integer}
              culprit: {$ref: "#/components/schemas/ShaOrNull"}
    Receipt:
      type: object
      required: [schema, runs, comparisons]
      properties:
        schema: {const: 1}
        runs: &received
          type: array
          items:
            type: object
            required: [id, added]
            properties:
              id: {$ref: "#/components/schemas/Id"}
              added: {type: boolean}
        comparisons: *received
    Commit:
      type: object
      required: [sha]
      properties:
        sha: {$ref: "#/components/schemas/Sha"}
        parents: {type: array, items: {$ref: "#/components/schemas/Sha"}}
        subject: {type: string}
        date: {type: integer}
        tags: {type: array, items: {type: string}}
    Testbed:
      type: object
      properties:
        cpu: {type: string}
        cores: {type: integer}
        memory_bytes: {type: integer}
        kernel: {type: string}
        governor: {type: string}
        compiler: {type: string}
        flags: {type: string}
        pinned: {type: boolean}
        pinned_cpu: {type: integer}
        niceness: {type: integer}
    Benchmark:
      type: object
      required: [name, metric, unit]
      properties:
        name: {type: string, minLength: 1}
        metric: {type: string, minLength: 1}
        unit: {type: string}
        higher_is_better: {type: [boolean, "null"]}
    Measurement:
      $ref: "#/components/schemas/Benchmark"
      properties:
        samples: {type: array, items: {type: number}}
        cold: {type: number}
        items: {type: number}
        library: {type: string}
        input: {type: string}
        failure: {type: string}
        reference_ratio: {type: number, minimum: 0}
    RunHeading:
      type: object
      required: [id, commit]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        commit: {$ref: "#/components/schemas/Commit"}
        measured_at: {type: integer}
        source: {type: [string, "null"]}
        reference: {$ref: "#/components/schemas/ShaOrNull"}
    Run:
      $ref: "#/components/schemas/RunHeading"
      required: [schema, testbed, measurements]
      properties:
        schema: {const: 1}
        line: {enum: [main, side], description: Whether the commit was on the main branch.}
        testbed: {$ref: "#/components/schemas/Testbed"}
        measurements: {type: array, items: {$ref: "#/components/schemas/Measurement"}}
    Export:
      description: The output of `wick export --format json`.
      type: object
      required: [schema, runs]
      properties:
        schema: {const: 1}
        runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
        comparisons: {type: array, items: {$ref: "#/components/schemas/Comparison"}}
    PullRequest:
      type: object
      required: [number]
      properties:
        number: {type: integer, minimum: 1}
        title: {type: [string, "null"]}
        branch: {type: [string, "null"]}
        author: {type: [string, "null"]}
    ComparisonHeading:
      type: object
      required: [id, base, head, verdict, measured_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        base: {$ref: "#/components/schemas/ShaOrNull"}
        head: {$ref: "#/components/schemas/ShaOrNull"}
        head_subject: {type: [string, "null"]}
        head_is_dirty: {type: boolean}
        pull: {$ref: "#/components/schemas/PullRequest"}
        needs_look: {type: boolean}
        regressed: {type: integer, description: How many results.}
        improved: {type: integer}
        verdict: {$ref: "#/components/schemas/Outcome"}
        measured_at: {type: integer}
    Comparison:
      type: object
      required: [schema, verdict, benchmarks]
      properties:
        schema: {const: 1}
        id: {oneOf: [{$ref: "#/components/schemas/Id"}, {type: "null"}]}
        base: {$ref: "#/components/schemas/ShaOrNull"}
        head: {$ref: "#/components/schemas/ShaOrNull"}
        base_commit: {$ref: "#/components/schemas/Commit"}
        head_commit: {$ref: "#/components/schemas/Commit"}
        pull: {$ref: "#/components/schemas/PullRequest"}
        verdict: {$ref: "#/components/schemas/Outcome"}
        needs_look: {type: boolean}
        measured_at: {type: integer}
        testbed: {$ref: "#/components/schemas/Testbed"}
        errors: {type: array, items: {type: string}}
        notes: {type: array, items: {type: string}}
        drift: {$ref: "#/components/schemas/Comparison"}
        benchmarks:
          type: array
          items:
            $ref: "#/components/schemas/Benchmark"
            required: [verdict]
            properties:
              verdict:
                enum: [regressed, improved, unchanged, inconclusive, accepted, added, removed,
                       incomparable, failed]
              change: {type: [number, "null"]}
              interval: {type: array, minItems: 2, maxItems: 2, items: {type: [number, "null"]}}
              rounds: {type: integer}
              base: {type: [object, "null"]}
              head: {type: [object, "null"]}
