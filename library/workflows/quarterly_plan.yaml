title: Quarterly plan
description: Objectives and key results for thirteen weeks, fitted to the money and the people that you have.
section: Operating Cadence
minutes: 4
runTitle: "Quarterly plan: {{quarter_label}}"

inputs:
  - name: quarter_label
    label: Quarter
    type: line
    required: true
    help: The quarter being planned.
    sample: Q4 2026
  - name: prior_quarter_recap
    required: true
    minLength: 20
    help: Last quarter's goals and how they ended.
    sample: ARR reached $4.2M against $4.6M. We finished 5 of 9 key results. Onboarding fell to 28 days; the payments beta slipped.
  - name: top_strategic_priorities
    required: true
    minLength: 20
    help: What matters most this quarter.
    sample: Pass SOC 2, get payments into beta, and stop the loss of small accounts.
  - name: biggest_bets
    required: true
    minLength: 15
    help: What you will try that may not work.
    sample: A reseller deal with a transport software vendor.
  - name: known_constraints
    help: Limits on people, money or time.
    sample: Nine engineers, one on leave from November. No hiring until January.
  - name: revenue_target_context
    help: The target, and the pipeline behind it.
    sample: Target $4.7M ARR. Qualified pipeline $1.3M, and we win 24% of it.

steps:
  - id: okrs
    title: Objectives and key results
    description: At most three objectives, measured by outcomes.
    agent: cso
    search: OKRs goals annual plan {{quarter_label}}
    prompt: |
      Settle each unfinished goal of last quarter: carry it over, or drop it with a reason. Then set at most three objectives with two to
      four key results each. A key result moves a measure from a baseline to a target and has one owner; rewrite any that is only a task.
      Mark each as committed or a stretch. Word each bet as a hypothesis with the evidence that would end it.
  - id: financial_frame
    title: The numbers
    description: Whether the pipeline and the budget support the objectives.
    agent: cfo
    needs: [okrs]
    search: pipeline bookings budget burn {{quarter_label}}
    prompt: |
      Within one quarter, revenue comes mostly from deals that are already open. Work from the pipeline, win rate, sales cycle and renewals
      due to a likely result, and compare it with the target. Price each objective beyond present spend. Give burn and closing cash by
      month, from run_scenario with that spend added if the financial model is on file. Name any key result that the numbers do not
      support, and the figure that they would.
  - id: operating_priorities
    title: Thirteen weeks
    description: The work in order, within capacity.
    agent: cso
    needs: [okrs, financial_frame]
    search: roadmap capacity {{known_constraints}}
    prompt: |
      Count the person-weeks that are really free after holidays, support and routine work, and commit no more than four fifths of them.
      Rank the projects and draw the line where capacity ends, listing what falls below it. Give milestones for weeks 2, 6, 10 and 13. Point
      out any person or team on whom several projects wait.
  - id: risks_and_mitigations
    title: The mid-quarter check
    description: Early signs, and what gets cut first.
    agent: cso
    needs: [financial_frame, operating_priorities]
    search: risks dependencies
    prompt: |
      Name the four likeliest ways in which this quarter is missed, using the way that the last one was. For each give a sign visible by
      week 6, who watches it, and the response. End with the order in which work is cut if capacity or revenue falls short.

document: |
  Everyone in the company should find their part in five minutes. Open with the quarter's theme in one sentence and the table of objectives,
  using the targets that finance can support. Then the numbers, the thirteen weeks, what we are not doing, and the week 6 check. Stay within
  three pages.
