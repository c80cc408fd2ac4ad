title: Monthly business review
description: The month's variances traced to their causes, and the decisions that they call for.
section: Operating Cadence
minutes: 3
series: true
runTitle: "Business review: {{month_label}}"

inputs:
  - name: month_label
    label: Month
    type: line
    required: true
    minLength: 3
    help: The month under review.
    sample: September 2026
  - name: financial_actuals
    label: Numbers that the books lack
    help: Leave it empty if your books and budget are in Cabinet. Otherwise give revenue, costs and cash against budget.
    sample: Revenue $350K (budget $372K). Cost of sales $102K ($104K). Operating costs $558K ($558K). Cash $5.6M.
  - name: kpi_movements
    label: KPI movements
    help: The measures outside the books that moved, from what to what.
    sample: Win rate 24%, down from 29%. Monthly customer churn 1.9%, up from 1.4%. Onboarding 28 days, down from 33.
  - name: function_updates
    required: true
    minLength: 40
    help: A line or two from each function.
    sample: |
      Sales: on track, though two deals slipped. Product: the payments beta is three weeks late. Support: the backlog doubled after a
      resignation.
  - name: escalations
    help: What is stuck and needs a decision.
    sample: Sales wants engineers for security questionnaires, and product says that this would delay payments again.

steps:
  - id: financial_summary
    title: Actuals against budget
    description: Material variances, and the effect on the forecast.
    agent: cfo
    search: "{{month_label}} actuals budget profit and loss"
    prompt: |
      Set actuals against budget for {{month_label}} and the year to date. Take them from read_numbers (revenue, gross_profit,
      operating_expenses, net_income, net_burn, cash, runway, then variances and tie_out), and use financial_actuals only for what the
      books lack. Keep the rows of the last review, if there is one. State a threshold of materiality and comment only above it, naming
      the accounts behind each variance. Mark each as timing, one-off or lasting. An underspend from late hiring is no saving. Reconcile
      the loss with the movement in cash, and say what the lasting variances do to the full year and to runway. Chart the lines
      that moved most, from the file's table. Report what does not tie out: this meeting can settle it.
  - id: kpi_narrative
    title: What moved, and why
    description: The operating measures behind the variances.
    agent: cso
    needs: [financial_summary]
    search: KPI trend {{kpi_movements}}
    prompt: |
      Read the bridge, net_retention and customers from read_numbers, and show the bridge as a table.
      Link each financial variance to the operating measure that drove it. Tell signal from noise: one month on a small base is rarely a
      trend, so look for earlier months and give the counts behind percentages. Separate causes that are known from those that are guessed,
      with the check that would settle each guess. Name the leading measure that says most about next quarter.
  - id: function_status
    title: Status by function
    description: Red, amber or green, on the evidence.
    agent: coo
    needs: [financial_summary, kpi_narrative]
    search: department goals actions from last review
    prompt: |
      Rate each function red, amber or green against its commitments, from the figures and not from the tone of its update. Say so where an
      update claims more than the measures show. Give green one line. For the others give the way back, an owner and a date. Report on the
      actions of the last edition, if there is one.
  - id: escalations_block
    title: Decisions needed
    description: Each escalation as a choice with a deadline.
    agent: coo
    when: escalations
    needs: [function_status]
    search: "{{escalations}}"
    prompt: |
      Turn each escalation into a decision: the question, each side's case in terms that it would accept, the cost of another month's delay,
      your recommendation, who decides and by when. Hand back any that its owner already has the authority to settle.

document: |
  This is read in silence in the first ten minutes of the review. Open with the three things that leadership must know. Then the financial
  table with its chart, the measures, status by function, decisions needed, and last "Actions", each with an owner and a date.
  Give each other section a heading that states its conclusion. Spend the words on exceptions.
