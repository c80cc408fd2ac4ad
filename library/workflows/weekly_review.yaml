title: Weekly review
description: Goals graded by area, what is due, quiet projects, the week's decisions, and the top three for next week.
section: Operating Cadence
minutes: 3
runTitle: "Weekly review: {{period_label}}"
ownerOnly: true

inputs:
  - name: period_label
    label: Week
    type: line
    help: What to call the week.
    sample: Week of 5 October 2026

steps:
  - id: goals
    title: Goals by area
    description: Each department's own specialist grades its open goals.
    records: goals
  - id: commitments
    title: What is due
    description: Commitments that are overdue, or due within seven days.
    records: commitments
  - id: projects
    title: Quiet projects
    description: Active projects that nobody has mentioned for seven days.
    records: projects
  - id: decisions
    title: This week's decisions
    description: Those of the last seven days.
    records: decisions
  - id: revisit
    title: Decisions to revisit
    description: Up to three older decisions that have no outcome.
    records: revisit

document:
  title: Next week's top three
  description: The fast model picks three things, and code puts the review together.
  tier: fast
  prompt: |
    From the lists above, choose the three things that most deserve the owner's time next week. Favour a promise to someone else that is
    overdue, then a goal that can still be saved, then a quiet project that should be restarted or ended. Answer with a numbered list alone:
    for each, an action that fits in a week and the reason in one sentence. If the lists justify fewer than three, give fewer and say so.
  layout: |
    ## Goals by area

    {{goals}}

    ## What is due

    {{commitments}}

    ## Quiet projects

    {{projects}}

    ## This week's decisions

    {{decisions}}

    ## Decisions to revisit

    {{revisit}}

    ## Next week's top three

    {{assemble}}
