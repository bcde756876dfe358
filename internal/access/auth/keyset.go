package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/MicahParks/jwkset"
)

const maxKeySetBytes = 1 << 20

// downloadKeySet leaves each key unread, so that a bad one fails alone.
func downloadKeySet(ctx context.Context, client *http.Client, url string) ([]json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %s", response.Status)
	}
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxKeySetBytes)).Decode(&set); err != nil {
		return nil, fmt.Errorf("its answer is not a key set: %w", err)
	}
	if set.Keys == nil {
		return nil, errors.New(`its answer has no "keys"`)
	}
	return set.Keys, nil
}

// readKey reads a public key. It passes over the certificate, which nothing here relies on and services often get wrong.
func readKey(text json.RawMessage) (jwkset.JWK, error) {
	var key struct {
		jwkset.JWKMarshal
		X5C     any `json:"x5c"`
		X5T     any `json:"x5t"`
		X5TS256 any `json:"x5t#S256"`
		X5U     any `json:"x5u"`
	}
	if err := json.Unmarshal(text, &key); err != nil {
		return jwkset.JWK{}, err
	}
	return jwkset.NewJWKFromMarshal(key.JWKMarshal, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
}
