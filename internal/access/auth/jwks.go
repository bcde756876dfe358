package auth

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"
)

const (
	refreshInterval = 10 * time.Minute
	minFetchGap     = 10 * time.Second
	fetchTimeout    = 5 * time.Second
	// fetchPatience is how long after a fetch began a token with an unknown key may wait for it.
	fetchPatience = 500 * time.Millisecond
	maxRedirects  = 5
)

// jwks keeps the login service's public keys. A failed fetch leaves the last
// good keys in place, and a token whose key is known never waits for a fetch.
type jwks struct {
	url   string
	clock clockwork.Clock
	log   *slog.Logger
	wake  chan context.CancelFunc // asks for a fetch, and releases its waiters afterwards

	mu      sync.Mutex
	keys    keyfunc.Keyfunc
	askedAt time.Time
	settled <-chan struct{} // closed once the last fetch has ended or outlasted fetchPatience
}

func watchJWKS(ctx context.Context, url string, clock clockwork.Clock, log *slog.Logger) *jwks {
	j := &jwks{url: url, clock: clock, log: log, wake: make(chan context.CancelFunc, 1)}
	j.refresh()
	go j.run(ctx, clock.NewTicker(refreshInterval))
	return j
}

// key returns the key for a token. One that is unknown may be newly rotated in, so it asks for a fetch.
func (j *jwks) key(ctx context.Context, token *jwt.Token) (any, error) {
	key, err := j.lookUp(ctx, token)
	if !errors.Is(err, jwkset.ErrKeyNotFound) && !errors.Is(err, errNoKeys) {
		return key, err
	}
	select {
	case <-j.refresh():
	case <-ctx.Done():
	}
	return j.lookUp(ctx, token)
}

func (j *jwks) lookUp(ctx context.Context, token *jwt.Token) (any, error) {
	j.mu.Lock()
	keys := j.keys
	j.mu.Unlock()
	if keys == nil {
		return nil, errNoKeys
	}
	return keys.KeyfuncCtx(ctx)(token)
}

// refresh asks for a fetch unless one was asked for lately, and returns what to wait on.
func (j *jwks) refresh() <-chan struct{} {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.settled != nil && j.clock.Since(j.askedAt) < minFetchGap {
		return j.settled
	}
	patience, release := context.WithTimeout(context.Background(), fetchPatience)
	j.askedAt, j.settled = j.clock.Now(), patience.Done()
	select {
	case j.wake <- release:
	default:
		release()
	}
	return j.settled
}

func (j *jwks) run(ctx context.Context, ticker clockwork.Ticker) {
	defer ticker.Stop()
	client := &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		CheckRedirect: func(r *http.Request, via []*http.Request) error {
			if len(via) > maxRedirects || !safeForKeys(r.URL) {
				return errors.New("redirected too often, or to plain http")
			}
			return nil
		},
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.Chan():
			j.refresh()
		case release := <-j.wake:
			if err := j.fetch(ctx, client); err != nil && ctx.Err() == nil {
				j.log.WarnContext(ctx, "cannot fetch jwks-url", "error", err)
			}
			release()
		}
	}
}

func (j *jwks) fetch(ctx context.Context, client *http.Client) error {
	published, err := downloadKeySet(ctx, client, j.url)
	if err != nil {
		return err
	}
	var usable []jwkset.JWK
	for i, text := range published {
		if key, err := readKey(text); err != nil {
			j.log.WarnContext(ctx, "a key of jwks-url is left out", "position", i+1, "error", err)
		} else {
			usable = append(usable, key)
		}
	}
	storage := jwkset.NewMemoryStorage()
	if err := storage.KeyReplaceAll(ctx, usable); err != nil {
		return err
	}
	keys, err := keyfunc.New(keyfunc.Options{Storage: storage, UseWhitelist: []jwkset.USE{jwkset.UseSig, ""}})
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.keys = keys
	return nil
}
