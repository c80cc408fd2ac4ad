title: Annual plan
description: The year's strategy, the budget that pays for it, and what each function commits to.
section: Operating Cadence
minutes: 5
runTitle: "Annual plan: {{year_label}}"

inputs:
  - name: year_label
    label: Year
    type: line
    required: true
    minLength: 3
    help: The year being planned.
    sample: FY2027
  - name: prior_year_recap
    required: true
    minLength: 30
    help: What you planned, what happened and what you learned.
    sample: |
      ARR grew from $2.7M to $4.5M against a plan of $5.2M. Mid-market deals beat plan; small accounts churned at twice the forecast.
  - name: strategic_thesis
    required: true
    minLength: 30
    help: How you intend to win.
    sample: Become the default for freight firms of 100 to 1,000 staff, by being the only product that audits and pays in one step.
  - name: revenue_and_capital
    required: true
    minLength: 30
    help: The revenue target and any planned raise. Cash and burn are taken from the books, if there are any.
    sample: Target $7.5M ARR. Opening cash $4.7M, net burn $310K a month, 34 people. A Series B is possible in the second half.
  - name: top_priorities
    required: true
    minLength: 30
    help: The few things that must happen.
    sample: Launch payments. Build a mid-market sales team. Lift net revenue retention to 112%. Complete SOC 2.

steps:
  - id: strategic_anchor
    title: The choices
    description: The diagnosis, three priorities, and what stops.
    agent: cso
    search: strategy annual plan results {{strategic_thesis}}
    prompt: |
      Diagnose last year: which miss was a wrong belief, and which was poor execution? Name the one obstacle that most limits the company
      now. From it derive at most three priorities, each with the result that will be visible at year end. Say which of the proposed
      priorities you demote, and what the company will stop doing to make room.
  - id: financial_frame
    title: The budget
    description: Revenue from its drivers, spend, and cash in three cases.
    agent: cfo
    needs: [strategic_anchor]
    search: budget forecast headcount plan revenue cash
    prompt: |
      Build revenue from its drivers: the opening base, churn, expansion, and new business limited by selling capacity and the time that
      hires need to ramp. Show the gap to the target without closing it by assumption. Set spend and headcount by quarter and function, so
      that money moves towards the three priorities. Give base, downside and upside cases with the lowest cash in each. The downside must
      survive without a raise. Mark the spend that is released only when a milestone is met. If the financial model is on file, read it
      with read_model, make each case with run_scenario, and compare their cash in its chart.
  - id: function_plans
    title: Commitments by function
    description: Outcomes, people and dependencies within the budget.
    agent: cso
    needs: [strategic_anchor, financial_frame]
    search: departments goals team
    prompt: |
      For each function that this company really has, give two or three outcomes, an owner, its share of the budget, and what it needs from
      another function by when. Stay within the finance part's headcount. Check the seams: marketing's pipeline against the sales target,
      launch dates against the revenue that relies on them, and support against the new customers.
  - id: risks
    title: What would break the plan
    description: The assumptions that carry it, with tripwires.
    agent: cso
    needs: [financial_frame, function_plans]
    search: risks assumptions concentration
    prompt: |
      Find the five assumptions on which most of the plan's revenue or cash rests. For each, give the early sign that it is wrong, the
      threshold, the month in which we would know, and the response that is agreed now, with what it saves.
  - id: cadence
    title: Running the year
    description: Milestones, reviews and when to plan again.
    agent: cso
    needs: [function_plans, risks]
    search: operating cadence board meetings
    prompt: |
      Lay out the four quarters with their milestones and the dates on which held-back spend is decided. Give a scorecard of at most eight
      measures, and the lightest rhythm of meetings that would catch each tripwire in time at this company's size. Distinguish what calls
      for a new forecast from what calls for a new plan.

document: |
  The leadership team will run the year from this, and the board will approve it. Begin with the plan on one page: priorities, targets,
  budget and what stops. Then last year's lessons, the financial cases, commitments by function, tripwires and the calendar. The functions'
  budgets and hires must add up to the finance totals; show any gap.
