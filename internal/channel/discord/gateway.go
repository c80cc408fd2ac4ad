package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/cabinet/cabinet/internal/channel"
)

// The gateway's operations.
const (
	opDispatch       = 0
	opHeartbeat      = 1
	opIdentify       = 2
	opResume         = 6
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11
)

// intents leaves out the privileged message content, which direct messages and mentions have anyway.
const intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages

// A session outlives its connections and, for the few minutes that Discord keeps it, the process.
type session struct {
	ID, ResumeURL, Self string
	Seq                 *int64 // of the last event that is safely stored
	Servers             map[string]server

	keptAt time.Time
}

// keep stores the session. Its number may lag, since an event that comes twice is dropped.
func (b *bot) keep(ctx context.Context, f frame) error {
	if f.Type != "GUILD_CREATE" && f.Type != "GUILD_UPDATE" && time.Since(b.session.keptAt) < 5*time.Second {
		return nil
	}
	b.session.keptAt = time.Now()
	return b.inbox.Keep(ctx, b.session)
}

type frame struct {
	Op   int             `json:"op"`
	Data json.RawMessage `json:"d"`
	Seq  *int64          `json:"s"`
	Type string          `json:"t"`
}

// Listen follows the gateway. The library's client is not used for this: it counts an event as received
// before it is stored, ignores the address for resuming, and reconnects after the codes that forbid it.
func (b *bot) Listen(ctx context.Context) error {
	b.session = session{} // another replica may have listened since
	if err := b.inbox.Kept(ctx, &b.session); err != nil {
		return err
	}
	for resumed := (time.Time{}); ; resumed = time.Now() {
		established := b.session.ID != ""
		err := b.connect(ctx)
		switch code := websocket.CloseStatus(err); {
		case code == 4004:
			return errToken()
		case code >= 4010 && code <= 4014:
			return channel.Refuse("Discord ended the connection for good (code %d). Check the bot in the Developer Portal, then restart Cabinet.", code)
		case code == 4007, code == 4009:
			b.session = session{}
		}
		if failure := b.inbox.Keep(context.WithoutCancel(ctx), b.session); failure != nil {
			return failure
		}
		// A dropped connection or a lapsed session is routine, and is mended at once. Anything more is left to the back-off.
		if !established && b.session.ID == "" || ctx.Err() != nil || time.Since(resumed) < 10*time.Second {
			return err
		}
	}
}

func (b *bot) connect(ctx context.Context) error {
	gateway := struct{ URL string }{b.session.ResumeURL}
	if gateway.URL == "" {
		if err := b.call(ctx, http.MethodGet, "/gateway/bot", nil, &gateway); err != nil {
			return err
		}
	}
	dialing, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	conn, _, err := websocket.Dial(dialing, strings.TrimSuffix(gateway.URL, "/")+"/?v=10&encoding=json", nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		b.session.ResumeURL = "" // that server may be gone; the usual one can resume too
		return err
	}
	conn.SetReadLimit(32 << 20) // a large server's first event
	var reading sync.WaitGroup
	defer reading.Wait()
	defer conn.CloseNow() //nolint:errcheck // without a normal closure, the session can be resumed
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	frames := make(chan frame)
	reading.Go(func() {
		for ctx.Err() == nil {
			var f frame
			if err := wsjson.Read(ctx, conn, &f); err != nil {
				stop(fmt.Errorf("the connection to Discord ended: %w", err))
				return
			}
			select {
			case frames <- f:
			case <-ctx.Done():
			}
		}
	})
	err = b.converse(context.WithoutCancel(ctx), conn, frames, ctx.Done())
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}

func (b *bot) converse(ctx context.Context, conn *websocket.Conn, frames <-chan frame, done <-chan struct{}) (err error) {
	send := func(op int, data any) error {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		return wsjson.Write(ctx, conn, map[string]any{"op": op, "d": data})
	}
	var interval time.Duration
	beat, answered := time.NewTimer(30*time.Second), false // until Hello
	defer beat.Stop()
	for err == nil {
		select {
		case <-done:
			return nil
		case <-beat.C:
			if !answered {
				return errors.New("the gateway of Discord has stopped answering")
			}
			answered, err = false, send(opHeartbeat, b.session.Seq)
			beat.Reset(interval)
		case f := <-frames:
			switch f.Op {
			case opHello:
				var hello struct {
					Interval float64 `json:"heartbeat_interval"`
				}
				if err := json.Unmarshal(f.Data, &hello); err != nil {
					return err
				}
				interval, answered = max(time.Duration(hello.Interval)*time.Millisecond, time.Millisecond), true
				beat.Reset(rand.N(interval))
				err = send(b.greeting())
			case opHeartbeat:
				err = send(opHeartbeat, b.session.Seq)
			case opHeartbeatAck:
				answered = true
			case opInvalidSession, opReconnect:
				if f.Op == opInvalidSession && string(f.Data) != "true" {
					b.session = session{}
				}
				return errors.New("the gateway of Discord asked for a new connection")
			case opDispatch:
				if err = b.dispatch(ctx, f); err == nil {
					b.session.Seq = f.Seq
					err = b.keep(ctx, f)
				}
			}
		}
	}
	return err
}

func (b *bot) greeting() (op int, data any) {
	if s := b.session; s.ID != "" {
		return opResume, map[string]any{"token": b.token, "session_id": s.ID, "seq": s.Seq}
	}
	return opIdentify, map[string]any{
		"token": b.token, "intents": intents, "properties": map[string]string{"os": runtime.GOOS, "browser": "cabinet", "device": "cabinet"},
	}
}
