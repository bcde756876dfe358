package server

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/viewrank/viewrank/ranking"
)

// ready does not need Redis: without it the server still answers, and queues views.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if err := s.site.DB.Ping(ctx); err != nil {
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	if _, err := s.site.Store.Scores(ctx, ranking.Totals(), nil); err != nil {
		http.Error(w, "the store of views does not answer", http.StatusServiceUnavailable)
		return
	}
	if s.site.DB.WriteFault() != nil {
		http.Error(w, "the database's disk is full or read-only", http.StatusServiceUnavailable)
		return
	}
	if s.onACopy() {
		http.Error(w, "Redis belongs to the original of this database", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
