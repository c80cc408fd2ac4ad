package config

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// checkText returns a text in the standard spelling of the named form. An error
// completes the sentence "<key> …" and never repeats the text, which may be a secret.
func checkText(form, text string) (string, error) {
	if form == "" {
		return text, nil
	}
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	switch form {
	case "model":
		return checkModel(text)
	case "embedder":
		if word := strings.ToLower(text); word == "builtin" || word == "off" {
			return word, nil
		} else if !strings.Contains(text, "/") {
			return "", errors.New("must be builtin, off, or provider/model such as ollama/nomic-embed-text")
		}
		return checkModel(text)
	case "url":
		return checkURL(text)
	case "endpoint":
		_, err := checkURL(text)
		return text, err
	case "host":
		text = strings.Trim(text, "[]")
		if _, err := netip.ParseAddr(text); err != nil && strings.ContainsAny(text, ":/ ") {
			return "", errors.New("must be an address such as 127.0.0.1 or 0.0.0.0, without a port")
		}
	case "zone":
		if _, err := time.LoadLocation(text); err != nil {
			return "", errors.New("must be an IANA time zone such as Europe/Berlin or America/New_York")
		}
	case "books":
		return checkBooks(text)
	case "clock":
		return checkClock(text)
	case "daily", "weekly":
		return checkMoment(text, form == "weekly")
	case "interval":
		text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
		if n, err := strconv.Atoi(text[:len(text)-1]); err != nil || n < 1 || !strings.Contains("mhd", text[len(text)-1:]) {
			return "", errors.New("must be a number and m, h or d, such as 30m")
		}
	}
	return text, nil
}

func checkModel(text string) (string, error) {
	provider, model, _ := strings.Cut(QualifyModel(text), "/")
	if provider == "" || model == "" || strings.ContainsAny(text, " ,") {
		return "", errors.New("must name a model as provider/model, such as anthropic/claude-sonnet-5-5")
	}
	return strings.ToLower(provider) + "/" + model, nil
}

func checkURL(text string) (string, error) {
	if u, err := url.Parse(text); text != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return "", errors.New("must be a full address that starts with http:// or https://")
	}
	return strings.TrimRight(text, "/"), nil
}

func checkClock(text string) (string, error) {
	if text == "24:00" {
		return "00:00", nil
	}
	for _, layout := range []string{"15:04", "3:04pm", "3pm"} {
		if t, err := time.Parse(layout, strings.ToLower(strings.ReplaceAll(text, " ", ""))); err == nil {
			return t.Format("15:04"), nil
		}
	}
	return "", errors.New("must be a time of day as HH:MM, such as 08:30")
}

func checkMoment(text string, weekly bool) (string, error) {
	text, utc := strings.CutSuffix(strings.ToLower(text), " utc")
	if text == "off" {
		return text, nil
	}
	day := ""
	if weekly {
		if day = regexp.MustCompile(`^weekly@(mon|tue|wed|thu|fri|sat|sun)@`).FindString(text); day == "" {
			return "", errors.New("must be off or a day and time such as weekly@fri@16:00")
		}
	}
	clock, err := checkClock(text[len(day):])
	if utc {
		clock += " UTC"
	}
	return day + clock, err
}
