package graph_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/viewrank/viewrank/viewranktest"
)

func TestSiteDays(t *testing.T) {
	onBothShapes(t, func(t *testing.T, s *viewranktest.Server) {
		peer, a, b := s.Peer(t), s.CreatePost("A"), s.CreatePost("B")
		view(s, a, "ann", "ann", "bob")
		view(peer, b, "ann")
		assert.JSONEq(t, `{"recordViews": [
			{"status": "IGNORED", "viewCount": 2}, {"status": "IGNORED", "viewCount": null}, {"status": "BOT", "viewCount": 2}, {"status": "UNKNOWN_POST", "viewCount": null},
			{"status": "COUNTED", "viewCount": 3}, {"status": "COUNTED", "viewCount": 4}, {"status": "CAPPED", "viewCount": 4}, {"status": "COUNTED", "viewCount": 2}
		]}`, peer.Admin().Must(`mutation { recordViews(views: [
			{slug: "a", visitor: "office", address: "198.51.100.9"}, {slug: "none", visitor: "office", address: "2001:db8:ffff::1"},
			{slug: "a", visitor: "x", userAgent: "Googlebot/2.1"}, {slug: "none", visitor: "x"},
			{slug: "a", visitor: "1", address: "203.0.113.1"}, {slug: "a", visitor: "2", address: "203.0.113.1"},
			{slug: "a", visitor: "3", address: "203.0.113.1"}, {slug: "b", visitor: "4", address: "203.0.113.1"}
		]) { status viewCount } }`, nil, nil))
		s.Advance(24 * time.Hour)
		view(s, a, "ann")
		peer.Flush()
		s.Flush()
		s.Flush()
		assert.JSONEq(t, `{"site": {"viewCount": 7, "readerCount": 5, "days": [
			{"date": "2027-01-14", "views": 0, "readers": 0, "duplicates": 0, "bots": 0, "capped": 0, "ignored": 0, "unknown": 0},
			{"date": "2027-01-15", "views": 6, "readers": 4, "duplicates": 1, "bots": 1, "capped": 1, "ignored": 2, "unknown": 1},
			{"date": "2027-01-16", "views": 1, "readers": 1, "duplicates": 0, "bots": 0, "capped": 0, "ignored": 0, "unknown": 0}
		]}}`, s.Admin().Must(`{ site { viewCount readerCount days(from: "2027-01-14", to: "2027-01-16") { date views readers duplicates bots capped ignored unknown } } }`, nil, nil))
		assert.Equal(t, "UNAUTHENTICATED", s.Visitor("x").Do(`{ site { days(from: "2027-01-14", to: "2027-01-16") { date } } }`, nil).Code())
	}, viewranktest.Flags("--address-cap=2", "--ignore-addresses=198.51.100.0/24,2001:db8:ffff::1"))
}
