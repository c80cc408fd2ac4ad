package llm

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// explain gives the cause and the remedy.
func (f *Failure) explain(m Model) fault.Notice {
	notice := cmp.Or(f.explainAccount(m), f.explainCall(m))
	notice.Code, notice.Model = "model_failed", m.Name
	return notice
}

// explainCall words the failures of one call.
func (f *Failure) explainCall(m Model) fault.Notice {
	const orFallBack = ", or name another model in {setting}."
	switch f.Kind {
	case Busy:
		return advice(m.Name+" is overloaded or failing.", "Try again in a few minutes"+orFallBack, "defaultFallback")
	case RateLimited:
		return advice(m.Name+" is limiting how often this account may ask.",
			"Try again in "+spellWait(f.RetryAfter)+orFallBack, "defaultFallback")
	case Unreachable:
		return advice(m.Name+" could not be reached.",
			"Check the network, that its server is up, and {setting}.", m.setting("baseUrl"))
	case Stalled:
		return advice(fmt.Sprintf("%s went silent for %s.", m.Name, spellWait(&m.Idle)), "Try again"+orFallBack, "defaultFallback")
	case Empty:
		return advice(m.Name+" gave an empty answer.", "Ask again in other words.", "")
	case CutOff:
		return advice(m.Name+" reached its output limit before it finished.", "Ask for less at once.", "")
	case Declined:
		return advice(m.Name+" declined to answer.", "Ask in other words.", "")
	case TooLong:
		notice := advice("The conversation is too long for "+m.Name+".",
			"Send less at once, start a new conversation, or use a model with a larger context window.", "")
		notice.Terminal = "In a chat, /new starts one."
		return notice
	case NoTools:
		return advice(m.Name+" does not support tools, which Cabinet needs.", "Choose a model that does.", "")
	case NoSuchModel:
		return advice(fmt.Sprintf("The provider %s has no model %q.", m.provider(), m.ID),
			"Check the name in the settings, and {setting}; a local model must be downloaded first.", m.setting("baseUrl"))
	case BadRequest, BadThinking:
		detail := f.Detail
		if m.Key != "" {
			detail = strings.ReplaceAll(detail, m.Key, "[key]")
		}
		return advice(fmt.Sprintf("%s rejected the request (HTTP %d), saying %.300q.", m.Name, f.Status, detail),
			"Mend that, or choose another model.", "")
	default:
		return advice(m.Name+" kept sending replies that were broken or incomplete.", "Try again, or choose another model.", "")
	}
}

// explainAccount words the failures that only the holder of the provider's account can mend.
func (f *Failure) explainAccount(m Model) fault.Notice {
	account := "The " + m.provider() + " account"
	switch f.Kind {
	case BadKey:
		notice := advice(fmt.Sprintf("The provider %s rejected the API key for %s.", m.provider(), m.Name),
			"Enter a current key that may use this model.", m.setting("apiKey"))
		notice.Terminal = "Its setting is " + notice.Setting + "."
		if m.KeyEnv != "" {
			notice.Terminal += " Its variable is " + m.KeyEnv + "."
		}
		return notice
	case NoCredit:
		return advice(account+" is out of credit or at its spending limit, so "+m.Name+" cannot answer.",
			"Add credit or raise the limit in the provider's billing settings.", "")
	case NoQuota:
		return advice(account+"'s plan has no quota for "+m.Name+".",
			"Turn on billing with the provider, or choose a model that the plan includes.", "")
	case DayQuota:
		return advice(account+" has used its quota of "+m.Name+" for today.",
			"Wait for tomorrow, move to a paid plan, or name another model in {setting}.", "defaultFallback")
	case SmallPlan:
		return advice(account+"'s plan allows fewer tokens a minute for "+m.Name+" than one request takes.",
			"Move to a higher plan with the provider, or choose another model.", "")
	case NoWorkspace:
		notice := advice("Anthropic needs a valid workspace ID with this key.",
			"Copy it from Settings, Workspaces in the Anthropic Console. It begins with wrkspc_.", m.setting("workspaceId"))
		notice.Terminal = "Its setting is " + notice.Setting + "."
		return notice
	default:
		return fault.Notice{}
	}
}

func advice(cause, remedy, setting string) fault.Notice {
	return fault.Notice{Cause: cause, Remedy: remedy, Setting: setting}
}

func (m Model) provider() string {
	provider, _, _ := strings.Cut(m.Name, "/")
	return provider
}

// setting returns the key of one of the settings of the model's provider.
func (m Model) setting(name string) string { return "providers." + m.provider() + "." + name }

// spellWait rounds a wait up to words. Most limits that name no wait are by the minute.
func spellWait(wait *time.Duration) string {
	switch {
	case wait == nil || *wait <= time.Second:
		return "a minute"
	case *wait <= 2*time.Minute:
		return fmt.Sprintf("%.0f seconds", math.Ceil(wait.Seconds()))
	case *wait <= 2*time.Hour:
		return fmt.Sprintf("%.0f minutes", math.Ceil(wait.Minutes()))
	default:
		return fmt.Sprintf("%.0f hours", math.Ceil(wait.Hours()))
	}
}

// NoModel returns the fault for a model that lacks a setting. variable, if any, can supply it too.
func NoModel(name, setting, variable string) error {
	notice := fault.Notice{
		Code:     "no_model",
		Cause:    "No model is connected: " + name + " needs {setting}.",
		Remedy:   "Set it, or connect a local model.",
		Setting:  setting,
		Model:    name,
		Terminal: "A local one is set as defaultModel, such as ollama/qwen3.",
	}
	if variable != "" {
		notice.Terminal = "In the environment or .env, it needs " + variable + ". " + notice.Terminal
	}
	return notice.Fault(fault.ErrUnavailable, ErrNoModel)
}
