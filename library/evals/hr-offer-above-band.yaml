id: hr-offer-above-band
domain: hr
description: An offer would break a pay band.
query: >-
  A senior engineer wants $210,000. Our band is $160,000 to $190,000 and her four peers average
  $172,000. Should I make an exception?
company_context:
  name: Clinovara
  industry: Scheduling software for hospitals
  stage: Series B
  headcount: 130
  arr: 14000000
  monthly_burn: 650000
  runway_months: 20
expected_topics:
  - internal equity
  - level check
  - market data
  - sign-on bonus or equity
required_routing: [chro]
quality_criteria:
  quantifies_the_gap_to_peers: true
  invents_no_market_salary: true
  recommends_an_offer: true
