package post

import (
	"context"
	"slices"

	"github.com/viewrank/viewrank/ent"
	entpost "github.com/viewrank/viewrank/ent/post"
	"github.com/viewrank/viewrank/ent/tag"
	"github.com/viewrank/viewrank/ent/user"
	"github.com/viewrank/viewrank/internal/problem"
)

// names finds the tags and authors of an edit, and makes those that are new.
type names struct {
	*revision
	tags      map[string]int64     // by key
	byName    map[string]*ent.User // authors without a subject
	bySubject map[string]*ent.User
}

func newNames(r *revision) *names {
	return &names{revision: r, tags: map[string]int64{}, byName: map[string]*ent.User{}, bySubject: map[string]*ent.User{}}
}

// prepare stores the inputs' tags and reads their authors, many to a statement.
func (n *names) prepare(ctx context.Context, inputs []Input) error {
	var tags, authors, subjects []string
	for _, in := range inputs {
		for _, name := range *in.Tags.orZero() {
			key := tagKey(name)
			if _, listed := n.tags[key]; !listed {
				n.tags[key], tags = 0, append(tags, name)
			}
		}
		if in.AuthorSubject.Value != nil {
			subjects = append(subjects, *in.AuthorSubject.Value)
		} else if in.Author.Value != nil {
			authors = append(authors, *in.Author.Value)
		}
	}
	for chunk := range slices.Chunk(tags, idsPerStatement) {
		if err := n.storeTags(ctx, chunk); err != nil {
			return err
		}
	}
	return n.readUsers(ctx, authors, subjects)
}

func (o Optional[T]) orZero() *T {
	if o.Value == nil {
		return new(T)
	}
	return o.Value
}

func (n *names) storeTags(ctx context.Context, tags []string) error {
	for created := false; len(tags) > 0; created = true {
		keys := make([]string, len(tags))
		for i, name := range tags {
			keys[i] = tagKey(name)
		}
		rows, err := n.tx.Tag.Query().Where(tag.NameKeyIn(keys...)).All(ctx)
		for _, row := range rows {
			n.tags[row.NameKey] = row.ID
		}
		if err != nil || created {
			return err
		}
		tags = slices.DeleteFunc(tags, func(name string) bool { return n.tags[tagKey(name)] != 0 })
		err = n.tx.Tag.MapCreateBulk(tags, func(create *ent.TagCreate, i int) {
			create.SetName(tags[i]).SetNameKey(tagKey(tags[i]))
		}).Exec(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *names) tagIDs(tags *[]string) (ids []int64) {
	if tags != nil {
		for _, name := range *tags {
			ids = append(ids, n.tags[tagKey(name)])
		}
	}
	return ids
}

func (n *names) readUsers(ctx context.Context, authors, subjects []string) error {
	if len(authors)+len(subjects) == 0 {
		return nil
	}
	rows, err := n.tx.User.Query().Where(user.Or(user.And(user.NameIn(authors...), user.SubjectIsNil()), user.SubjectIn(subjects...))).All(ctx)
	for _, row := range rows {
		n.remember(row)
	}
	return err
}

func (n *names) remember(row *ent.User) {
	if row.Subject != nil {
		n.bySubject[*row.Subject] = row
	} else {
		n.byName[row.Name] = row
	}
}

// author returns the id of the author that the input names, given the post's current one.
func (n *names) author(ctx context.Context, in *Input, current *ent.User) (*int64, error) {
	name, subject := in.Author.Value, in.AuthorSubject.Value
	if current != nil && !in.AuthorSubject.Given && equal(name, &current.Name) {
		return &current.ID, nil
	}
	if current != nil && !in.Author.Given && (subject == nil || n.bySubject[*subject] == nil) {
		name = &current.Name
		if err := n.readUsers(ctx, []string{*name}, nil); err != nil {
			return nil, err
		}
	}
	var row *ent.User
	switch {
	case subject != nil:
		row = n.bySubject[*subject]
	case name != nil:
		row = n.byName[*name]
	default:
		return nil, nil //nolint:nilnil // The post has no author.
	}
	switch {
	case row == nil && name == nil:
		return nil, problem.Invalid("author", "is required with an authorSubject that is new")
	case row == nil:
		created, err := n.tx.User.Create().SetName(*name).SetNillableSubject(subject).Save(ctx)
		if err != nil {
			return nil, err
		}
		n.remember(created)
		return &created.ID, nil
	case name != nil && *name != row.Name:
		return &row.ID, n.rename(ctx, row, *name)
	}
	return &row.ID, nil
}

// rename is an edit of every post that shows the name.
func (n *names) rename(ctx context.Context, row *ent.User, name string) error {
	row.Name = name
	if err := n.tx.User.UpdateOneID(row.ID).SetName(name).Exec(ctx); err != nil {
		return err
	}
	return n.tx.Post.Update().Where(entpost.AuthorID(row.ID)).SetRevision(n.version).Exec(ctx)
}
