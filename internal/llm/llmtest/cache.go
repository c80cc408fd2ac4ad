package llmtest

import (
	"hash/maphash"
	"strconv"
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
)

const lookBack = 20 // a marker's own block and the 19 before it

// A digest stands for a prefix of a prompt.
type digest uint64

var seed = sync.OnceValue(maphash.MakeSeed)

func (d digest) then(parts ...string) digest {
	for _, part := range parts {
		d = digest(maphash.Comparable(seed(), [2]uint64{uint64(d), maphash.String(seed(), part)}))
	}
	return d
}

func (d digest) thenBlock(role llm.Role, b llm.Block) digest {
	return d.then(string(role), string(b.Type), b.Text, b.ID, string(b.Input), string(b.Data), string(b.Opaque), strconv.FormatBool(b.IsError))
}

func (d digest) String() string { return strconv.FormatUint(uint64(d), 36) }

// A prefix is a prompt up to and including one block.
type prefix struct {
	digest digest
	tokens int
	ttl    time.Duration // of the marker on that block, or 0
}

type cacheEntry struct {
	ttl     time.Duration
	expires time.Time
}

func blockSize(b llm.Block) int {
	if b.Type == llm.ImageBlock {
		return 1500
	}
	return (len(b.Text)+len(b.Input))/4 + 3
}

// prefixes returns the prefix at each block, in the cache's order. settings is
// whatever else the messages' entries depend on.
func (r *Request) prefixes(settings string) []prefix {
	var all []prefix
	p := prefix{digest: digest(0).then(r.Model)}
	add := func(d digest, tokens int) {
		p = prefix{digest: d, tokens: p.tokens + tokens}
		all = append(all, p)
	}
	for _, spec := range r.Tools {
		add(p.digest.then(spec.Name, spec.Description, string(spec.Schema)), (len(spec.Name)+len(spec.Description)+len(spec.Schema))/4)
	}
	for _, part := range r.System {
		add(p.digest.then(part), len(part)/4)
	}
	p.digest = p.digest.then(settings)
	for _, m := range r.Messages {
		for _, block := range m.Blocks {
			add(p.digest.thenBlock(m.Role, block), blockSize(block))
		}
	}
	return all
}

// useCache reads the longest entry within reach of a marker, and writes one at each marker.
func (s *Server) useCache(prefixes []prefix, minimum int) llm.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.clock.Now()
	var read, written, writtenForHour int
	for i, p := range prefixes {
		for j := i; p.ttl > 0 && j > i-lookBack && j >= 0; j-- {
			if entry := s.cache[prefixes[j].digest]; entry.expires.After(now) {
				s.cache[prefixes[j].digest] = cacheEntry{entry.ttl, now.Add(entry.ttl)}
				read = max(read, prefixes[j].tokens)
				break
			}
		}
	}
	for _, p := range prefixes {
		if p.ttl > 0 && p.tokens >= minimum {
			s.cache[p.digest] = cacheEntry{p.ttl, now.Add(p.ttl)}
			written = max(p.tokens-read, 0)
			if p.ttl == time.Hour {
				writtenForHour = written
			}
		}
	}
	total := prefixes[len(prefixes)-1].tokens
	return llm.Usage{Input: total - read - written, CacheRead: read, CacheWrite: written, CacheWrite1h: writtenForHour}
}

// useAutomaticCache is the cache that needs no markers: any prefix of 1,024 tokens
// or more is kept for five minutes, and writing is free.
func (s *Server) useAutomaticCache(prefixes []prefix) llm.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, read := s.clock.Now(), 0
	for _, p := range prefixes {
		if p.tokens < 1024 {
			continue
		}
		if s.cache[p.digest].expires.After(now) {
			read = p.tokens
		}
		s.cache[p.digest] = cacheEntry{expires: now.Add(5 * time.Minute)}
	}
	return llm.Usage{Input: prefixes[len(prefixes)-1].tokens - read, CacheRead: read}
}
