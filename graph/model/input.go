package model

import (
	"github.com/99designs/gqlgen/graphql"

	"github.com/viewrank/viewrank/internal/post"
)

// Edit returns the input as an edit. A null slug or publishedAt is one that was
// left out: both get a value of their own, which a repeated upsert must not clear.
func (in *CreatePostInput) Edit() post.Input {
	return post.Input{
		Title:         post.Some(in.Title),
		Slug:          unlessNull(in.Slug),
		Body:          optional(in.Body),
		ExternalID:    optional(in.ExternalID),
		PublishedAt:   unlessNull(in.PublishedAt),
		Author:        optional(in.Author),
		AuthorSubject: optional(in.AuthorSubject),
		Tags:          list(in.Tags),
		Status:        status(in.Status),
		URL:           optional(in.URL),
		Excerpt:       optional(in.Excerpt),
		ImageURL:      optional(in.ImageURL),
	}
}

// Edit returns the input as an edit.
func (in *UpdatePostInput) Edit() post.Input {
	return post.Input{
		Title:         optional(in.Title),
		Slug:          optional(in.Slug),
		Body:          optional(in.Body),
		ExternalID:    optional(in.ExternalID),
		PublishedAt:   optional(in.PublishedAt),
		Author:        optional(in.Author),
		AuthorSubject: optional(in.AuthorSubject),
		Tags:          list(in.Tags),
		Status:        status(in.Status),
		URL:           optional(in.URL),
		Excerpt:       optional(in.Excerpt),
		ImageURL:      optional(in.ImageURL),
		Aliases:       list(in.Aliases),
	}
}

func optional[T any](field graphql.Omittable[*T]) post.Optional[T] {
	return post.Optional[T]{Given: field.IsSet(), Value: field.Value()}
}

func unlessNull[T any](field graphql.Omittable[*T]) post.Optional[T] {
	return post.Optional[T]{Given: field.Value() != nil, Value: field.Value()}
}

func status(field graphql.Omittable[*PostStatus]) post.Optional[post.Status] {
	if field.Value() == nil {
		return post.Optional[post.Status]{Given: field.IsSet()}
	}
	return post.Some(post.StatusNamed(field.Value().String()))
}

func list(field graphql.Omittable[[]string]) post.Optional[[]string] {
	if !field.IsSet() {
		return post.Optional[[]string]{}
	}
	return post.Some(field.Value())
}
