package app

import (
	"context"
	"io"
	"net/http"
	"time"
)

// ready needs only SQL: without Redis the server still answers, and queues views.
func (a *App) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if err := a.DB.Ping(ctx); err != nil {
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	if a.DB.WriteFault() != nil {
		http.Error(w, "the database's disk is full or read-only", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
