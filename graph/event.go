package graph

// oneEvent is what a subscription's resolver returns. The gateway executes a
// subscription anew for each event, so that subscribers can share the execution.
func oneEvent[T any](value T) <-chan T {
	events := make(chan T, 1)
	events <- value
	close(events)
	return events
}
