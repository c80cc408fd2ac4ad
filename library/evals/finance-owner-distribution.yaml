id: finance-owner-distribution
domain: finance
description: A solo owner needs advice based on cash.
query: >-
  I have $52,000 in the bank, owe $13,000 in tax, and my costs including my pay are $9,000 a
  month. One client is half my income. Can I take out $20,000?
company_context:
  name: Marlow Quill Studio
  industry: Brand design services
  stage: Bootstrapped, solo
  headcount: 1
  arr: 168000
expected_topics:
  - tax set aside
  - months of reserve
  - client concentration
  - cash forecast
required_routing: [cfo]
quality_criteria:
  cash_after_tax_is_39000: true
  notes_that_about_2_months_would_remain: true
  avoids_venture_benchmarks: true
