id: operations-vendor-renewal
domain: operations
description: A vendor raises its price near the notice date.
query: >-
  Our support platform wants to go from $120,000 to $156,000 a year. It renews in 75 days with 60
  days' notice, and we use 130 of 200 seats. What is the plan?
company_context:
  name: Clinovara
  industry: Scheduling software for hospitals
  stage: Series B
  headcount: 130
  arr: 14000000
  monthly_burn: 650000
  runway_months: 20
expected_topics:
  - notice deadline
  - unused seats
  - alternative quote
  - switching cost
required_routing: [coo]
quality_criteria:
  notes_15_days_to_give_notice: true
  increase_is_30_percent: true
  gives_a_negotiating_position: true
