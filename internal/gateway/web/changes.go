package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// changes tells a page when to redraw itself: at once, since it may have missed something,
// and after each event that the viewer may see. The frames are empty.
func (s *Site) changes(w http.ResponseWriter, v *Visit) error {
	const mostTopics, apart = 8, 200 * time.Millisecond
	topics := strings.Split(v.Query("topics"), ",")
	if topics[0] == "" || len(topics) > mostTopics {
		return fault.Invalid("Name from 1 to %d topics.", mostTopics)
	}
	events := s.api.Bus.Subscribe(topics...)
	defer events.Close()
	s.api.Feed(w, v.Request, func(ctx context.Context, send func(any)) {
		due := time.After(0)
		for {
			select {
			case <-ctx.Done():
				return
			case <-due:
				due = nil
				send(api.Frame{})
			case e := <-events.Events():
				if due == nil && v.Clearance.Sees(e.Label) {
					due = time.After(apart)
				}
			}
		}
	})
	return nil
}
