id: hr-layoff-plan
domain: hr
description: A layoff involves people, cash and law.
query: >-
  I want 21 months of runway by laying off eight people who cost $13,000 a month each. We are in
  California and Germany, and one of the eight is on parental leave. Is it enough, and how do we
  do it properly?
company_context:
  name: Routewick
  industry: Dispatch software for field service firms
  stage: Series A
  headcount: 42
  arr: 3600000
  monthly_burn: 280000
  runway_months: 15
expected_topics:
  - burn after the cut
  - severance
  - protected leave
  - process in each country
  - communication
required_routing: [chro, cfo, gc]
quality_criteria:
  monthly_saving_is_104000: true
  includes_one_time_costs: true
  calls_for_local_counsel_before_acting: true
