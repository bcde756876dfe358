// Command serve runs the baseline in a process of its own, until it is killed.
package main

import (
	"context"
	"flag"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/viewrank/viewrank/bench/baseline"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8081", "address to serve on")
	dsn := flag.String("database-url", "", "the MySQL driver's DSN")
	redisURL := flag.String("redis-url", "", "a redis:// URL")
	interval := flag.Duration("flush-interval", 10*time.Second, "time between flushes")
	jwtSecret := flag.String("jwt-secret", "", "verifies readers' HS256 tokens")
	flag.Parse()

	clock := clockwork.NewRealClock()
	service, err := baseline.Open(*dsn, *redisURL, clock)
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for range clock.NewTicker(*interval).Chan() {
			if err := service.Flush(context.Background()); err != nil {
				log.Print("flush: ", err)
			}
		}
	}()
	mux := http.NewServeMux()
	mux.Handle("/graphql", service.Handler(*jwtSecret))
	// The limit of any server that is built on net/http.
	mux.HandleFunc("/bare", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"status":"BARE"}`) })
	mux.HandleFunc("/readyz", func(http.ResponseWriter, *http.Request) {})
	server := http.Server{Addr: *listen, Handler: mux, ReadHeaderTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}
