package view

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/viewrank/viewrank/internal/post"
)

// Lobby takes the views of slugs that are no post.
type Lobby interface {
	// Hold reports whether it keeps the view, to pass it to [Service.Resume] later. It never waits.
	Hold(Held) bool
}

// Held is a view that waits for its page to be read.
type Held struct {
	Slug, Page string
	Address    netip.Addr
	visitor    string
	kind       byte
}

// Size estimates the bytes that the view takes.
func (h Held) Size() int { return 128 + len(h.Slug) + len(h.Page) + len(h.visitor) }

// hold offers the lobby the readers' views of unknown slugs. A draft's are among them, or the answer would give it away.
func (s *Service) hold(visits []checked, results []Result) {
	for i, v := range visits {
		if results[i].Status != UnknownPost || v.Slug == nil || v.bot {
			continue
		}
		// Copies, so as not to keep the whole request.
		if s.lobby.Hold(Held{strings.Clone(*v.Slug), strings.Clone(v.Page), v.Address, strings.Clone(v.Visitor), v.kind}) {
			results[i].Status = Queued
		}
	}
}

// Resume counts views that were held, or notes them as unknown.
func (s *Service) Resume(ctx context.Context, views []Held) error {
	for chunk := range slices.Chunk(views, MaxViews) {
		visits := make([]checked, len(chunk))
		for i, h := range chunk {
			visits[i] = checked{Request: Request{Name: post.Name{Slug: &h.Slug}, Visitor: h.visitor, Address: h.Address}, kind: h.kind}
		}
		results, err := s.settle(ctx, visits)
		if err != nil {
			return err
		}
		s.addToTally(visits, results)
	}
	return nil
}
