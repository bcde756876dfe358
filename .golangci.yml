version: "2"

run:
  build-tags: [e2e]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - revive
    - rowserrcheck
    - sloglint
    - testifylint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        graph:
          files: ["**/graph/**", "!$test"]
          deny:
            - { pkg: github.com/viewrank/viewrank/ent, desc: resolvers call services and never storage }
            - { pkg: github.com/viewrank/viewrank/internal/storage, desc: resolvers call services and never storage }
            - { pkg: entgo.io/ent, desc: resolvers call services and never storage }
            - { pkg: github.com/redis/go-redis, desc: resolvers call services and never storage }
            - { pkg: github.com/viewrank/viewrank/internal/transport, desc: nothing calls back up }
        transport:
          files: ["**/internal/transport/**", "!$test"]
          deny:
            - { pkg: github.com/viewrank/viewrank/ent, desc: a transport calls services and never storage }
            - { pkg: github.com/viewrank/viewrank/internal/storage, desc: a transport calls services and never storage }
            - { pkg: github.com/redis/go-redis, desc: a transport calls services and never storage }
        below-graph:
          files: ["**/internal/**", "**/ranking/**", "!**/internal/transport/**", "!$test"]
          deny:
            - { pkg: github.com/viewrank/viewrank/graph, desc: nothing calls back up }
            - { pkg: github.com/viewrank/viewrank/internal/transport, desc: nothing calls back up }
        below-wiring:
          files: ["**/internal/**", "**/graph/**", "**/ranking/**", "!**/internal/cli/**", "!$test"]
          deny:
            - { pkg: github.com/viewrank/viewrank/server$, desc: only the program and viewranktest build a server }
            - { pkg: github.com/viewrank/viewrank/internal/site, desc: only a command and the server open a site }
        ranking:
          files: ["**/ranking/*.go", "**/ranking/rankingtest/*.go", "!$test"]
          deny:
            - { pkg: database/sql, desc: ranking knows no storage }
            - { pkg: entgo.io/ent, desc: ranking knows no storage }
            - { pkg: github.com/redis/go-redis, desc: ranking knows no storage }
            - { pkg: github.com/viewrank/viewrank/ent, desc: ranking knows no storage }
            - { pkg: github.com/viewrank/viewrank/internal, desc: ranking is for other modules too }
            - { pkg: github.com/viewrank/viewrank/ranking/, desc: stores import ranking and not the reverse }
        stores:
          files: ["**/ranking/*store/*.go", "!$test"]
          list-mode: lax
          allow: [github.com/viewrank/viewrank/internal/storage]
          deny:
            - { pkg: github.com/viewrank/viewrank/internal, desc: a store calls no service and no guard }
        leaves:
          files: ["**/scheduler/**", "**/server/config/**", "!$test"]
          deny:
            - { pkg: github.com/viewrank/viewrank, desc: this package knows nothing of its users }
        examples:
          files: ["**/examples/**"]
          deny:
            - { pkg: github.com/viewrank/viewrank/internal, desc: an example uses the public packages }
            - { pkg: github.com/viewrank/viewrank/graph, desc: an example uses the public packages }
            - { pkg: github.com/viewrank/viewrank/ent, desc: an example uses the public packages }
    nolintlint:
      require-explanation: true
      require-specific: true
    sloglint:
      no-global: all
      static-msg: true # repeats are limited by message
    testifylint:
      disable: [require-error]
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # gqlgen writes these files' signatures, comments and imports.
      - path: \.resolvers\.go
        linters: [revive]

formatters:
  exclusions:
    paths: [\.resolvers\.go]
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/viewrank/viewrank]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
