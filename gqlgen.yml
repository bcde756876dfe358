schema:
  - graph/schema/*.graphql

exec:
  package: generated
  layout: follow-schema
  dir: graph/generated

model:
  package: model
  filename: graph/model/models_gen.go

resolver:
  package: graph
  layout: follow-schema
  dir: graph
  filename_template: "{name}.resolvers.go"
  omit_template_comment: true

omit_complexity: true # graph/limit does this
omit_gqlgen_version_in_file_notice: true
omit_root_models: true
omit_enum_json_marshalers: true
nullable_input_omittable: true
skip_mod_tidy: true
skip_validation: true

autobind:
  - github.com/viewrank/viewrank/graph/model

models:
  ID:
    model: github.com/viewrank/viewrank/graph/model.ID
  Int:
    model: github.com/viewrank/viewrank/graph/model.Int
  Int64:
    model: github.com/viewrank/viewrank/graph/model.Int64
  Time:
    model: github.com/viewrank/viewrank/graph/model.Time
  Date:
    model: github.com/viewrank/viewrank/graph/model.Date
  User:
    model: github.com/viewrank/viewrank/internal/post.User
  Tag:
    model: github.com/viewrank/viewrank/internal/post.Tag
  Comment:
    model: github.com/viewrank/viewrank/internal/comment.Comment
    fields:
      body:
        resolver: true # to read it only if it is asked for
  UnknownPage:
    model: github.com/viewrank/viewrank/internal/discovery.UnknownPage
  Discovery:
    model: github.com/viewrank/viewrank/internal/discovery.Status
  AuthorEntry:
    model: github.com/viewrank/viewrank/graph/model.GroupEntry
  TagEntry:
    model: github.com/viewrank/viewrank/graph/model.GroupEntry
  ViewStatus:
    model: github.com/viewrank/viewrank/internal/view.Status
  ViewInput:
    model: github.com/viewrank/viewrank/graph/model.ViewInput
  CreateSaleInput:
    model: github.com/viewrank/viewrank/internal/sale.Input
