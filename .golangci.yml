version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nilerr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [bodyclose, depguard]
  settings:
    # Imports point down the floors of docs/architecture.md, and along a floor from left to right.
    # A floor's rule denies all that stands above it; a package's rule denies what stands to its left.
    depguard:
      rules:
        ground:
          files:
            - "${config-path}/record/**"
            - "${config-path}/recipe/**"
            - "${config-path}/page/**"
            - "${config-path}/schema/**"
            - "**/internal/yamlfile/**"
          deny:
            - pkg: github.com/reweave/reweave/internal/tree
            - pkg: github.com/reweave/reweave/internal/robots
            - pkg: github.com/reweave/reweave/form
            - pkg: github.com/reweave/reweave/internal/detect
            - pkg: github.com/reweave/reweave/internal/read
            - pkg: github.com/reweave/reweave/internal/replay
            - pkg: github.com/reweave/reweave/internal/verify
            - pkg: github.com/reweave/reweave/internal/learn
            - pkg: github.com/reweave/reweave/internal/web
            - pkg: github.com/reweave/reweave/internal/browser
            - pkg: github.com/reweave/reweave/internal/document
            - pkg: github.com/reweave/reweave/internal/model
            - pkg: github.com/reweave/reweave/internal/store
            - pkg: github.com/reweave/reweave/internal/sink
            - pkg: github.com/reweave/reweave/internal/check
            - pkg: github.com/reweave/reweave/internal/find
            - pkg: github.com/reweave/reweave/internal/loop
            - pkg: github.com/reweave/reweave/internal/transcribe
            - pkg: github.com/reweave/reweave/internal/source
            - pkg: github.com/reweave/reweave/internal/crawl
            - pkg: github.com/reweave/reweave/internal/watch
            - pkg: github.com/reweave/reweave$
            - pkg: github.com/reweave/reweave/internal/api
            - pkg: github.com/reweave/reweave/internal/mcp
            - pkg: github.com/reweave/reweave/internal/rest
            - pkg: github.com/reweave/reweave/internal/dashboard
            - pkg: github.com/reweave/reweave/internal/cli
            - {pkg: database/sql, desc: the two lowest floors do no I/O}
            - {pkg: os/exec, desc: the two lowest floors do no I/O}
        recipe:
          files: ["${config-path}/recipe/**"]
          deny:
            - pkg: github.com/reweave/reweave/record
        page:
          files: ["${config-path}/page/**"]
          deny:
            - pkg: github.com/reweave/reweave/recipe
            - pkg: github.com/reweave/reweave/record
        schema:
          files: ["${config-path}/schema/**"]
          deny:
            - pkg: github.com/reweave/reweave/page
            - pkg: github.com/reweave/reweave/recipe
            - pkg: github.com/reweave/reweave/record
        yamlfile:
          files: ["**/internal/yamlfile/**"]
          deny:
            - pkg: github.com/reweave/reweave/schema
            - pkg: github.com/reweave/reweave/page
            - pkg: github.com/reweave/reweave/recipe
            - pkg: github.com/reweave/reweave/record
        reasoning:
          files:
            - "**/internal/teach/**"
            - "**/internal/mirror/**"
            - "**/internal/learn/**"
            - "**/internal/verify/**"
            - "**/internal/replay/**"
            - "**/internal/read/**"
            - "**/internal/detect/**"
            - "${config-path}/form/**"
            - "**/internal/robots/**"
            - "**/internal/tree/**"
          deny:
            - pkg: github.com/reweave/reweave/internal/web
            - pkg: github.com/reweave/reweave/internal/browser
            - pkg: github.com/reweave/reweave/internal/document
            - pkg: github.com/reweave/reweave/internal/model
            - pkg: github.com/reweave/reweave/internal/store
            - pkg: github.com/reweave/reweave/internal/sink
            - pkg: github.com/reweave/reweave/internal/check
            - pkg: github.com/reweave/reweave/internal/find
            - pkg: github.com/reweave/reweave/internal/loop
            - pkg: github.com/reweave/reweave/internal/transcribe
            - pkg: github.com/reweave/reweave/internal/source
            - pkg: github.com/reweave/reweave/internal/crawl
            - pkg: github.com/reweave/reweave/internal/watch
            - pkg: github.com/reweave/reweave$
            - pkg: github.com/reweave/reweave/internal/api
            - pkg: github.com/reweave/reweave/internal/mcp
            - pkg: github.com/reweave/reweave/internal/rest
            - pkg: github.com/reweave/reweave/internal/dashboard
            - pkg: github.com/reweave/reweave/internal/cli
            - {pkg: database/sql, desc: the two lowest floors do no I/O}
            - {pkg: os/exec, desc: the two lowest floors do no I/O}
        verify:
          files: ["**/internal/verify/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/learn
        replay:
          files: ["**/internal/replay/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/verify
            - pkg: github.com/reweave/reweave/internal/learn
        read:
          files: ["**/internal/read/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/replay
            - pkg: github.com/reweave/reweave/internal/verify
            - pkg: github.com/reweave/reweave/internal/learn
        detect:
          files: ["**/internal/detect/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/read
            - pkg: github.com/reweave/reweave/internal/replay
            - pkg: github.com/reweave/reweave/internal/verify
            - pkg: github.com/reweave/reweave/internal/learn
        form:
          files: ["${config-path}/form/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/detect
            - pkg: github.com/reweave/reweave/internal/read
            - pkg: github.com/reweave/reweave/internal/replay
            - pkg: github.com/reweave/reweave/internal/verify
            - pkg: github.com/reweave/reweave/internal/learn
        robots:
          files: ["**/internal/robots/**"]
          deny:
            - pkg: github.com/reweave/reweave/form
            - pkg: github.com/reweave/reweave/internal/detect
            - pkg: github.com/reweave/reweave/internal/read
            - pkg: github.com/reweave/reweave/internal/replay
            - pkg: github.com/reweave/reweave/internal/verify
            - pkg: github.com/reweave/reweave/internal/learn
        tree:
          files: ["**/internal/tree/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/robots
            - pkg: github.com/reweave/reweave/form
            - pkg: github.com/reweave/reweave/internal/detect
            - pkg: github.com/reweave/reweave/internal/read
            - pkg: github.com/reweave/reweave/internal/replay
            - pkg: github.com/reweave/reweave/internal/verify
            - pkg: github.com/reweave/reweave/internal/learn
        outside:
          files:
            - "**/internal/sink/**"
            - "**/internal/store/**"
            - "**/internal/model/**"
            - "**/internal/document/**"
            - "**/internal/browser/**"
            - "**/internal/web/**"
          deny:
            - pkg: github.com/reweave/reweave/internal/check
            - pkg: github.com/reweave/reweave/internal/find
            - pkg: github.com/reweave/reweave/internal/loop
            - pkg: github.com/reweave/reweave/internal/transcribe
            - pkg: github.com/reweave/reweave/internal/source
            - pkg: github.com/reweave/reweave/internal/crawl
            - pkg: github.com/reweave/reweave/internal/watch
            - pkg: github.com/reweave/reweave$
            - pkg: github.com/reweave/reweave/internal/api
            - pkg: github.com/reweave/reweave/internal/mcp
            - pkg: github.com/reweave/reweave/internal/rest
            - pkg: github.com/reweave/reweave/internal/dashboard
            - pkg: github.com/reweave/reweave/internal/cli
        store:
          files: ["**/internal/store/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/sink
        model:
          files: ["**/internal/model/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/store
            - pkg: github.com/reweave/reweave/internal/sink
        document:
          files: ["**/internal/document/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/model
            - pkg: github.com/reweave/reweave/internal/store
            - pkg: github.com/reweave/reweave/internal/sink
        browser:
          files: ["**/internal/browser/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/document
            - pkg: github.com/reweave/reweave/internal/model
            - pkg: github.com/reweave/reweave/internal/store
            - pkg: github.com/reweave/reweave/internal/sink
        web:
          files: ["**/internal/web/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/browser
            - pkg: github.com/reweave/reweave/internal/document
            - pkg: github.com/reweave/reweave/internal/model
            - pkg: github.com/reweave/reweave/internal/store
            - pkg: github.com/reweave/reweave/internal/sink
        jobs:
          files:
            - "**/internal/watch/**"
            - "**/internal/crawl/**"
            - "**/internal/source/**"
            - "**/internal/transcribe/**"
            - "**/internal/loop/**"
            - "**/internal/find/**"
            - "**/internal/check/**"
          deny:
            - pkg: github.com/reweave/reweave$
            - pkg: github.com/reweave/reweave/internal/api
            - pkg: github.com/reweave/reweave/internal/mcp
            - pkg: github.com/reweave/reweave/internal/rest
            - pkg: github.com/reweave/reweave/internal/dashboard
            - pkg: github.com/reweave/reweave/internal/cli
        crawl:
          files: ["**/internal/crawl/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/watch
        source:
          files: ["**/internal/source/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/crawl
            - pkg: github.com/reweave/reweave/internal/watch
        transcribe:
          files: ["**/internal/transcribe/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/source
            - pkg: github.com/reweave/reweave/internal/crawl
            - pkg: github.com/reweave/reweave/internal/watch
        loop:
          files: ["**/internal/loop/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/transcribe
            - pkg: github.com/reweave/reweave/internal/source
            - pkg: github.com/reweave/reweave/internal/crawl
            - pkg: github.com/reweave/reweave/internal/watch
        find:
          files: ["**/internal/find/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/loop
            - pkg: github.com/reweave/reweave/internal/transcribe
            - pkg: github.com/reweave/reweave/internal/source
            - pkg: github.com/reweave/reweave/internal/crawl
            - pkg: github.com/reweave/reweave/internal/watch
        check:
          files: ["**/internal/check/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/find
            - pkg: github.com/reweave/reweave/internal/loop
            - pkg: github.com/reweave/reweave/internal/transcribe
            - pkg: github.com/reweave/reweave/internal/source
            - pkg: github.com/reweave/reweave/internal/crawl
            - pkg: github.com/reweave/reweave/internal/watch
            - pkg: github.com/reweave/reweave/internal/learn
            - pkg: github.com/reweave/reweave/internal/verify
            - pkg: github.com/reweave/reweave/internal/replay
            - pkg: github.com/reweave/reweave/internal/store
            - pkg: github.com/reweave/reweave/internal/model
            - pkg: github.com/reweave/reweave/internal/document
        engine:
          files: ["${config-path}/*.go"]
          deny:
            - pkg: github.com/reweave/reweave/internal/api
            - pkg: github.com/reweave/reweave/internal/mcp
            - pkg: github.com/reweave/reweave/internal/rest
            - pkg: github.com/reweave/reweave/internal/dashboard
            - pkg: github.com/reweave/reweave/internal/cli
        dashboard:
          files: ["**/internal/dashboard/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/cli
        rest:
          files: ["**/internal/rest/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/dashboard
            - pkg: github.com/reweave/reweave/internal/cli
        mcp:
          files: ["**/internal/mcp/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/rest
            - pkg: github.com/reweave/reweave/internal/dashboard
            - pkg: github.com/reweave/reweave/internal/cli
        api:
          files: ["**/internal/api/**"]
          deny:
            - pkg: github.com/reweave/reweave/internal/mcp
            - pkg: github.com/reweave/reweave/internal/rest
            - pkg: github.com/reweave/reweave/internal/dashboard
            - pkg: github.com/reweave/reweave/internal/cli

formatters:
  enable: [gofmt]
