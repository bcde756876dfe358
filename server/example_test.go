package server_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/viewrank/viewrank/server"
	"github.com/viewrank/viewrank/server/config"
)

// This mounts viewrank under a prefix of another program's routes.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	settings := config.Default()
	settings.DataDir, settings.AdminToken = dir, "a-long-and-secret-token"
	viewrank, err := server.New(context.Background(), server.Config{Settings: settings})
	if err != nil {
		panic(err)
	}
	defer viewrank.Close()

	mux := http.NewServeMux()
	mux.Handle("/views/", http.StripPrefix("/views", viewrank))

	request := httptest.NewRequest(http.MethodPost, "/views/graphql", strings.NewReader(
		`{"query": "mutation { createPost(input: {title: \"Hello\"}) { slug } recordView(slug: \"hello\") { status viewCount } }"}`))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+settings.AdminToken)
	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, request)
	fmt.Println(answer.Body)
	// Output: {"data":{"createPost":{"slug":"hello"},"recordView":{"status":"COUNTED","viewCount":1}}}
}

// This is what the viewrank program does, with its settings in Go.
func ExampleServer_ListenAndServe() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	settings := config.Default()
	settings.Listen = ":8080"
	settings.RateLimit = config.RateLimit{Count: 1200, Window: time.Minute}
	viewrank, err := server.New(ctx, server.Config{Settings: settings})
	if err == nil {
		err = viewrank.ListenAndServe(ctx)
	}
	if err != nil {
		log.Print(err)
	}
}
