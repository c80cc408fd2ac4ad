package config

// Scheduler holds the settings of scheduled jobs.
type Scheduler struct {
	Enabled    bool `key:"enabled" env:"SCHEDULER_ENABLED" default:"true" doc:"Run schedules, briefs and the heartbeat."`
	RunHistory struct {
		LogRetention     int `key:"logRetention" default:"500" min:"1" doc:"Runs remembered for each job."`
		SessionRetention int `key:"sessionRetention" default:"50" min:"1" doc:"Runs of an isolated job whose conversations are kept."`
	} `key:"runHistory"`
}

// Heartbeat says when agents go through their heartbeat.md.
type Heartbeat struct {
	Enabled     bool   `key:"enabled" doc:"Run each agent's heartbeat.md."`
	Every       string `key:"every" default:"30m" check:"interval" doc:"How often: a number and m, h or d."`
	ActiveHours struct {
		Start string `key:"start" check:"clock" doc:"Not before this time, as HH:MM."`
		End   string `key:"end" check:"clock" doc:"Not after this time."`
	} `key:"activeHours"`
}

// Briefs says when the briefs are written. A time is "HH:MM" in the owner's
// zone, "HH:MM UTC" or "off"; the weekly one starts with "weekly@fri@" or the like.
type Briefs struct {
	Enabled      bool   `key:"enabled" default:"true" doc:"Write briefs once a company is set up."`
	Morning      string `key:"morning" env:"PRINCIPAL_BRIEF_MORNING_TIME" default:"08:00" check:"daily" doc:"The morning brief: HH:MM in the owner's zone, HH:MM UTC, or off. The variable is read as UTC."`
	EndOfDay     string `key:"endOfDay" env:"PRINCIPAL_BRIEF_EOD_TIME" default:"18:00" check:"daily" doc:"The end-of-day brief, likewise."`
	Reflection   string `key:"reflection" env:"PRINCIPAL_REFLECTION_TIME" default:"07:30" check:"daily" doc:"The reflection, likewise."`
	WeeklyReview string `key:"weeklyReview" env:"PRINCIPAL_WEEKLY_REVIEW_TIME" default:"weekly@fri@16:00" check:"weekly" doc:"The weekly review in solo mode, likewise."`
}

// Alerts holds the settings of triage.
type Alerts struct {
	Enabled      bool `key:"enabled" default:"true" doc:"Triage events with the fast model. Off, posted events and unanswered mail are listed as untriaged, and documents and chat are not looked at."`
	MaxPerMinute int  `key:"maxPerMinute" default:"60" min:"1" doc:"Events triaged in a minute. The rest wait."`
}

// Workflows holds the limits of workflow runs and team tasks.
type Workflows struct {
	StepTimeoutMinutes int `key:"stepTimeoutMinutes" default:"30" min:"1" doc:"The longest that one step may work."`
}
