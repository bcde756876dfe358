package model

import (
	"github.com/viewrank/viewrank/internal/tally"
	"github.com/viewrank/viewrank/ranking"
)

// Site is what is known of the site without a store.
type Site struct {
	Timezone    string
	Today       ranking.Day
	ReaderCount int64
}

// SiteDay is one day of the whole site.
type SiteDay struct {
	DayViews
	tally.Figures
}

// SiteDays joins a history with the figures of its days.
func SiteDays(history []*DayViews, figures map[ranking.Day]tally.Figures) []*SiteDay {
	days := make([]*SiteDay, len(history))
	for i, day := range history {
		days[i] = &SiteDay{*day, figures[day.Date]}
	}
	return days
}
