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
            - { pkg: entgo.io/ent, desc: resolvers call services and never storage }
            - { pkg: github.com/redis/go-redis, desc: resolvers call services and never storage }
        ranking:
          files: ["**/ranking/*.go", "!$test"]
          deny:
            - { pkg: database/sql, desc: ranking knows no storage }
            - { pkg: entgo.io/ent, desc: ranking knows no storage }
            - { pkg: github.com/redis/go-redis, desc: ranking knows no storage }
            - { pkg: github.com/viewrank/viewrank/ent, desc: ranking knows no storage }
            - { pkg: github.com/viewrank/viewrank/internal/database, desc: ranking knows no storage }
            - { pkg: github.com/viewrank/viewrank/internal/redisconn, desc: ranking knows no storage }
            - { pkg: github.com/viewrank/viewrank/ranking/, desc: stores import ranking and not the reverse }
        scheduler:
          files: ["**/scheduler/**", "!$test"]
          deny:
            - { pkg: github.com/viewrank/viewrank, desc: the scheduler knows nothing of the jobs that it runs }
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
