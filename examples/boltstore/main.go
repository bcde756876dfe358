// Boltstore is a site with a page of its own and viewrank under /viewrank/, which keeps its views in bbolt.
// It takes viewrank's flags, such as --listen=127.0.0.1:8080.
package main

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/viewrank/viewrank/ranking"
	"github.com/viewrank/viewrank/server"
	"github.com/viewrank/viewrank/server/config"
)

const home = `<!doctype html><title>Home</title>
<p>Read <span data-viewrank-count></span> times.</p>
<script defer src="/viewrank/viewrank.js"></script>
`

func main() {
	settings, err := config.Parse(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("serving on http://%s/", listener.Addr())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	if err := serve(ctx, listener, settings); err != nil {
		log.Fatal(err)
	}
}

// serve returns when ctx has ended and every view is stored.
func serve(ctx context.Context, listener net.Listener, settings config.Settings) error {
	if err := os.MkdirAll(settings.DataDir, 0o700); err != nil {
		return err
	}
	db, err := bolt.Open(filepath.Join(settings.DataDir, "views.bolt"), 0o600, &bolt.Options{Timeout: time.Second})
	if err != nil {
		return err
	}
	defer db.Close()

	viewrank, err := server.New(ctx, server.Config{
		Settings: settings,
		NewStore: func(config ranking.StoreConfig) (ranking.Store, error) { return NewStore(db, config) },
	})
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, home) })
	mux.Handle("/viewrank/", http.StripPrefix("/viewrank", viewrank))

	site := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- site.Serve(listener) }()
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	grace, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return errors.Join(err, site.Shutdown(grace), viewrank.Close())
}
