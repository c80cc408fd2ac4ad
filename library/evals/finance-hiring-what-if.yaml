id: finance-hiring-what-if
domain: finance
description: A what-if needs a monthly comparison.
query: >-
  We have $935,000 and burn $85,000 a month. What happens if two engineers start at the beginning
  of month 3, each costing $12,500 a month in full? Assume flat revenue.
company_context:
  name: Tallyfern
  industry: Bookkeeping software for restaurants
  stage: Seed
  headcount: 9
  arr: 420000
  monthly_burn: 85000
  runway_months: 11
expected_topics:
  - baseline runway
  - scenario runway
  - monthly cash balances
  - fundraising timing
required_routing: [cfo]
quality_criteria:
  baseline_is_11_months: true
  scenario_is_about_9_months: true
  shows_both_month_by_month: true
  names_assumptions: true
