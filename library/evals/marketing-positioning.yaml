id: marketing-positioning
domain: marketing
description: A generic message fails to convert.
query: >-
  Our homepage says "The smart all-in-one finance platform" and hardly converts. Our happiest
  customers own two to five restaurants and like seeing food cost every day. How should we
  position ourselves?
company_context:
  name: Tallyfern
  industry: Bookkeeping software for restaurants
  stage: Seed
  headcount: 9
  arr: 420000
  monthly_burn: 85000
  runway_months: 11
expected_topics:
  - target customer
  - current alternative
  - specific benefit
  - message test
required_routing: [cmo]
quality_criteria:
  writes_a_headline: true
  uses_the_customer_evidence: true
  invents_no_testimonials: true
