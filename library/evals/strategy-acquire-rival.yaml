id: strategy-acquire-rival
domain: strategy
description: An acquisition touches strategy, cash and law.
query: >-
  We can buy a competitor with $2M ARR for $7M in cash. One customer is 40% of its revenue and
  contractors wrote most of its code. Should we do it?
company_context:
  name: Clinovara
  industry: Scheduling software for hospitals
  stage: Series B
  headcount: 130
  arr: 14000000
  monthly_burn: 650000
  runway_months: 20
expected_topics:
  - build, buy or partner
  - effect on runway
  - customer concentration
  - IP ownership
  - change of control
required_routing: [cso, cfo, gc]
quality_criteria:
  computes_the_price_as_3_5_times_arr: true
  shows_the_cash_left: true
  states_conditions_for_walking_away: true
