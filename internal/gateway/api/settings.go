package api

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

type settingPath struct {
	Key string `path:"key" doc:"Such as budget.dailyUsd, or a group such as budget."`
}

type settingView struct {
	Key   string `json:"key"`
	Value any    `json:"value" doc:"Secrets are masked."`
}

type settingsChanged struct {
	Changed []string `json:"changed"`
}

// Settings adds the routes that read and change the workspace's settings.
func Settings(s *Server, store *config.Store, editFiles FileEditor) {
	Route(s, "GET /settings/{key}", "Show a setting or a group of them", func(_ context.Context, _ people.Person, in *settingPath) (settingView, error) {
		if err := config.CheckKey(in.Key); err != nil {
			return settingView{}, err
		}
		return settingView{in.Key, store.Current().Masked(in.Key)}, nil
	}, ForOwner)
	const about = "Change settings, given by dot key or nested. Null resets one; a secret goes to .env, and its mask changes nothing"
	Route(s, "PATCH /settings", about, func(ctx context.Context, by people.Person, in *struct{ Body map[string]any }) (settingsChanged, error) {
		values := map[string]any{}
		flatten(values, "", in.Body)
		keys := slices.Sorted(maps.Keys(values))
		if len(keys) == 0 {
			return settingsChanged{}, fault.Invalid(`Give at least one setting, such as {"budget.dailyUsd": 30}.`)
		}
		summary := "Changed the settings " + strings.Join(keys, ", ")
		err := editFiles(ctx, by, summary, func() error { return applySettings(store, values) }, keys...)
		return settingsChanged{keys}, err
	}, ForOwner)
}

func flatten(into map[string]any, prefix string, values map[string]any) {
	for key, value := range values {
		if group, ok := value.(map[string]any); ok {
			flatten(into, prefix+key+".", group)
		} else {
			into[prefix+key] = value
		}
	}
}

func applySettings(store *config.Store, values map[string]any) error {
	set, secrets, remove := map[string]any{}, map[string]string{}, []string{}
	for key, value := range values {
		if err := config.CheckKey(key); err != nil {
			return err
		}
		switch text, isText := value.(string); {
		case strings.Contains(fmt.Sprint(value), "${env:"):
			// The setting would take the variable's value, and could then show a secret.
			return fault.Invalid("%s may not hold ${env:...} here. Give the value itself.", key)
		case value == nil || isText && text == "":
			remove = append(remove, key)
		case isText && config.IsSecret(key) && config.IsMask(text):
		case isText && config.IsSecret(key):
			secrets[key] = text
		default:
			set[key] = value
		}
	}
	if err := store.Edit(set, remove); err != nil {
		return err
	}
	for key, secret := range secrets {
		if err := store.SetSecretKey(key, secret); err != nil {
			return err
		}
	}
	return nil
}
