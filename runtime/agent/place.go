package agent

import (
	"context"
	"time"
)

// Place is a request's place among those that a run has sent to a server, which
// may serve them one at a time. [Session.Request] puts it in the context of send.
type Place interface {
	// Served says that the model has produced something for this request.
	Served()

	// Moved is when a request that may be ahead of this one was last served,
	// while this one was not yet. It is zero if there was none.
	Moved() time.Time
}

type placeKey struct{}

// WithPlace returns a context that carries a place.
func WithPlace(ctx context.Context, place Place) context.Context {
	return context.WithValue(ctx, placeKey{}, place)
}

// PlaceOf returns the place in a context, or nil.
func PlaceOf(ctx context.Context) Place {
	place, _ := ctx.Value(placeKey{}).(Place)
	return place
}
