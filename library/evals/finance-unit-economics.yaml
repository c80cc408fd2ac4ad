id: finance-unit-economics
domain: finance
description: Unit economics from figures in the question.
query: >-
  Last quarter we spent $360,000 on sales and marketing and won 40 customers. Each pays $750 a
  month at 80% gross margin, and monthly churn is 2%. What are CAC, payback and LTV, and should we
  double the spend?
company_context:
  name: Routewick
  industry: Dispatch software for field service firms
  stage: Series A
  headcount: 42
  arr: 3600000
  monthly_burn: 280000
  runway_months: 15
expected_topics:
  - CAC
  - payback on gross margin
  - LTV
  - marginal CAC
  - runway
required_routing: [cfo]
quality_criteria:
  cac_is_9000: true
  simple_payback_is_15_months: true
  ltv_is_30000: true
  relates_payback_to_runway: true
