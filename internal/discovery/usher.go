package discovery

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/viewrank/viewrank/ent"
	"github.com/viewrank/viewrank/ent/sitepage"
)

// serveLobby asks for the pages that views wait for, and lets each view go on once its page is read.
func (s *Service) serveLobby(ctx context.Context) error {
	waits := s.Lobby.list()
	if len(waits) == 0 && !s.Lobby.wantsSurvey.Load() {
		return nil
	}
	state, err := s.state(ctx)
	if err != nil {
		return err
	}
	rows, err := s.rowsOf(ctx, waits)
	if err != nil {
		return err
	}
	// After the rows, so that the post of a page that is read is known.
	if err := s.catalog.Sync(ctx); err != nil {
		return err
	}
	u := usher{Service: s, state: state, survey: s.Lobby.wantsSurvey.Swap(false) && len(waits) == 0}
	for _, w := range waits {
		key, _ := s.keyOf(w.url)
		if err := u.serve(ctx, w, rows[key]); err != nil {
			return err
		}
	}
	if u.survey && state.SurveysAsked <= state.SurveysBegun {
		if err := s.DB.Write.Discovery.Update().SetSurveysAsked(state.SurveysBegun + 1).Exec(ctx); err != nil {
			return err
		}
		signal(s.restNow)
	}
	if u.turn == nil || u.outstanding {
		return nil
	}
	u.turn.sender.servedAt = s.Clock.Now()
	return u.askFor(ctx, u.turn, strays)
}

func (s *Service) rowsOf(ctx context.Context, waits []*wait) (map[string]*ent.SitePage, error) {
	byKey := map[string]*ent.SitePage{}
	for chunk := range slices.Chunk(waits, keysPerStatement) {
		var keys []string
		for _, w := range chunk {
			if key, ok := s.keyOf(w.url); ok {
				keys = append(keys, key)
			}
		}
		rows, err := s.DB.Read.SitePage.Query().Where(sitepage.PageKeyIn(keys...)).All(ctx)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			byKey[row.PageKey] = row
		}
	}
	return byKey, nil
}

// usher is one round over the lobby. A server asks for one unnamed path at a time, and addresses take turns.
type usher struct {
	*Service
	state       *ent.Discovery
	survey      bool  // a view calls for one
	turn        *wait // the unnamed path to ask for next
	outstanding bool  // the last one is not yet fetched
}

func (u *usher) serve(ctx context.Context, w *wait, row *ent.SitePage) error {
	_, storable := u.keyOf(w.url)
	named := row != nil && row.Named
	if w.survey == 0 {
		w.survey, u.survey = u.state.SurveysBegun+1, u.survey || !named
	}
	w.madeStray = w.asked && row != nil && !named && row.PostID != 0
	read := row != nil && row.Queue == idle && (w.asked || u.now()-row.ReadAt < missLife.Milliseconds())
	switch {
	case u.catalog.Counted(u.catalog.BySlug(w.slug).ID):
		w.madeStray = w.asked && !named // its row may be a moment behind its post
		return u.release(ctx, w, "", 0)
	case !storable:
		return u.release(ctx, w, "its path cannot be a slug", missLife)
	case u.Clock.Since(w.since) > longestWait:
		return u.release(ctx, w, "its page was not read in time", 0)
	case read:
		return u.release(ctx, w, cmp.Or(row.Reason, "its page does not have this data-slug"), missLife)
	case named && w.asked:
	case named:
		return u.askFor(ctx, w, viewed)
	case u.state.AnswersAll && u.state.SurveysDone >= w.survey:
		return u.release(ctx, w, notNamed, missLife)
	case u.state.AnswersAll, u.state.SurveysDone == 0 && u.state.Problem == "":
	case w.asked:
		u.outstanding = u.outstanding || row != nil && row.Failures == 0
	case w.sender.strays >= straysPerAddress && !w.sender.trusted:
		return u.release(ctx, w, "the site does not name it, and its reader's address has made its share of such posts today", 0)
	case u.turn == nil || w.sender.servedAt.Before(u.turn.sender.servedAt):
		u.turn = w
	}
	return nil
}

func (u *usher) askFor(ctx context.Context, w *wait, queue int64) error {
	key, _ := u.keyOf(w.url)
	if err := u.ask(ctx, key, w.url, queue); err != nil {
		return err
	}
	w.asked = true
	signal(u.viewedNow)
	return nil
}

// release passes views on, to be counted or to be noted as unknown.
func (u *usher) release(ctx context.Context, w *wait, reason string, remember time.Duration) error {
	return u.Views.Resume(ctx, u.Lobby.take(w, reason, remember))
}
