//go:build linux

package main

import (
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

// median times n calls of do, each after a call of before.
func median(n int, before func(), do func(i int) error) (string, error) {
	times := make([]time.Duration, n)
	for i := range times {
		before()
		start := time.Now()
		if err := do(i); err != nil {
			return "", err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return milliseconds(times[n/2]), nil
}

func startToReady(p *product) (string, error) {
	time.Sleep(time.Second) // the first start indexes the library
	return median(21, p.stop, func(int) error { return p.start() })
}

func idleMemory(p *product) (string, error) {
	time.Sleep(10 * time.Second)
	return memory(p), nil
}

// memory counts all anonymous memory as heap: Go's, SQLite's and the stacks.
func memory(p *product) string {
	return fmt.Sprintf("%.0f MiB, %.0f heap", p.mib("VmRSS"), p.mib("RssAnon"))
}

func oneTurn(p *product) (string, error) {
	const turns = 301
	before, err := p.settle()
	if err != nil {
		return "", err
	}
	took, err := median(turns, func() {}, func(i int) error { return p.ask(fmt.Sprint("one", i), i) })
	if err != nil {
		return "", err
	}
	after, err := p.settle()
	return fmt.Sprintf("%s (%s of processor)", took, milliseconds((after-before)/turns)), err
}

func longConversation(p *product) (string, error) {
	for i := range 1000 {
		if err := p.ask("long", i); err != nil {
			return "", err
		}
	}
	return median(51, func() {}, func(i int) error { return p.ask("long", i) })
}

func throughput(p *product) (string, error) {
	const conversations, turns = 50, 40
	if _, err := p.settle(); err != nil {
		return "", err
	}
	var all errgroup.Group
	start := time.Now()
	for c := range conversations {
		all.Go(func() (err error) {
			for i := 0; i < turns && err == nil; i++ {
				err = p.ask(fmt.Sprint("many", c), i)
			}
			return err
		})
	}
	err := all.Wait()
	return fmt.Sprintf("%.0f", conversations*turns/time.Since(start).Seconds()), err
}

// openStreams holds 1,000 turns in the middle of their answers, on a new process, and reports its peak.
func openStreams(p *product) (string, error) {
	const streams = 1000
	if _, err := p.settle(); err != nil {
		return "", err
	}
	p.stop()
	if err := p.start(); err != nil {
		return "", err
	}
	gate := make(chan struct{})
	p.model.gate.Store(&gate)
	var all errgroup.Group
	for i := range streams {
		all.Go(func() error { return p.ask(fmt.Sprint("open", i), i) })
	}
	for start := time.Now(); p.model.waiting.Load() < streams && time.Since(start) < time.Minute; {
		time.Sleep(50 * time.Millisecond)
	}
	open := p.model.waiting.Load()
	close(gate)
	if err := all.Wait(); err != nil {
		return "", err
	}
	if open < streams {
		return "", fmt.Errorf("only %d streams were open at once", open)
	}
	return fmt.Sprintf("no error, %.0f MiB", p.mib("VmHWM")), nil
}
