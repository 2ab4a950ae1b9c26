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
  enable: [bodyclose, depguard, errorlint, gocritic, gocyclo, misspell, nilerr, noctx, nolintlint, revive, testifylint, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions: ["(*os.File).Close", "(*os.Root).Close", "(net.Listener).Close"] # on files that were only read, or are synced first
    gocyclo:
      min-complexity: 20
    misspell:
      ignore-rules: [cancelled, cancelling]
    depguard:
      rules:
        internal:
          files: ["**/internal/**"]
          deny:
            - {pkg: github.com/synod/synod/activities, desc: &order "imports run cmd → worker → workflows → activities → internal"}
            - {pkg: github.com/synod/synod/workflows, desc: *order}
            - {pkg: github.com/synod/synod/worker, desc: *order}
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
            - github.com/synod/synod/activities
            - github.com/synod/synod/internal/consensus
            - github.com/synod/synod/internal/gate
            - github.com/synod/synod/internal/plan
            - github.com/synod/synod/internal/run
            - github.com/synod/synod/internal/text
        rules:
          files: ["**/internal/{run,run/control,consensus,cluster,gate,plan}/*.go", "!$test"]
          deny:
            - {pkg: go.temporal.io, desc: &pure "a package of rules knows no Temporal and does no I/O"}
            - {pkg: os, desc: *pure}
            - {pkg: net, desc: *pure}
            - {pkg: github.com/synod/synod/internal/store, desc: *pure}
        server:
          files: ["$all", "!**/worker/daemon/**"]
          deny:
            - {pkg: go.temporal.io/server, desc: &heavy "only worker/daemon imports the server and its UI, which are slow to link"}
            - {pkg: github.com/temporalio/ui-server, desc: *heavy}
        cobra:
          files: ["$all", "!**/cmd/**"]
          deny:
            - {pkg: github.com/spf13, desc: flags and printing stay in cmd}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
