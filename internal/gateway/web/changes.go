package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// changesRoute tells a page when to redraw itself: at once, since it may have missed something,
// and after each event that the viewer may see. The frames are empty.
func (s *Site) changesRoute() {
	const mostTopics, apart = 8, 200 * time.Millisecond
	s.api.Handle("GET /app/changes", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		topics := strings.Split(r.URL.Query().Get("topics"), ",")
		v, err := s.visit(r)
		if err == nil && (topics[0] == "" || len(topics) > mostTopics) {
			err = fault.Invalid("Name from 1 to %d topics.", mostTopics)
		}
		if err != nil {
			s.api.Fail(w, err)
			return
		}
		events := s.e.Bus.Subscribe(topics...)
		defer events.Close()
		s.api.Feed(w, r, func(ctx context.Context, send func(any)) {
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
	}))
}
