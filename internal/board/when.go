package board

import (
	"github.com/viewrank/viewrank/internal/problem"
	"github.com/viewrank/viewrank/ranking"
)

// When is a board's days: a period, or else From and To. Without a Date, the period holds today.
type When struct {
	Period         *ranking.Period
	Date, From, To *ranking.Day
}

// Or adds the arguments that may stand in for a period.
func (w When) Or(from, to *ranking.Day) When {
	w.From, w.To = from, to
	return w
}

func (w When) check() error {
	switch {
	case w.Period != nil && w.From == nil && w.To == nil:
		return nil
	case w.Period == nil && w.Date == nil && w.From != nil && w.To != nil:
		return checkOrder(ranking.Span{From: *w.From, To: *w.To})
	}
	return problem.Invalid("period", "(and perhaps date) must be given, or else from and to")
}

func (s *Service) ask(w When, filter ranking.Filter) ranking.Question {
	switch {
	case w.Period == nil:
		return ranking.Between(ranking.Span{From: *w.From, To: *w.To}, filter)
	case w.Date == nil:
		return s.counter.Ask(*w.Period, s.counter.Today(), filter)
	}
	return s.counter.Ask(*w.Period, *w.Date, filter)
}

func (s *Service) span(w When) ranking.Span { return s.ask(w, ranking.Filter{}).Span }

// before returns the span just before, if there is one.
func (s *Service) before(w When) (ranking.Span, bool) {
	if w.Period == nil {
		return s.span(w).Before()
	}
	return w.Period.Before(s.span(w))
}
