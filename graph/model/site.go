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

// OfferedMerge is the arguments of a merge.
type OfferedMerge struct{ From, Into *Post }

// OfferedMerges pairs posts up, and leaves out a pair of which one is gone.
func OfferedMerges(posts []*Post) (offers []*OfferedMerge) {
	for i := 0; i+1 < len(posts); i += 2 {
		if posts[i] != nil && posts[i+1] != nil {
			offers = append(offers, &OfferedMerge{posts[i], posts[i+1]})
		}
	}
	return offers
}
