version: "2"

run:
  tests: true
  timeout: 15m

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/synod/synod]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, gocyclo, lll, misspell, nilerr, noctx, nolintlint, revive, testifylint, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: ["(*os.File).Close", "(*os.Root).Close", "(net.Listener).Close"] # on files that were only read, or are synced first
    gocyclo:
      min-complexity: 20
    misspell:
      ignore-rules: [cancelled, cancelling]
    lll:
      line-length: 120
    depguard:
      rules:
        internal:
          files: ["**/internal/**", "!**/internal/compat/*"]
          deny:
            - {pkg: github.com/synod/synod/workflows, desc: &order "imports run worker → workflows → activities → internal"}
            - {pkg: github.com/synod/synod/worker, desc: *order}
        below-activities:
          files: ["**/internal/**", "!**/internal/{compat,preview}/*"]
          deny:
            - {pkg: github.com/synod/synod/activities, desc: *order}
        activities:
          files: ["**/activities/**"]
          deny:
            - {pkg: github.com/synod/synod/workflows, desc: *order}
            - {pkg: github.com/synod/synod/worker, desc: *order}
        workflows:
          files: ["**/workflows/**", "!$test"]
          list-mode: strict
          allow:
            - bytes
            - cmp
            - encoding/json
            - errors
            - fmt
            - slices
            - strings
            - time
            - go.temporal.io/api/enums
            - go.temporal.io/sdk/converter
            - go.temporal.io/sdk/temporal
            - go.temporal.io/sdk/workflow
            - github.com/synod/synod/activities$
            - github.com/synod/synod/internal/agent$
            - github.com/synod/synod/internal/analysis$
            - github.com/synod/synod/internal/analysis/consensus$
            - github.com/synod/synod/internal/autoreview$
            - github.com/synod/synod/internal/build$
            - github.com/synod/synod/internal/build/acceptance$
            - github.com/synod/synod/internal/build/plan$
            - github.com/synod/synod/internal/gate$
            - github.com/synod/synod/internal/handoff/follow$
            - github.com/synod/synod/internal/pool$
            - github.com/synod/synod/internal/run$
            - github.com/synod/synod/internal/run/control$
            - github.com/synod/synod/internal/run/state$
            - github.com/synod/synod/internal/supervise$
            - github.com/synod/synod/internal/text$
        rules:
          files:
            - "**/internal/run/**"
            - "**/internal/{agent,analysis,autoreview,build,gate,handoff,pathglob,pool,supervise}/*.go"
            - "**/internal/{analysis/consensus,analysis/grouping,analysis/proof,build/acceptance,build/plan,build/proof,excerpt,handoff/follow,testrun}/*.go"
            - "!$test"
          deny:
            - {pkg: go.temporal.io, desc: &pure "a package of data or rules knows no Temporal and does no I/O"}
            - {pkg: os, desc: *pure}
            - {pkg: net, desc: *pure}
            - {pkg: github.com/synod/synod/internal/git, desc: *pure}
            - {pkg: github.com/synod/synod/internal/proc, desc: *pure}
            - {pkg: github.com/synod/synod/internal/store, desc: *pure}
        shared:
          files:
            - "**/internal/{run,run/control,fault,git,pathglob,proc,replace,secret,testrun,text,toolchain}/*.go"
          deny:
            - {pkg: github.com/synod/synod/internal/agent, desc: &shared "shared words and machinery know no feature"}
            - {pkg: github.com/synod/synod/internal/analysis, desc: *shared}
            - {pkg: github.com/synod/synod/internal/build, desc: *shared}
            - {pkg: github.com/synod/synod/internal/handoff, desc: *shared}
            - {pkg: github.com/synod/synod/internal/pool, desc: *shared}
            - {pkg: github.com/synod/synod/internal/supervise, desc: *shared}
        features:
          files: ["**/internal/{analysis,build,handoff,pool}/**", "!**/internal/pool/hosting/*"]
          deny:
            - {pkg: github.com/synod/synod/internal/supervise, desc: "supervision builds on the other features, and none on it"}
        server:
          files: ["$all", "!**/worker/daemon/**"]
          deny:
            - {pkg: go.temporal.io/server, desc: &heavy "only worker/daemon imports the server and its UI, which are slow to link"}
            - {pkg: github.com/temporalio/ui-server, desc: *heavy}
        daemon:
          files: ["$all", "!**/worker/daemon/**", "!**/cmd/synod/*"]
          deny:
            - {pkg: github.com/synod/synod/worker/daemon, desc: only package main links the server}
        commands:
          files: ["$all", "!**/internal/cli/*", "!**/cmd/synod/*"]
          deny:
            - {pkg: github.com/spf13, desc: &commands "flags and printing stay in cli; other front ends call client"}
            - {pkg: github.com/synod/synod/internal/cli$, desc: *commands}
  exclusions:
    rules:
      - {path: _test\.go, linters: [lll]}
      - {source: 'jsonschema:"', linters: [lll]} # a struct tag cannot be wrapped

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
