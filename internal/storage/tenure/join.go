package tenure

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/viewrank/viewrank/ent/proof"
	"github.com/viewrank/viewrank/internal/storage/redisconn"
)

const (
	askTimeout = 2 * time.Second
	// proofsKept is far more than the processes that start at once.
	proofsKept = 1000
)

var (
	//go:embed ask.lua
	askLua    string
	askScript = redis.NewScript(askLua)

	// errOutdated means that a proof no longer proves anything.
	errOutdated = errors.New("the proof is outdated")
)

// join asks until this process holds Redis. It returns false if it is refused, or ctx ends.
func (h *Hold) join(ctx context.Context, failed func()) bool {
	for prompt := true; ; {
		token := rand.Text()
		err := h.apply(ctx, token, prompt)
		if err == nil {
			return true
		}
		if !errors.Is(err, errOutdated) {
			h.now.Store(&standing{err: err, token: token})
			if errors.Is(err, ErrCopy) {
				close(h.refused)
				return false
			}
			failed()
			// Redis may come back empty or rolled back, with holders that have yet to reach it again.
			prompt = false
		}
		if !h.pause(ctx, askEvery) {
			return false
		}
		h.withdraw(ctx, token)
	}
}

// apply asks the holders of one term, until it has their verdict or their place.
func (h *Hold) apply(ctx context.Context, token string, prompt bool) error {
	seen, err := h.ask(ctx, token, "look", answer{}, prompt)
	if err != nil || seen.verdict == "yes" {
		return err
	}
	h.now.Store(&standing{err: ErrUndecided, token: token})
	first, err := h.prove(ctx, token)
	if err != nil {
		return fmt.Errorf("cannot use Redis without a write to the database: %w", err)
	}
	// Silence is counted in answers, so that a stall of Redis or of this process adds nothing to it.
	for quiet := time.Duration(0); ; quiet += askEvery {
		action := "ask"
		if quiet >= silence || prompt && first && seen.term == "" {
			action = "take"
		}
		got, err := h.ask(ctx, token, action, seen, prompt)
		switch {
		case err != nil || got.verdict == "yes":
			return err
		case got.term != seen.term:
			return errOutdated
		case got.verdict == "no":
			return h.refusal(ctx, token)
		case got.beats != seen.beats:
			seen, quiet = got, 0
		}
		if !h.pause(ctx, askEvery) {
			return ctx.Err()
		}
	}
}

// answer is the result of ask.lua.
type answer struct{ verdict, term, beats string }

func (h *Hold) ask(ctx context.Context, token, action string, seen answer, prompt bool) (answer, error) {
	sent := h.config.Clock.Now()
	reply, err := askScript.Run(redisconn.WithTimeout(ctx, askTimeout), h.config.Redis, []string{h.config.Key},
		token, action, seen.term, seen.beats, prompt).StringSlice()
	if err != nil {
		return answer{}, err
	}
	got := answer{reply[0], reply[1], reply[2]}
	if got.verdict == "yes" {
		h.now.Store(&standing{token: token, term: got.term, beatAt: sent})
	}
	return got, nil
}

// prove writes a proof, and reports whether it is the first that this database has had.
func (h *Hold) prove(ctx context.Context, token string) (first bool, err error) {
	proofs := h.config.DB.Write.Proof
	earlier, err := proofs.Query().Exist(ctx)
	if err != nil {
		return false, err
	}
	row, err := proofs.Create().SetToken(token).Save(ctx)
	if err != nil {
		return false, err
	}
	_, err = proofs.Delete().Where(proof.IDLT(row.ID - proofsKept)).Exec(ctx)
	return !earlier, err
}

// refusal does not believe a "no" if the proof is gone from this database too, as after a restore.
func (h *Hold) refusal(ctx context.Context, token string) error {
	switch kept, err := h.proven(ctx, token); {
	case err != nil:
		return err
	case !kept:
		return errOutdated
	}
	return ErrCopy
}

func (h *Hold) proven(ctx context.Context, token string) (bool, error) {
	return h.config.DB.Read.Proof.Query().Where(proof.Token(token)).Exist(ctx)
}
