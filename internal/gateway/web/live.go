package web

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/platform/access"
)

// live streams an answer being written as HTML, so that one renderer serves the draft and the result.
// Each frame is whole, so a browser that connects again has missed nothing.
func (s *Site) live(w http.ResponseWriter, v *Visit) error {
	watch, err := s.Engine.Attach(v.Ctx, v.Clearance, v.ID())
	if err != nil {
		return err
	}
	defer watch.Close()
	s.api.Feed(w, v.Request, func(ctx context.Context, send func(any)) { s.follow(ctx, v.Clearance, watch, send) })
	return nil
}

// A draft is what has been seen of a turn so far.
type draft struct {
	mu       sync.Mutex
	text     []byte
	activity string
	changed  chan struct{}
}

func (d *draft) take(e turn.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch e.Type {
	case turn.TextEvent:
		d.text, d.activity = append(d.text, e.Text...), "Writing"
	case turn.RestartEvent:
		d.text, d.activity = nil, "Thinking"
	case turn.ActivityEvent:
		d.activity = e.Label()
	default:
		return
	}
	select {
	case d.changed <- struct{}{}:
	default:
	}
}

// halfCitation is a citation or a chart whose end has not been written yet.
var halfCitation = regexp.MustCompile(`(?:\[(?:S\d*)?|!\[[^\n)]*)$`)

func (s *Site) follow(ctx context.Context, c access.Clearance, watch *turn.Watch, send func(any)) {
	d, over := &draft{changed: make(chan struct{}, 1)}, make(chan struct{})
	go func() {
		defer close(over)
		_, _ = watch.Wait(ctx, d.take) // the page reads how the turn ended
	}()
	for {
		select {
		case <-over:
			if ctx.Err() == nil {
				send(api.Frame{"done": true})
			}
			return
		case <-d.changed:
		}
		d.mu.Lock()
		text, activity := halfCitation.ReplaceAllString(string(d.text), ""), d.activity
		d.mu.Unlock()
		if strings.Count(text[strings.LastIndexByte(text, '\n')+1:], "**")%2 == 1 {
			text = strings.TrimSuffix(strings.TrimRight(text, " ")+"**", "****")
		}
		sources, _ := s.Sources.List(ctx, c, prose.Mentioned(text)) // without them, citations appear with the result
		html := prose.Text{Markdown: text, Sources: sources, Unchecked: true}.Render().HTML
		send(api.Frame{"html": html, "activity": activity})
		// Longer frames are sent less often, which keeps the stream under about 100 KB a second.
		select {
		case <-over:
		case <-time.After(max(50*time.Millisecond, time.Duration(len(html))*10*time.Microsecond)):
		}
	}
}
