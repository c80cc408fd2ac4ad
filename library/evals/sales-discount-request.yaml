id: sales-discount-request
domain: sales
description: A buyer asks for a late discount.
query: >-
  Procurement wants 25% off our $80,000 annual quote, with a week left in the quarter. Our
  champion says that we are the preferred vendor. How do I respond?
company_context:
  name: Routewick
  industry: Dispatch software for field service firms
  stage: Series A
  headcount: 42
  arr: 3600000
  monthly_burn: 280000
  runway_months: 15
expected_topics:
  - reason for the request
  - trading concessions
  - effect on renewal
  - walk-away point
required_routing: [sales]
quality_criteria:
  discount_costs_20000_a_year: true
  offers_words_to_use: true
  uses_no_false_urgency: true
