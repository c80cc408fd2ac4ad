id: sales-forecast
domain: sales
description: A hopeful pipeline needs an honest forecast.
query: >-
  Our target this quarter is $90,000. We have a $20,000 deal out for signature, a $30,000 deal
  with budget approved and in legal review, and a $70,000 deal that has been silent for five weeks
  since the demo. What should I forecast?
company_context:
  name: Tallyfern
  industry: Bookkeeping software for restaurants
  stage: Seed
  headcount: 9
  arr: 420000
  monthly_burn: 85000
  runway_months: 11
expected_topics:
  - commit and best case
  - stalled deal
  - gap to target
  - next step for each deal
required_routing: [sales]
quality_criteria:
  keeps_the_silent_deal_out_of_commit: true
  states_the_gap: true
  labels_probabilities_as_assumptions: true
