schema:
  - schema.graphql
exec:
  filename: generated/exec.go
  package: generated
model:
  filename: generated/models.go
  package: generated
skip_mod_tidy: true
skip_validation: true
omit_complexity: true
omit_root_models: true
models:
  ID:
    model: github.com/99designs/gqlgen/graphql.IntID
  Int64:
    model: github.com/99designs/gqlgen/graphql.Int64
