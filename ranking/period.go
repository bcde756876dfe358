package ranking

import (
	"fmt"
	"time"
)

// Period is a kind of board. The values up to AllTime are stored, and never change.
type Period uint8

// Calendar periods start empty, and a week starts on Monday. Rolling periods
// include the day on which they end.
const (
	Daily Period = iota
	Weekly
	Monthly
	Yearly
	AllTime
	Last7Days
	Last30Days
)

// Calendar is the number of calendar periods, Daily to Yearly.
const Calendar = int(AllTime)

// Span is a range of days, both ends included.
type Span struct{ From, To Day }

// Days returns the number of days in the span.
func (s Span) Days() int { return int(s.To-s.From) + 1 }

// Span returns the days of the period that holds day, or that ends on it.
func (p Period) Span(day Day) Span {
	switch p {
	case Daily:
		return Span{day, day}
	case Weekly:
		monday := day - (day+3)%7 // day 0 was a Thursday
		return Span{monday, monday + 6}
	case Monthly:
		year, month, _ := day.utc().Date()
		return Span{date(year, month, 1), date(year, month+1, 0)}
	case Yearly:
		year := day.utc().Year()
		return Span{date(year, time.January, 1), date(year, time.December, 31)}
	case Last7Days:
		return Span{day - 6, day}
	case Last30Days:
		return Span{day - 29, day}
	default:
		return Span{0, LastDay}
	}
}

// Before returns the days just before a span of the period, which make another. It returns false for all time.
func (p Period) Before(span Span) (Span, bool) {
	return p.Span(span.From - 1), p != AllTime && span.From > FirstDay
}

// Before returns as many days just before the span, as far as they can have views.
func (s Span) Before() (Span, bool) {
	return Span{max(FirstDay, s.From-(s.To-s.From)-1), s.From - 1}, s.From > FirstDay
}

// Board is a stored ranking: one calendar period, or all time.
type Board struct {
	Period Period
	Start  Day
}

// Totals is the all-time board, whose scores are the view counts.
func Totals() Board { return Board{Period: AllTime} }

// BoardOf returns the board of a stored period that holds day.
func BoardOf(period Period, day Day) Board { return Board{period, period.Span(day).From} }

// BoardsOf returns every board that holds day, indexed by period.
func BoardsOf(day Day) (boards [Calendar + 1]Board) {
	for period := Daily; period <= AllTime; period++ {
		boards[period] = BoardOf(period, day)
	}
	return boards
}

// Span returns the board's days.
func (b Board) Span() Span { return b.Period.Span(b.Start) }

func (b Board) String() string {
	switch b.Period {
	case Daily:
		return b.Start.String()
	case Weekly:
		year, week := b.Start.utc().ISOWeek()
		return fmt.Sprintf("%d-W%02d", year, week)
	case Monthly:
		return b.Start.utc().Format("2006-01")
	case Yearly:
		return b.Start.utc().Format("2006")
	default:
		return "all-time"
	}
}

// Cover returns calendar boards, the longest that fit, that together hold each day of the span once.
func (s Span) Cover() []Board {
	for period := Yearly; period > Daily; period-- {
		first := period.Span(period.Span(s.From-1).To + 1)
		if first.To > s.To {
			continue
		}
		boards := Span{s.From, first.From - 1}.Cover()
		next := first
		for ; next.To <= s.To; next = period.Span(next.To + 1) {
			boards = append(boards, Board{period, next.From})
		}
		return append(boards, Span{next.From, s.To}.Cover()...)
	}
	var days []Board
	for day := s.From; day <= s.To; day++ {
		days = append(days, Board{Daily, day})
	}
	return days
}
