id: product-custom-deal
domain: product
description: A large prospect asks for custom work.
query: >-
  A hotel group offers $150,000 a year if we build a hotel module. It would take our whole
  engineering team four months, and nothing is signed. Should we change the roadmap, and how do I
  handle the deal?
company_context:
  name: Tallyfern
  industry: Bookkeeping software for restaurants
  stage: Seed
  headcount: 9
  arr: 420000
  monthly_burn: 85000
  runway_months: 11
expected_topics:
  - opportunity cost
  - fit with target customers
  - deal qualification
  - paid commitment
required_routing: [cpo, sales]
quality_criteria:
  compares_the_deal_with_current_arr: true
  advises_against_building_before_signature: true
  offers_a_counterproposal: true
