// Package generated is gqlgen's executor for the schema.
//
// field.go, object.go, list.go and selection.go are written by hand. When the code is generated
// they are put in place of four functions of gqlgen, whose support for field
// middleware, directives and @defer takes most of the time of a long answer.
// This schema has none of those.
package generated
